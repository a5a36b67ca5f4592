#include "data/generate.h"

#include "core/memory.h"
#include "core/random.h"
#include "core/threads.h"
#include "data/encoding.h"

#include <stdio.h>
#include <stdlib.h>

enum { SHAPE_STREAM = 1, ROW_STREAM, NOISE_STREAM };
enum { MIXTURE_DIMENSIONS = 16, LATTICE_SIDE = 4 };

/* Below this many values, starting threads costs more than it saves. */
enum { VALUES_A_PIECE = 1 << 16 };

/* What all rows share. */
typedef struct {
    size_t features, classes;
    double offset;
    double *centres;    /* classes x their dimensions */
    double *projection; /* features x MIXTURE_DIMENSIONS */
} shape;

/* Fills row number `row`, and returns its class. */
typedef size_t row_maker(const shape *s, size_t row, fb_random *random, float *values);

static size_t make_blob_row(const shape *s, size_t row, fb_random *random, float *values)
{
    const double *centre = s->centres + row % s->classes * s->features;
    for (size_t j = 0; j < s->features; j++)
        values[j] = (float)(centre[j] + fb_random_normal(random) + s->offset);
    return row % s->classes;
}

/* The classes are equal slabs across the first feature. */
static size_t make_uniform_row(const shape *s, size_t row, fb_random *random, float *values)
{
    (void)row;
    const double first = fb_random_uniform(random);
    values[0] = (float)(first + s->offset);
    for (size_t j = 1; j < s->features; j++)
        values[j] = (float)(fb_random_uniform(random) + s->offset);
    return fb_min_size((size_t)(first * (double)s->classes), s->classes - 1);
}

/* The row number's digits in base LATTICE_SIDE, with all that is left in the last feature: every
 * point is distinct, and has neighbours at distance 1. Classes are drawn at random. */
static size_t make_lattice_row(const shape *s, size_t row, fb_random *random, float *values)
{
    for (size_t j = 0; j < s->features; j++, row /= LATTICE_SIDE)
        values[j] = (float)((double)(j + 1 < s->features ? row % LATTICE_SIDE : row) + s->offset);
    return fb_random_below(random, s->classes);
}

static size_t make_identical_row(const shape *s, size_t row, fb_random *random, float *values)
{
    (void)random;
    for (size_t j = 0; j < s->features; j++)
        values[j] = (float)(1 + s->offset);
    return row % s->classes;
}

/* Clusters in few dimensions, mapped linearly into many, plus noise: like learned features. */
static size_t make_mixture_row(const shape *s, size_t row, fb_random *random, float *values)
{
    (void)row;
    const size_t cluster = fb_random_below(random, s->classes);
    double point[MIXTURE_DIMENSIONS];
    for (size_t k = 0; k < MIXTURE_DIMENSIONS; k++)
        point[k] = s->centres[cluster * MIXTURE_DIMENSIONS + k] + fb_random_normal(random);
    for (size_t j = 0; j < s->features; j++) {
        double sum = 0;
        for (size_t k = 0; k < MIXTURE_DIMENSIONS; k++)
            sum += s->projection[j * MIXTURE_DIMENSIONS + k] * point[k];
        values[j] = (float)(sum + 0.3 * fb_random_normal(random) + s->offset);
    }
    return cluster;
}

static const struct {
    row_maker *make_row;
    size_t features, classes;
    double separation;
} generators[] = {
    [FB_GENERATE_BLOBS] = {make_blob_row, 16, 2, 3},
    [FB_GENERATE_UNIFORM] = {make_uniform_row, 16, 2, 0},
    [FB_GENERATE_LATTICE] = {make_lattice_row, 16, 2, 0},
    [FB_GENERATE_IDENTICAL] = {make_identical_row, 16, 2, 0},
    [FB_GENERATE_MIXTURE] = {make_mixture_row, 128, 1000, 1.5},
};

