/* A radix sort from the lowest digit up. Each piece of the array has its own counters. */
#include "graph/sort_edges.h"

#include "core/memory.h"

#include <stdlib.h>

enum { BITS = 11, DIGITS = 1 << BITS, LEAST_PIECE = 1 << 14, LEAST_RADIX = 1024 };

typedef struct {
    fb_edge *from, *to;
    size_t grain;
    size_t (*places)[DIGITS];
    int word, shift;
} radix_pass;

static size_t digit_of(const radix_pass *pass, fb_edge edge)
{
    const uint32_t words[] = {edge.high, edge.low, fb_float_bits(edge.distance)};
    return words[pass->word] >> pass->shift & (DIGITS - 1);
}

static void count_digits(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const radix_pass pass = *(radix_pass *)state;
    size_t *counts = memset(pass.places[first / pass.grain], 0, sizeof *pass.places);
    for (size_t i = first; i < end; i++)
        counts[digit_of(&pass, pass.from[i])]++;
}

static void move_edges(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const radix_pass pass = *(radix_pass *)state;
    size_t *places = pass.places[first / pass.grain];
    for (size_t i = first; i < end; i++)
        pass.to[places[digit_of(&pass, pass.from[i])]++] = pass.from[i];
}

static void sort_by_digit(radix_pass *pass, size_t count, fb_threads threads)
{
    fb_parallel_for(threads, count, pass->grain, count_digits, pass);
    size_t place = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const size_t start = place;
        for (size_t piece = 0; piece * pass->grain < count; piece++) {
            const size_t own = pass->places[piece][digit];
            pass->places[piece][digit] = place;
            place += own;
        }
        if (place - start == count)
            return;
    }
    fb_parallel_for(threads, count, pass->grain, move_edges, pass);
    fb_edge *sorted = pass->to;
    pass->to = pass->from;
    pass->from = sorted;
}

static int compare_edges(const void *a, const void *b)
{
    const fb_edge first = *(const fb_edge *)a, second = *(const fb_edge *)b;
    return fb_edge_before(second, first) - fb_edge_before(first, second);
}

void fb_sort_edges(fb_edge *edges, size_t count, fb_threads threads)
{
    const size_t pieces = 2 * (size_t)threads.count;
    fb_edge *spare = count < LEAST_RADIX ? NULL : fb_alloc(count, sizeof *spare);
    radix_pass pass = {edges, spare, fb_max_size(fb_divide_up(count, pieces), LEAST_PIECE),
                       .places = spare ? fb_alloc(pieces, sizeof *pass.places) : NULL};
    if (!pass.places && count > 1)
        qsort(edges, count, sizeof *edges, compare_edges);
    for (pass.word = 0; pass.places && pass.word < 3; pass.word++) {
        for (pass.shift = 0; pass.shift < 32; pass.shift += BITS)
            sort_by_digit(&pass, count, threads);
    }
    if (pass.from != edges)
        memcpy(edges, pass.from, count * sizeof *edges);
    free(pass.places);
    free(spare);
}
