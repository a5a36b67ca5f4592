/* Kernels for any processor: four floats at a time through the compiler's own vectors (SSE2 or
 * NEON). Integer dot products have no portable form, so there is no filter here. */
#include "cpu/isa/portable.h"

enum { LANES = 4, QUERIES = 4, VECTORS = 2 };
typedef int32_t ints __attribute__((vector_size(4 * LANES)));
typedef float floats __attribute__((vector_size(4 * LANES)));

static inline ints choose(ints condition, ints yes, ints no)
{
    return (condition & yes) | (~condition & no);
}

static inline uint32_t lanes_at_most(ints a, ints b)
{
    const ints bits = (a <= b) & (ints){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

static inline ints least(ints a, ints b)
{
    return choose(a < b, a, b);
}

static inline ints most(ints a, ints b)
{
    return choose(a > b, a, b);
}

/* At most one of the two differences is positive. */
static inline ints gap(fb_precision format, ints point, ints low, ints high)
{
    (void)format;
    const floats under = (floats)low - (floats)point, over = (floats)point - (floats)high;
    return ((under > 0) & (ints)under) | ((over > 0) & (ints)over);
}

/* Only the integer formats need this. */
#define add_products(format, sum, query, column) (__builtin_trap(), (sum))

#include "cpu/isa/float_loops.h"

/* Four sums side by side hide the latency of each one's additions. */
void fb_measure_portable(const float *query, fb_matrix rows, fb_neighbor *entries, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        const float *row[LANES];
        for (size_t i = 0; i < LANES; i++)
            row[i] = fb_row(rows, entries[first + i < count ? first + i : first].row);
        floats sums = {0};
        for (size_t f = 0; f < rows.features; f++) {
            const floats difference =
                query[f] - (floats){row[0][f], row[1][f], row[2][f], row[3][f]};
            sums += difference * difference;
        }
        for (size_t i = 0; i < LANES && first + i < count; i++)
            entries[first + i].distance = sums[i];
    }
}

const fb_cpu_kernels fb_kernels_portable = {
    .name = "portable",
    .measure = fb_measure_portable,
    FLOAT_KERNELS,
};
