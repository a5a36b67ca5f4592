/* Arc i of a list goes to lane i mod FB_LANES, and the lanes are added in a fixed order, so the
 * sums have the same bits on every instruction set. */
#include "learners/density/sums.h"

typedef double lanes __attribute__((vector_size(FB_LANES * sizeof(double))));
typedef int64_t lane_bits __attribute__((vector_size(FB_LANES * sizeof(double))));
typedef uint32_t lane_rows __attribute__((vector_size(FB_LANES * sizeof(uint32_t))));
typedef int32_t lane_signs __attribute__((vector_size(FB_LANES * sizeof(uint32_t))));

enum { ROWS_AHEAD = 4 };

#define INLINE static inline __attribute__((always_inline))

/* Clears the lanes from `count` on. */
INLINE void keep_first(lanes *values, size_t count)
{
    static const int64_t masks[2 * FB_LANES] = {-1, -1, -1, -1};
    lane_bits kept;
    memcpy(&kept, masks + FB_LANES - (count < FB_LANES ? count : FB_LANES), sizeof kept);
    *values = (lanes)((lane_bits)*values & kept);
}

INLINE double add_lanes(const lanes *values)
{
    const lanes v = *values;
    return (v[0] + v[2]) + (v[1] + v[3]);
}

enum { SQUARINGS = 6 };

/* From y, between -4.5 / 64 and 0, to exp(64 y) - 1. Eight terms of the series give exp(y) - 1 to
 * 2e-15 of itself, and (1 + e)^2 - 1 = e (e + 2) does not enlarge that error. */
INLINE void raise_e(lanes *values)
{
    const lanes y = *values, square = y * y;
    const lanes low = (1 + y * (1 / 2.0)) + square * (1 / 6.0 + y * (1 / 24.0));
    const lanes high = (1 / 120.0 + y * (1 / 720.0)) + square * (1 / 5040.0 + y * (1 / 40320.0));
    *values = y * (low + square * square * high);
    for (int i = 0; i < SQUARINGS; i++)
        *values *= *values + 2;
}

INLINE void sum_kernels(const fb_weighted_lists *graph, size_t k, double width, double *sums)
{
    const double factor = -1 / (width * (1 << SQUARINGS));
    for (size_t row = 0; row < graph->count; row++) {
        const double *weights = graph->weights + row * graph->k_max;
        if (row + ROWS_AHEAD < graph->count)
            fb_prefetch_list(weights + ROWS_AHEAD * graph->k_max, k * sizeof *weights);
        lanes sum = {0}, terms;
        for (size_t i = 0; i < k; i += FB_LANES) {
            memcpy(&terms, weights + i, sizeof terms);
            keep_first(&terms, k - i);
            terms *= factor;
            raise_e(&terms);
            sum += terms;
        }
        sums[row] = add_lanes(&sum) + (double)k;
    }
}

INLINE void sum_affinities(const fb_weighted_lists *graph, size_t k, const uint32_t *roots,
                           fb_affinities *by_root)
{
    for (size_t row = 0; row < graph->count; row++) {
        const double *weights = graph->weights + row * graph->k_max;
        const uint32_t *ends = graph->rows + row * graph->k_max, root = roots[row];
        if (row + ROWS_AHEAD < graph->count) {
            fb_prefetch_list(weights + ROWS_AHEAD * graph->k_max, k * sizeof *weights);
            fb_prefetch_list(ends + ROWS_AHEAD * graph->k_max, k * sizeof *ends);
        }
        size_t i = 0;
        while (i < k && weights[i] == 0)
            i++;
        lanes all = {0}, outer = {0}, terms;
        for (; i < k; i += FB_LANES) {
            memcpy(&terms, weights + i, sizeof terms);
            terms = 1 / terms;
            keep_first(&terms, k - i);
            all += terms;
            const uint32_t *to = ends + i;
            const lane_rows others = {roots[to[0]], roots[to[1]], roots[to[2]], roots[to[3]]};
            /* The sign of x | -x is set unless x is 0. */
            const lane_rows differences = others ^ root;
            const lane_bits crossing =
                __builtin_convertvector((lane_signs)(differences | -differences) >> 31, lane_bits);
            outer += (lanes)((lane_bits)terms & crossing);
        }
        by_root[root].all += add_lanes(&all);
        by_root[root].outer += add_lanes(&outer);
    }
}

/* Both are compiled a second time, for registers that hold all the lanes. */
#ifdef __x86_64__
#define WIDE __attribute__((target("avx2")))
#define HAS_WIDE_REGISTERS __builtin_cpu_supports("avx2")
#else
#define WIDE
#define HAS_WIDE_REGISTERS false
#endif

WIDE static void sum_kernels_wide(const fb_weighted_lists *graph, size_t k, double width,
                                  double *sums)
{
    sum_kernels(graph, k, width, sums);
}

WIDE static void sum_affinities_wide(const fb_weighted_lists *graph, size_t k,
                                     const uint32_t *roots, fb_affinities *by_root)
{
    sum_affinities(graph, k, roots, by_root);
}

void fb_sum_kernels(const fb_weighted_lists *graph, size_t k, double width, double *sums)
{
    if (HAS_WIDE_REGISTERS)
        sum_kernels_wide(graph, k, width, sums);
    else
        sum_kernels(graph, k, width, sums);
}

void fb_sum_affinities(const fb_weighted_lists *graph, size_t k, const uint32_t *roots,
                       fb_affinities *by_root)
{
    if (HAS_WIDE_REGISTERS)
        sum_affinities_wide(graph, k, roots, by_root);
    else
        sum_affinities(graph, k, roots, by_root);
}
