#include "learners/density/model.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    uint32_t k;
    fb_density_scale scale;
    double values[];
} density_model;

enum { DOUBLE_WORDS = 2, SCALE_WORDS = sizeof(fb_density_scale) / sizeof(uint32_t) };

static fb_status allocate(fb_trained *trained, fb_error *error)
{
    trained->state = malloc(sizeof(density_model) + trained->rows.rows * sizeof(double));
    return trained->state ? FB_OK : FB_OUT_OF_MEMORY(error);
}

fb_status fb_density_keep(fb_trained *trained, const fb_density_forest *forest, fb_error *error)
{
    FB_TRY(allocate(trained, error));
    density_model *model = trained->state;
    model->k = (uint32_t)forest->k;
    model->scale = forest->scale;
    memcpy(model->values, forest->values, trained->rows.rows * sizeof *model->values);
    trained->report.k = forest->k;
    return FB_OK;
}

static fb_status restore(fb_trained *trained, fb_context *context, fb_error *error)
{
    trained->report.k = ((const density_model *)trained->state)->k;
    return fb_trained_index_lists(trained, context, error);
}

static size_t width(const fb_trained *trained)
{
    return ((const density_model *)trained->state)->k;
}

static fb_status search(const fb_trained *trained, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    return fb_trained_lists(trained, queries, width(trained), found, context, error);
}

typedef struct {
    const fb_trained *trained;
    const fb_neighbor *found;
    int32_t *labels;
    float *scores;
    uint32_t *rows; /* room for one list a thread */
    double *weights;
} labelling;

/* Each neighbour has half the vote of the one that ranks before it, so the winner outvotes all the
 * rest. The votes of those ranked past a float's precision are left out. */
static void share_votes(const labelling *job, const uint32_t *rows, double *weights, float *scores)
{
    enum { RANKS = 24 };
    const density_model *model = job->trained->state;
    const double density = fb_new_density(model->scale, weights, model->k);
    double *offers = weights;
    for (size_t i = 0; i < model->k; i++)
        offers[i] = fb_density_offer(model->values[rows[i]], density);
    for (int rank = 0; rank < RANKS && rank < (int)model->k; rank++) {
        size_t best = 0;
        for (size_t i = 1; i < model->k; i++)
            best = offers[i] > offers[best] ? i : best;
        scores[job->trained->labels[rows[best]]] += ldexpf(1, -rank);
        offers[best] = -INFINITY;
    }
}

static void label_some(void *state, size_t first, size_t end, int thread)
{
    const labelling *job = state;
    const fb_trained *trained = job->trained;
    const density_model *model = trained->state;
    const size_t k = model->k;
    uint32_t *rows = job->rows + (size_t)thread * k;
    double *weights = job->weights + (size_t)thread * k;
    for (size_t q = first; q < end; q++) {
        for (size_t i = 0; i < k; i++) {
            rows[i] = job->found[q * k + i].row;
            weights[i] = fb_arc_weight(trained->index->metric, job->found[q * k + i].distance);
        }
        if (job->labels)
            job->labels[q] =
                trained->labels[fb_density_winner(model->scale, model->values, rows, weights, k)];
        else
            share_votes(job, rows, weights, job->scores + q * trained->classes);
    }
}

static fb_status label_all(labelling job, size_t count, fb_context *context, fb_error *error)
{
    const fb_threads threads = fb_context_threads(context);
    const size_t k = width(job.trained);
    fb_arena arena = {0};
    job.rows = fb_arena_alloc(&arena, (size_t)threads.count, k * sizeof *job.rows);
    job.weights = fb_arena_alloc(&arena, (size_t)threads.count, k * sizeof *job.weights);
    const fb_status status = arena.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
    if (status == FB_OK)
        fb_parallel_for(threads, count, fb_grain(32 * k), label_some, &job);
    fb_arena_free(&arena);
    return status;
}

static fb_status decide(const fb_trained *trained, const fb_neighbor *found, size_t count,
                        int32_t *labels, fb_context *context, fb_error *error)
{
    return label_all((labelling){trained, found, .labels = labels}, count, context, error);
}

static fb_status score(const fb_trained *trained, fb_matrix queries, const fb_neighbor *found,
                       float *scores, fb_context *context, fb_error *error)
{
    return label_all((labelling){trained, found, .scores = scores}, queries.rows, context, error);
}

static size_t list_arrays(const fb_trained *trained, fb_word_array arrays[FB_CODEC_ARRAYS])
{
    density_model *model = trained->state;
    arrays[0] = (fb_word_array){&model->k, 1};
    arrays[1] = (fb_word_array){&model->scale, SCALE_WORDS};
    arrays[2] = (fb_word_array){model->values, DOUBLE_WORDS * trained->rows.rows};
    return 3;
}

static fb_status check(const fb_trained *trained, fb_error *error)
{
    const density_model *model = trained->state;
    const fb_density_scale scale = model->scale;
    if (model->k == 0 || model->k >= trained->rows.rows)
        return FB_FAIL(error, FB_INVALID, "its k is 0, or not below the number of its rows");
    if (!(isfinite(scale.width) && scale.width > 0 && 0 <= scale.low && scale.low <= scale.high &&
          scale.high <= 1))
        return FB_FAIL(error, FB_INVALID, "its scale of densities is impossible");
    for (size_t row = 0; row < trained->rows.rows; row++) {
        if (!isfinite(model->values[row]))
            return FB_FAIL(error, FB_INVALID, "row %zu has a value that is not finite", row + 1);
    }
    return FB_OK;
}

const fb_predictor fb_density_predictor = {
    .restore = restore,
    .width = width,
    .search = search,
    .decide = decide,
    .score = score,
    .release = free,
    .file = {"opf-mst, opf-fast or opf-cuda-fast", DOUBLE_WORDS, 1 + SCALE_WORDS, allocate,
             list_arrays, check},
};
