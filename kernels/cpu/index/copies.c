#include "cpu/index/copies.h"

#include "core/buckets.h"
#include "index/heap.h"

enum { GRAIN = 2048 };

/* A hash table that all threads fill at once. A slot ends up with the lowest of its equal rows. */
typedef struct {
    fb_matrix rows;
    const uint32_t *hashes;
    uint32_t *table, *original, *members;
    size_t slots;
    bool repeats;
} row_table;

static bool same_row(const row_table *set, uint32_t a, uint32_t b)
{
    if (set->hashes[a] != set->hashes[b])
        return false;
    const float *x = fb_row(set->rows, a), *y = fb_row(set->rows, b);
    int same = 1;
    for (size_t f = 0; f < set->rows.features; f++)
        same &= x[f] == y[f];
    return same;
}

static void clear_table(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    memset(((row_table *)state)->table + first, 0xff, (end - first) * sizeof(uint32_t));
}

static size_t first_slot(const row_table *set, size_t row)
{
    return set->hashes[row] * set->slots >> 32;
}

/* Leaves each row's slot in `original`. */
static void insert_rows(void *state, size_t first, size_t end, int thread)
{
    enum { AHEAD = 24 };
    (void)thread;
    row_table *set = state;
    bool repeats = false;
    for (uint32_t row = (uint32_t)first; row < end; row++) {
        if (row + AHEAD < end) {
            __builtin_prefetch(&set->table[first_slot(set, row + AHEAD)], 1);
            const uint32_t soon =
                __atomic_load_n(&set->table[first_slot(set, row + AHEAD / 2)], __ATOMIC_RELAXED);
            __builtin_prefetch(&set->hashes[soon == FB_NO_ROW ? row : soon]);
        }
        size_t slot = first_slot(set, row);
        for (;;) {
            uint32_t held = __atomic_load_n(&set->table[slot], __ATOMIC_RELAXED);
            if (held != FB_NO_ROW && !same_row(set, held, row)) {
                slot = slot + 1 < set->slots ? slot + 1 : 0;
                continue;
            }
            repeats |= held != FB_NO_ROW;
            if (held < row || __atomic_compare_exchange_n(&set->table[slot], &held, row, false,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                break;
        }
        set->original[row] = (uint32_t)slot;
        set->members[row] = row;
    }
    if (repeats)
        __atomic_store_n(&set->repeats, true, __ATOMIC_RELAXED);
}

static void read_originals(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const row_table *set = state;
    for (size_t row = first; row < end; row++)
        set->original[row] = set->table[set->original[row]];
}

bool fb_find_originals(const fb_cpu_build *build, fb_survey *survey, const uint32_t **original)
{
    const size_t count = build->rows.rows, slots = fb_min_size(3 * count, UINT32_MAX);
    fb_arena scratch = {0};
    uint32_t *hashes = fb_arena_alloc(&scratch, count, sizeof *hashes);
    row_table set = {build->rows,
                     hashes,
                     fb_arena_alloc(&scratch, slots, sizeof(uint32_t)),
                     fb_arena_alloc(build->arena, count, sizeof(uint32_t)),
                     fb_arena_alloc(build->arena, count, sizeof(uint32_t)),
                     slots,
                     false};
    *survey = (fb_survey){.count = count};
    const bool done =
        !scratch.failed && !build->arena->failed && fb_survey_rows(build, survey, hashes);
    if (done) {
        fb_parallel_for(build->threads, slots, fb_grain(1), clear_table, &set);
        fb_parallel_for(build->threads, count, GRAIN, insert_rows, &set);
    }
    if (set.repeats) {
        fb_parallel_for(build->threads, count, GRAIN, read_originals, &set);
        survey->count = 0;
        for (uint32_t row = 0; row < count; row++) {
            set.members[survey->count] = row;
            survey->count += set.original[row] == row;
        }
    }
    survey->members = set.members;
    *original = set.repeats ? set.original : NULL;
    fb_arena_free(&scratch);
    return done;
}

bool fb_list_copies(const fb_cpu_build *build, const uint32_t *original, fb_copies *copies)
{
    const size_t rows = build->rows.rows;
    copies->starts = fb_arena_alloc(build->arena, rows + 1, sizeof(uint32_t));
    copies->members = fb_arena_alloc(build->arena, rows, sizeof(uint32_t));
    if (build->arena->failed)
        return false;
    fb_sort_into_buckets(original, rows, rows, copies->members, copies->starts, build->threads);
    return true;
}

typedef struct {
    const fb_copies *copies;
    bool graph;
    fb_neighbor *lists, *heaps;
    size_t k, stride;
} copying;

static void offer_copies(const fb_copies *copies, fb_neighbor original, fb_neighbor *heap, size_t k)
{
    for (size_t i = copies->starts[original.row]; i < copies->starts[original.row + 1]; i++) {
        const fb_neighbor copy = {copies->members[i], original.distance};
        if (fb_neighbor_key(copy) > fb_neighbor_key(heap[0]))
            return;
        fb_heap_replace_top(heap, k, copy);
    }
}

/* A row's copies come after it, so the k nearest rows are copies of the k nearest originals. */
static void add_to_lists(void *state, size_t first, size_t end, int thread)
{
    const copying *work = state;
    const uint32_t *starts = work->copies->starts;
    const size_t k = work->k, length = k + work->graph;
    fb_neighbor *heap = work->heaps + work->stride * (size_t)thread;
    for (size_t owner = first; owner < end; owner++) {
        fb_neighbor *list = work->lists + owner * k;
        if (work->graph && starts[owner] == starts[owner + 1])
            continue;
        bool alone = !work->graph || starts[owner + 1] - starts[owner] == 1;
        for (size_t i = 0; alone && i < k && list[i].row != FB_NO_ROW; i++)
            alone = starts[list[i].row + 1] - starts[list[i].row] == 1;
        if (alone)
            continue;
        fb_heap_clear(heap, length);
        if (work->graph)
            offer_copies(work->copies, (fb_neighbor){(uint32_t)owner, 0}, heap, length);
        for (size_t i = 0; i < k && list[i].row != FB_NO_ROW; i++)
            offer_copies(work->copies, list[i], heap, length);
        fb_heap_sort(heap, length);
        if (!work->graph) {
            memcpy(list, heap, k * sizeof *list);
            continue;
        }
        for (size_t member = starts[owner]; member < starts[owner + 1]; member++) {
            const uint32_t row = work->copies->members[member];
            for (size_t i = 0, from = 0; i < k; i++, from++) {
                from += heap[from].row == row;
                work->lists[row * k + i] = heap[from];
            }
        }
    }
}

bool fb_add_copies(const fb_copies *copies, bool graph, fb_neighbor *lists, size_t count, size_t k,
                   fb_threads threads, fb_arena *arena)
{
    const size_t stride = k + 64, users = fb_min_size((size_t)threads.count, count);
    fb_neighbor *heaps = fb_arena_alloc(arena, stride, users * sizeof *heaps);
    if (heaps)
        fb_parallel_for(threads, count, fb_grain(16 * k), add_to_lists,
                        &(copying){copies, graph, lists, heaps, k, stride});
    return heaps;
}
