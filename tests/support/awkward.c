#include "support/awkward.h"

#include "core/memory.h"
#include "core/random.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef float value_maker(fb_random *random, size_t row, size_t feature);

static float uniform(fb_random *random, size_t row, size_t feature)
{
    (void)row, (void)feature;
    return (float)fb_random_uniform(random);
}

static float offset(fb_random *random, size_t row, size_t feature)
{
    return uniform(random, row, feature) + 1000;
}

static float dense(fb_random *random, size_t row, size_t feature)
{
    return 0.5F + 0.01F * uniform(random, row, feature);
}

static float small(fb_random *random, size_t row, size_t feature)
{
    return 1e-4F * uniform(random, row, feature);
}

/* Squares are subnormal or zero, so rows that differ can be at distance zero. */
static float underflowing(fb_random *random, size_t row, size_t feature)
{
    (void)row, (void)feature;
    return 1e-23F * (float)fb_random_below(random, 12);
}

static float huge(fb_random *random, size_t row, size_t feature)
{
    return 1e12F * uniform(random, row, feature);
}

static float heavy_column(fb_random *random, size_t row, size_t feature)
{
    return (feature == 3 ? 1e6F : 1) * uniform(random, row, feature);
}

static float heavy_switch(fb_random *random, size_t row, size_t feature)
{
    return feature == 0 ? 1e6F * (float)(row % 2) : uniform(random, row, feature);
}

static float heavy_row(fb_random *random, size_t row, size_t feature)
{
    return (row == 0 || row == 77 ? 1e6F : 1) * uniform(random, row, feature);
}

static float lattice(fb_random *random, size_t row, size_t feature)
{
    (void)random;
    const size_t place = row * 1237 % 2744;
    const size_t step = (feature == 0 ? place : feature == 1 ? place / 14 : place / 196) % 14;
    return (float)step;
}

static float bits(fb_random *random, size_t row, size_t feature)
{
    (void)row, (void)feature;
    return fb_random_below(random, 8) == 0 ? 1.0F : 0.0F;
}

/* Every pair of different rows ties. */
static float simplex(fb_random *random, size_t row, size_t feature)
{
    (void)random;
    return row == feature ? 1.0F : 0.0F;
}

/* Distances pass 2^24, where float32 sums of integers start to round. */
static float bytes(fb_random *random, size_t row, size_t feature)
{
    (void)row, (void)feature;
    return fb_random_below(random, 2) ? 255 : (float)fb_random_below(random, 3);
}

static float two_lines(fb_random *random, size_t row, size_t feature)
{
    (void)random;
    if (row >= 80)
        return feature == 0 ? 0.52F : 5;
    return feature == 0 ? (float)(row >= 40) + (float)(row % 40) / 1000 : 0;
}

static float identical(fb_random *random, size_t row, size_t feature)
{
    (void)random, (void)row;
    return 0.1F * (float)feature;
}

static float few_values(fb_random *random, size_t row, size_t feature)
{
    (void)row, (void)feature;
    const float values[] = {0.0F, -0.0F, 0.3F, 0.7F};
    return values[fb_random_below(random, 4)];
}

static float one_ulp(fb_random *random, size_t row, size_t feature)
{
    (void)row, (void)feature;
    return fb_random_below(random, 2) ? 1 : nextafterf(1, 2);
}

static float cluster_value(fb_random *random, size_t cluster, size_t feature, double spread)
{
    fb_random centre = {fb_seed_for(cluster, feature)};
    return (float)(spread * fb_random_normal(&centre) + fb_random_normal(random));
}

static float clusters(fb_random *random, size_t row, size_t feature)
{
    return cluster_value(random, row % 20, feature, 30);
}

static float remote_clusters(fb_random *random, size_t row, size_t feature)
{
    return cluster_value(random, row % 7, feature, 1e5);
}

static float small_clusters(fb_random *random, size_t row, size_t feature)
{
    return cluster_value(random, row / 25, feature, 6);
}

/* Every query lies off the rows' box by about as much as rows lie apart. */
static float unseen_category(fb_random *random, size_t row, size_t feature)
{
    return feature > 0 ? uniform(random, row, feature) : row < 1000 ? 0 : 0.1F * (float)(row % 8);
}

static float many_scales(fb_random *random, size_t row, size_t feature)
{
    return ldexpf(uniform(random, row, feature), (int)(row % 40) - 20);
}

/* As probabilities are. Halved, the squared distances are subnormal, and round into ties. */
static float tiny_beside_one(fb_random *random, size_t row, size_t feature)
{
    return feature == row % 2 ? 1 : 2e-23F * (float)fb_random_below(random, 6);
}

/* Some columns are empty, and the others mostly so. */
static float sparse_counts(fb_random *random, size_t row, size_t feature)
{
    const bool filled = row % 50 != 7 && feature % 9 > 2 && fb_random_below(random, 5) == 0;
    return filled ? (float)fb_random_below(random, 40) : 0;
}

