/* Subspace iteration: multiply the axes by the sample's covariance, and make them orthonormal
 * again. Nothing here needs to be accurate, except the stretch. */
#include "cpu/index/basis.h"

#include "core/random.h"

#include <math.h>
#include <stdlib.h>

enum { ITERATIONS = 3, LEAST_SAMPLE = 512, MOST_SAMPLE = 3072, ROWS_PER_SAMPLE = 24, STRIP = 24 };

typedef struct {
    const fb_cpu_kernels *kernels;
    fb_matrix a, b;
    float *out;
} product;

static void multiply_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const product *work = state;
    work->kernels->multiply((fb_matrix){fb_row(work->a, first), end - first, work->a.features},
                            work->b, work->out + first * work->b.features);
}

static void multiply(const fb_cpu_build *build, fb_matrix a, fb_matrix b, float *out)
{
    fb_parallel_for(build->threads, a.rows, STRIP, multiply_rows,
                    &(product){build->kernels, a, b, out});
}

static void transpose(fb_matrix from, float *to)
{
    for (size_t first = 0; first < from.rows; first += 16) {
        for (size_t f = 0; f < from.features; f++) {
            for (size_t row = first; row < fb_min_size(first + 16, from.rows); row++)
                to[f * from.rows + row] = fb_row(from, row)[f];
        }
    }
}

static float dot(const float *a, const float *b, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Gram-Schmidt, repeated where it cancelled nearly everything. */
static void orthonormalise(float *axes, size_t count, size_t features)
{
    for (size_t i = 0; i < count; i++) {
        float *axis = axes + i * features, before, after = dot(axis, axis, features);
        int rounds = 0;
        do {
            for (const float *other = axes; other < axis; other += features) {
                const float share = dot(axis, other, features);
                for (size_t f = 0; f < features; f++)
                    axis[f] -= share * other[f];
            }
            before = after;
            after = dot(axis, axis, features);
        } while (after < 1e-3F * before && ++rounds < 2);
        const float scale = rounds < 2 && after > 1e-30F ? 1 / sqrtf(after) : 0;
        for (size_t f = 0; f < features; f++)
            axis[f] *= scale;
    }
}

/* Centres the sample, and scales it to values of at most 1. */
static void draw_sample(const fb_cpu_build *build, const fb_survey *survey, size_t size,
                        float *centre, float *sample)
{
    const size_t features = build->rows.features, stride = survey->count / size;
    float widest = 1e-30F;
    for (size_t f = 0; f < features; f++) {
        widest = fmaxf(widest, survey->high[f] - survey->low[f]);
        centre[f] = 0;
    }
    const float scale = 1 / widest, weight = 1 / (float)size;
    for (size_t i = 0; i < size; i++) {
        const float *row = fb_row(build->rows, survey->members[i * stride + fb_mix(i) % stride]);
        for (size_t f = 0; f < features; f++) {
            sample[i * features + f] = (row[f] - survey->low[f]) * scale;
            centre[f] += sample[i * features + f] * weight;
        }
    }
    for (size_t i = 0; i < size; i++) {
        for (size_t f = 0; f < features; f++)
            sample[i * features + f] -= centre[f];
    }
    for (size_t f = 0; f < features; f++)
        centre[f] = fminf(survey->low[f] + centre[f] * widest, survey->high[f]);
}

bool fb_fit_basis(const fb_cpu_build *build, const fb_survey *survey, size_t count, float *centre,
                  float *basis)
{
    const size_t features = build->rows.features;
    const size_t wanted = fb_max_size(survey->count / ROWS_PER_SAMPLE, LEAST_SAMPLE);
    const size_t size = fb_min_size(fb_min_size(wanted, MOST_SAMPLE), survey->count);
    fb_arena scratch = {0};
    float *sample = fb_arena_alloc(&scratch, size, features * sizeof(float));
    float *turned = fb_arena_alloc(&scratch, size, features * sizeof(float));
    float *weights = fb_arena_alloc(&scratch, size, count * sizeof(float));
    float *axes = fb_arena_alloc(&scratch, features, count * sizeof(float));
    const bool allocated = !scratch.failed;
    if (allocated) {
        draw_sample(build, survey, size, centre, sample);
        transpose((fb_matrix){sample, size, features}, turned);
        for (size_t i = 0; i < size * count; i++)
            weights[i] = (float)(fb_mix(i) >> 56) / 128 - 1;
    }
    for (size_t i = 0; allocated && i < ITERATIONS; i++) {
        if (i > 0)
            multiply(build, (fb_matrix){sample, size, features},
                     (fb_matrix){basis, features, count}, weights);
        multiply(build, (fb_matrix){turned, features, size}, (fb_matrix){weights, size, count},
                 basis);
        transpose((fb_matrix){basis, features, count}, axes);
        orthonormalise(axes, count, features);
        transpose((fb_matrix){axes, count, features}, basis);
    }
    fb_arena_free(&scratch);
    return allocated;
}

typedef struct {
    fb_matrix basis;
    double *products; /* of each axis with each */
} gram_matrix;

static void multiply_axes(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const gram_matrix *gram = state;
    const size_t count = gram->basis.features;
    for (size_t f = 0; f < gram->basis.rows; f++) {
        const float *row = fb_row(gram->basis, f);
        for (size_t i = first; i < end; i++) {
            for (size_t j = 0; j < count; j++)
                gram->products[i * count + j] += (double)row[i] * row[j];
        }
    }
}

/* The square of the greatest stretch is the greatest eigenvalue of the axes' products, which is at
 * most their greatest absolute row sum (Gershgorin). The addend covers the rounding in doubles. */
bool fb_measure_stretch(const fb_cpu_build *build, fb_matrix basis, double *stretch)
{
    const size_t count = basis.features;
    gram_matrix gram = {basis, fb_alloc_zero(count, count * sizeof(double))};
    if (!gram.products)
        return false;
    fb_parallel_for(build->threads, count, 8, multiply_axes, &gram);
    double greatest = 0;
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = 0; j < count; j++)
            sum += fabs(gram.products[i * count + j]);
        greatest = fmax(greatest, sum);
    }
    *stretch = sqrt(greatest) * (1 + 1e-6) + 1e-6;
    free(gram.products);
    return true;
}
