/* The kernels that every instruction set has, after loops.h. */
#include "cpu/isa/loops.h"

#include <math.h>

DEFINE_TILE(tile_float32, FB_FLOAT32)
DEFINE_REACH(reach_float32, FB_FLOAT32)

/* Takes the least of each of 16 sets of lanes, and of those the least with `rank` at or below it.
 */
static int32_t bound_rank(const int32_t *scores, uint64_t lanes, size_t rank)
{
    enum { SETS = FB_MOST_RANK, PARTS = SETS / LANES };
    static const int32_t bits[SETS] = {1,   2,   4,    8,    16,   32,   64,    128,
                                       256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const ints none = (ints){0} + INT32_MAX;
    int32_t minima[SETS];
    ints ranks[PARTS] = {{0}}, bound = none;
#pragma GCC unroll 4
    for (size_t at = 0; at < SETS; at += LANES) {
        ints lowest = none;
#pragma GCC unroll 4
        for (size_t first = 0; first < FB_PANEL; first += SETS) {
            const ints absent = (load(bits + at) & (int32_t)(lanes >> first & 0xffff)) == 0;
            lowest = least(lowest, most(load(scores + first + at), absent & none));
        }
        store(minima + at, lowest);
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < SETS; i++) {
#pragma GCC unroll 4
        for (size_t part = 0; part < PARTS; part++)
            ranks[part] -= spread(minima + i) > load(minima + part * LANES);
    }
#pragma GCC unroll 4
    for (size_t part = 0; part < PARTS; part++)
        bound = least(bound, load(minima + part * LANES) |
                                 ((ranks[part] > (int32_t)(SETS - rank)) & none));
    int32_t result = INT32_MAX;
    for (size_t lane = 0; lane < LANES; lane++)
        result = bound[lane] < result ? bound[lane] : result;
    return result;
}

static void widen(const float *restrict row, size_t features, float *restrict low,
                  float *restrict high)
{
    for (size_t f = 0; f < features; f++) {
        low[f] = row[f] < low[f] ? row[f] : low[f];
        high[f] = row[f] > high[f] ? row[f] : high[f];
    }
}

/* Adding 2^23 rounds a fraction away. Larger numbers may pass for fractions, which is harmless. */
INLINE int has_fraction(float value)
{
    return fabsf(value) + 0x1p23F - 0x1p23F != fabsf(value);
}

static uint32_t survey(const float *restrict row, size_t features, float *restrict low,
                       float *restrict high, bool *integral)
{
    uint32_t hash = 0;
    int fractions = 0;
    for (size_t f = 0; f < features; f++) {
        low[f] = row[f] < low[f] ? row[f] : low[f];
        high[f] = row[f] > high[f] ? row[f] : high[f];
        fractions |= has_fraction(row[f]);
        /* Adding zero makes -0 hash as +0. */
        uint32_t word = fb_float_bits(row[f] + 0.0F) + (uint32_t)f * 0x9e3779b9U;
        word = (word ^ word >> 16) * 0x85ebca6bU;
        word = (word ^ word >> 13) * 0xc2b2ae35U;
        hash += word ^ word >> 16;
    }
    *integral &= !fractions;
    return hash;
}

#define FLOAT_KERNELS                                                                              \
    .tile[FB_FLOAT32] = tile_float32, .reach[FB_FLOAT32] = reach_float32, .sift = sift,            \
    .at_most = at_most, .at_least = at_least, .equal = equal, .bound_rank = bound_rank,            \
    .widen = widen, .survey = survey