static const struct {
    const char *name;
    size_t rows, features, classes;
    value_maker *value;
} kinds[] = {
    {"uniform plus 1000", 5000, 32, 3, offset},
    {"dense plane", 3000, 2, 2, dense},
    {"scaled by 1e-4", 700, 10, 3, small},
    {"underflowing squares", 600, 3, 3, underflowing},
    {"scaled by 1e12", 400, 5, 2, huge},
    {"one heavy column", 2500, 9, 3, heavy_column},
    {"a heavy column of two values", 4500, 6, 3, heavy_switch},
    {"two heavy rows", 2500, 12, 3, heavy_row},
    {"integer lattice", 2744, 3, 4, lattice},
    {"sparse bits", 2300, 40, 3, bits},
    {"simplex", 300, 300, 5, simplex},
    {"wide bytes", 400, 700, 4, bytes},
    {"two lines and a point", 81, 2, 2, two_lines},
    {"identical rows", 2300, 4, 2, identical},
    {"few distinct rows", 1500, 4, 3, few_values},
    {"one ulp apart", 900, 11, 2, one_ulp},
    {"far clusters", 2400, 64, 5, clusters},
    {"remote clusters", 2100, 24, 3, remote_clusters},
    {"small clusters", 3000, 7, 6, small_clusters},
    {"a category that only queries have", 1000, 7, 3, unseen_category},
    {"forty scales", 1200, 5, 3, many_scales},
    {"255 rows", 255, 17, 3, uniform},
    {"256 rows", 256, 130, 3, uniform},
    {"257 rows", 257, 1, 3, uniform},
    {"one class", 200, 6, 1, uniform},
    {"a class for each row", 40, 3, 40, uniform},
    {"two rows", 2, 3, 2, uniform},
    {"one row", 1, 3, 1, uniform},
    {"tiny values beside a large one", 200, 4, 3, tiny_beside_one},
    {"sparse counts", 300, 77, 3, sparse_counts},
};

const size_t awkward_count = FB_COUNT(kinds);

enum { QUERIES = 100 };

static void make_queries(float *queries, size_t count, fb_matrix rows, value_maker *value,
                         fb_random *random)
{
    for (size_t q = 0; q < count; q++) {
        const float *row = rows.values + fb_random_below(random, rows.rows) * rows.features;
        for (size_t f = 0; f < rows.features; f++) {
            float *out = &queries[q * rows.features + f];
            if (q < 60 || q >= QUERIES)
                *out = value(random, rows.rows + q, f);
            else if (q < 75)
                *out = row[f];
            else if (q < 90)
                *out = row[f] + (q % 2 ? 0.5F : uniform(random, q, f) - 0.5F);
            else
                *out = row[f] + (uniform(random, q, f) - 0.5F) * powf(50, (float)(q - 89));
        }
    }
}

static void make_defined(float *values, size_t rows, size_t features)
{
    const unsigned traits = fb_metrics[test_metric].traits;
    for (float *row = values; row < values + rows * features; row += features) {
        bool empty = true;
        for (size_t f = 0; f < features; f++) {
            if ((traits & FB_NO_NEGATIVES) && row[f] < 0)
                row[f] = -row[f];
            empty &= row[f] == 0;
        }
        if ((traits & FB_NO_ZERO_ROWS) && empty)
            row[0] = 1;
    }
}

static awkward_input make(size_t which, size_t rows, size_t queries)
{
    const size_t features = kinds[which].features, classes = kinds[which].classes;
    fb_random random = {which};
    float *values = must_alloc((rows + queries) * features, sizeof *values);
    const awkward_input input = {kinds[which].name,
                                 {values, rows, features},
                                 {values + rows * features, queries, features},
                                 must_alloc(rows, sizeof(int32_t))};
    for (size_t row = 0; row < rows; row++) {
        for (size_t f = 0; f < features; f++)
            values[row * features + f] = kinds[which].value(&random, row, f);
        /* Mostly one class, so that costs have far to spread. */
        const bool marked = rows <= classes || fb_random_below(&random, 20) == 0;
        input.labels[row] = marked ? (int32_t)(row % classes) : 0;
    }
    make_queries(values + rows * features, queries, input.rows, kinds[which].value, &random);
    make_defined(values, rows + queries, features);
    return input;
}

bool small_tests(void)
{
    return getenv("FORESTBENCH_SMALL_TESTS");
}

awkward_input awkward_make(size_t which)
{
    size_t most = small_tests() ? 330 : SIZE_MAX;
    if (test_metric != FB_METRIC_euclidean)
        most = kinds[which].features > 100 ? 70 : small_tests() ? 135 : 270;
    return make(which, fb_min_size(kinds[which].rows, most), QUERIES);
}

awkward_input awkward_sized(const char *name, size_t rows, size_t queries)
{
    size_t which = 0;
    while (which + 1 < awkward_count && strcmp(kinds[which].name, name) != 0)
        which++;
    assert_string_equal(kinds[which].name, name);
    return make(which, rows, queries);
}

void awkward_free(awkward_input *input)
{
    free((void *)input->rows.values);
    free(input->labels);
}