static double *draw_normals(fb_arena *arena, size_t count, double deviation, fb_random *random)
{
    double *values = fb_arena_alloc(arena, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = deviation * fb_random_normal(random);
    return values;
}

static void draw_shape(const fb_data_options *options, shape *s, fb_arena *arena)
{
    const double separation =
        options->separation >= 0 ? options->separation : generators[options->generate].separation;
    fb_random random = {fb_seed_for(options->seed, SHAPE_STREAM)};
    if (options->generate == FB_GENERATE_BLOBS)
        s->centres = draw_normals(arena, s->classes * s->features, separation, &random);
    if (options->generate == FB_GENERATE_MIXTURE) {
        s->centres = draw_normals(arena, s->classes * MIXTURE_DIMENSIONS, separation, &random);
        s->projection = draw_normals(arena, s->features * MIXTURE_DIMENSIONS, 1, &random);
    }
}

/* Classes are named from 1, which every writable format can hold. */
static char **number_classes(size_t classes, fb_arena *arena)
{
    char **names = fb_arena_alloc(arena, classes, sizeof *names);
    for (size_t i = 0; names && i < classes; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i + 1);
        names[i] = fb_arena_string(arena, name);
    }
    return names;
}

typedef struct {
    fb_dataset *dataset;
    uint64_t seed;
    row_maker *make_row;
    const shape *shape;
    double deviation;
} drawing;

static void draw_in_parallel(fb_loop_body *draw, drawing work)
{
    fb_parallel_for((fb_threads){NULL, fb_thread_count(0)}, work.dataset->rows,
                    1 + VALUES_A_PIECE / (work.dataset->features + 1), draw, &work);
}

static void draw_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const drawing *work = state;
    fb_dataset *dataset = work->dataset;
    for (size_t i = first; i < end; i++) {
        fb_random random = {fb_seed_for(work->seed, i)};
        dataset->labels[i] = (int32_t)work->make_row(work->shape, i, &random,
                                                     dataset->values + i * dataset->features);
    }
}

static fb_status generate(const fb_data_options *options, shape *s, fb_arena *arena,
                          fb_dataset *dataset, fb_error *error)
{
    draw_shape(options, s, arena);
    char **names = number_classes(s->classes, arena);
    dataset->values = fb_alloc(dataset->rows, s->features * sizeof(float));
    dataset->labels = fb_alloc(dataset->rows, sizeof(int32_t));
    if (arena->failed || !dataset->values || !dataset->labels)
        return FB_OUT_OF_MEMORY(error);
    draw_in_parallel(draw_rows, (drawing){dataset, fb_seed_for(options->seed, ROW_STREAM),
                                          generators[options->generate].make_row, s, 0});
    FB_TRY(fb_dataset_name_classes(dataset, names, s->classes, error));
    return fb_encoding_plain(s->features, names, s->classes, &dataset->encoding, error);
}

fb_status fb_generate(const fb_data_options *options, fb_dataset *dataset, fb_error *error)
{
    *dataset = (fb_dataset){0};
    if (options->generate == FB_GENERATE_NONE)
        return FB_FAIL(error, FB_INVALID, "no generator is chosen; set generate");
    shape s = {
        .features = options->features ? options->features : generators[options->generate].features,
        .classes = options->classes ? options->classes : generators[options->generate].classes,
        .offset = options->offset,
    };
    const size_t rows = options->rows ? options->rows : 1000, limit = fb_data_memory_limit(options);
    if (fb_max_size(rows, s.classes) * s.features * sizeof(float) > limit)
        return FB_FAIL(error, FB_INVALID,
                       "%zu rows of %zu features in %zu classes pass the memory limit of %zu MiB",
                       rows, s.features, s.classes, limit >> 20);
    *dataset = (fb_dataset){.rows = rows, .features = s.features};
    fb_arena arena = {0};
    const fb_status status = generate(options, &s, &arena, dataset, error);
    fb_arena_free(&arena);
    if (status != FB_OK)
        fb_dataset_free(dataset);
    return status;
}

static void draw_noise(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const drawing *work = state;
    for (size_t i = first; i < end; i++) {
        fb_random random = {fb_seed_for(work->seed, i)};
        float *row = work->dataset->values + i * work->dataset->features;
        for (size_t j = 0; j < work->dataset->features; j++)
            row[j] = (float)(row[j] + work->deviation * fb_random_normal(&random));
    }
}

void fb_add_noise(fb_dataset *dataset, double deviation, uint64_t seed)
{
    draw_in_parallel(draw_noise,
                     (drawing){dataset, fb_seed_for(seed, NOISE_STREAM), .deviation = deviation});
}
