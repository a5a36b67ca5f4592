/* AVX2 kernels: 4 queries x 16 columns in registers. */
#include "cpu/isa/avx2.h"

#include <immintrin.h>

enum { LANES = 8, QUERIES = 4, VECTORS = 2 };
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef __m256 floats;

static inline uint32_t lanes_at_most(ints a, ints b)
{
    return 0xffU ^ (uint32_t)_mm256_movemask_ps((floats)(a > b));
}

static inline ints least(ints a, ints b)
{
    return (ints)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

static inline ints most(ints a, ints b)
{
    return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

/* vpmaddubsw saturates, so bytes are widened first, the query's with their signs. */
static inline ints add_products(fb_precision format, ints sum, ints query, ints column)
{
    const __m256i x = (__m256i)query, y = (__m256i)column;
    if (format == FB_INT16)
        return sum + (ints)_mm256_madd_epi16(x, y);
    const __m256i even = _mm256_srai_epi16(_mm256_slli_epi16(x, 8), 8);
    return sum + (ints)_mm256_madd_epi16(even, (__m256i)(column & 0x00ff00ff)) +
           (ints)_mm256_madd_epi16(_mm256_srai_epi16(x, 8), _mm256_srli_epi16(y, 8));
}

static inline floats multiply_add(floats sum, floats a, floats b)
{
    return sum + a * b;
}

static inline ints gap(fb_precision format, ints point, ints low, ints high)
{
    if (format == FB_FLOAT32)
        return (ints)((floats)point -
                      _mm256_min_ps(_mm256_max_ps((floats)point, (floats)low), (floats)high));
    const __m256i raised = _mm256_max_epi16((__m256i)point, (__m256i)low);
    return (ints)_mm256_sub_epi16((__m256i)point, _mm256_min_epi16(raised, (__m256i)high));
}

#include "cpu/isa/integer_loops.h"

/* Squares four features of eight rows, turns them so that each lane is one row, and adds them in
 * feature order. */
INLINE floats add_four_features(floats sums, const float *query, const float *const *row, size_t f)
{
    const floats values = _mm256_loadu2_m128(query + f, query + f);
    floats squares[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const floats difference = values - _mm256_loadu2_m128(row[i + 4] + f, row[i] + f);
        squares[i] = difference * difference;
    }
    const floats front01 = _mm256_shuffle_ps(squares[0], squares[1], 0x44);
    const floats front23 = _mm256_shuffle_ps(squares[2], squares[3], 0x44);
    const floats back01 = _mm256_shuffle_ps(squares[0], squares[1], 0xee);
    const floats back23 = _mm256_shuffle_ps(squares[2], squares[3], 0xee);
    sums += _mm256_shuffle_ps(front01, front23, 0x88);
    sums += _mm256_shuffle_ps(front01, front23, 0xdd);
    sums += _mm256_shuffle_ps(back01, back23, 0x88);
    return sums + _mm256_shuffle_ps(back01, back23, 0xdd);
}

void fb_measure_avx2(const float *query, fb_matrix rows, fb_neighbor *entries, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        const float *row[LANES];
        for (size_t i = 0; i < LANES; i++)
            row[i] = fb_row(rows, entries[first + i < count ? first + i : first].row);
        floats sums = {0};
        size_t f = 0;
        for (; f + 4 <= rows.features; f += 4)
            sums = add_four_features(sums, query, row, f);
        for (; f < rows.features; f++) {
            const floats difference =
                query[f] - (floats){row[0][f], row[1][f], row[2][f], row[3][f],
                                    row[4][f], row[5][f], row[6][f], row[7][f]};
            sums += difference * difference;
        }
        for (size_t i = 0; i < LANES && first + i < count; i++)
            entries[first + i].distance = sums[i];
    }
}

const fb_cpu_kernels fb_kernels_avx2 = {
    .name = "avx2",
    .byte_bias = 127,
    .measure = fb_measure_avx2,
    INTEGER_KERNELS,
};
