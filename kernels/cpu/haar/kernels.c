/* A cascade on a vector of neighbouring windows; compiled for each instruction set (builds.h).
 *
 * In the phase layout, one unaligned load reads a corner for all of them. The vector goes on while
 * any of its windows is alive, and survivors are not compacted: a gather costs about as much as
 * that load for each lane, so a vector with a single survivor is no slower than a full gathered
 * one. In the row layout, the lanes between the grid's windows are idle. */
#include "cpu/haar/kernels.h"

#include "haar/window.h"

#include <string.h>

#define VECTOR __attribute__((vector_size(__BIGGEST_ALIGNMENT__), aligned(4), may_alias))
typedef uint32_t words VECTOR;
typedef int32_t integers VECTOR;
typedef float floats VECTOR;

enum { LANES = sizeof(words) / sizeof(uint32_t) };

static inline words add_corners(const fb_haar_weak *weak, const int32_t *weights,
                                const uint32_t *sums, size_t first, size_t end, words total)
{
    for (size_t i = first; i < end; i++)
        total += (uint32_t)weights[i] * *(const words *)(sums + weak->places[i]);
    return total;
}

/* Most features have 6 or 8 corners, and these loops unroll. */
static inline integers weigh(const fb_haar_weak *weak, const int32_t *weights, const uint32_t *sums)
{
    words total = add_corners(weak, weights, sums, 0, 6, (words){0});
    if (weak->corners > 6)
        total = add_corners(weak, weights, sums, 6, 8, total);
    if (weak->corners > 8)
        total = add_corners(weak, weights, sums, 8, weak->corners, total);
    return (integers)total;
}

static inline floats to_floats(integers values)
{
    return __builtin_convertvector(values, floats);
}

static inline integers passes_stumps(const fb_haar_placed *placed, const fb_haar_stage *stage,
                                     const uint32_t *sums, floats norms)
{
    const fb_haar_weak *weak = placed->weaks + stage->first_weak, *end = weak + stage->weaks;
    const int32_t *table =
        placed->cascade->tables + (size_t)stage->first_weak * FB_HAAR_STUMP_ENTRIES;
    integers high = (integers){0} + stage->high, low = (integers){0} + stage->low;
    for (; weak < end; weak++, table += FB_HAAR_STUMP_ENTRIES) {
        const integers below =
            to_floats(weigh(weak, weak->weights, sums)) * norms < weak->threshold;
        high += below & table[0];
        low += below & table[1];
    }
    return high + (low >> FB_HAAR_LOW_BITS) >= 0;
}

/* fb_haar_bin in float. With a dividend a < 2^24, a quotient that is no integer is at least 1 / a
 * of itself below the next, so rounding cannot take it there. Idle lanes hold anything. */
static inline integers bins_of(integers positive, integers total)
{
    const integers black = total == 0;
    const floats quotient =
        to_floats(positive - black) * (FB_HAAR_BINS - 1) / to_floats(total | (black & 2));
    return __builtin_convertvector(quotient, integers) & (FB_HAAR_BINS - 1);
}

/* With AVX-512 a table is four registers, and two permutations read it. */
static inline integers look_up(const int32_t *table, integers bins)
{
#if __has_builtin(__builtin_shuffle)
    if (FB_HAAR_BINS == 4 * LANES) {
        const integers *parts = (const integers *)table, upper = bins >= 2 * LANES;
        return (__builtin_shuffle(parts[0], parts[1], bins) & ~upper) |
               (__builtin_shuffle(parts[2], parts[3], bins) & upper);
    }
#endif
    for (size_t lane = 0; lane < LANES; lane++)
        bins[lane] = table[bins[lane]];
    return bins;
}

static inline integers passes_tables(const fb_haar_placed *placed, const fb_haar_stage *stage,
                                     const uint32_t *sums)
{
    const fb_haar_weak *weak = placed->weaks + stage->first_weak, *end = weak + stage->weaks;
    const int32_t *table = placed->cascade->tables + (size_t)stage->first_weak * FB_HAAR_BINS;
    integers high = (integers){0} + stage->high;
    for (; weak < end; weak++, table += FB_HAAR_BINS) {
        high += look_up(table,
                        bins_of(weigh(weak, weak->weights, sums), weigh(weak, weak->masses, sums)));
    }
    return high >= 0;
}

static inline integers passes(const fb_haar_row *row, size_t stage, size_t first)
{
    const fb_haar_placed *placed = row->placed;
    const fb_haar_stage *at = &placed->cascade->stages[row->chain->first_stage + stage];
    if (row->squares)
        return passes_stumps(placed, at, row->sums + first, *(const floats *)(row->norms + first));
    return passes_tables(placed, at, row->sums + first);
}

static inline bool any(integers lanes)
{
    uint64_t pairs[LANES / 2], all = 0;
    memcpy(pairs, &lanes, sizeof pairs);
    for (size_t i = 0; i < LANES / 2; i++)
        all |= pairs[i];
    return all != 0;
}

static inline uint32_t rectangle_sum(const int32_t *places, const uint32_t *image)
{
    return image[places[0]] - image[places[1]] - image[places[2]] + image[places[3]];
}

/* A word that is no window's origin gets 0, like a flat window. */
static void find_norms(const fb_haar_row *row)
{
    const size_t count = row->words;
    const fb_haar_weak inner = row->placed->inner;
    const double area = row->placed->inner_area;
    const uint32_t *sums = row->sums, *squares = row->squares;
    float *norms = row->norms;
    if (squares) {
#pragma omp simd
        for (size_t i = 0; i < fb_divide_up(count, LANES) * LANES; i++)
            norms[i] = fb_haar_norm(area, rectangle_sum(inner.places, sums + i),
                                    rectangle_sum(inner.places, squares + i));
    } else {
        for (size_t i = 0; i < count; i++)
            norms[i] = 1;
    }
    for (size_t gap = 1; gap < row->stride; gap++) {
        for (size_t i = gap; i < count; i += row->stride)
            norms[i] = 0;
    }
    memset(norms + count, 0, LANES * sizeof *norms);
}

/* OpenCV's skipping, which goes from left to right. `next` is the next window's word. */
typedef struct {
    size_t next;
    int32_t skipped;
} walk;

static inline integers skipped_lanes(walk *along, size_t stride, size_t first, integers rejected)
{
    int32_t lanes[LANES] = {0};
    for (; along->next < first + LANES; along->next += stride) {
        lanes[along->next - first] = along->skipped;
        along->skipped = ~along->skipped & rejected[along->next - first];
    }
    return *(const integers *)lanes;
}

static size_t scan_row(const fb_haar_row *row, uint32_t *accepted)
{
    find_norms(row);
    size_t count = 0;
    walk along = {0};
    for (size_t first = 0; first < row->words; first += LANES) {
        integers alive = *(const floats *)(row->norms + first) > 0;
        const integers passed = any(alive) || !row->early_exit ? passes(row, 0, first) : alive;
        if (row->skips)
            alive &= ~skipped_lanes(&along, row->stride, first, alive & ~passed);
        alive &= passed;
        for (size_t i = 1; i < row->chain->stages && (any(alive) || !row->early_exit); i++)
            alive &= passes(row, i, first);
        if (!any(alive))
            continue;
        for (size_t lane = 0; lane < LANES; lane++) {
            if (alive[lane])
                accepted[count++] = (uint32_t)(first + lane);
        }
    }
    return count;
}

const fb_haar_kernels FB_BUILD_TABLE = {FB_BUILD_NAME, scan_row};
