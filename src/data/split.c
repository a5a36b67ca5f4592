#include "data/split.h"

#include "core/memory.h"
#include "core/random.h"

#include <stdlib.h>

/* Random streams. A percentage split uses its share in millionths, which is less than these. */
enum {
    MILLION = 1000000,
    SAMPLE_STREAM = 2 * MILLION,
    FOLD_STREAM = 3 * MILLION,
    PER_CLASS_STREAM = 4 * MILLION
};

/* The rows of one class. */
typedef struct {
    size_t first_row, rows;
    size_t quota, remainder;
} stratum;

typedef struct {
    stratum *of_label;
    stratum **present; /* in the order of their first rows */
    size_t count;
    bool *is_test; /* for each row */
    fb_arena arena;
} strata;

static size_t label_of(const fb_dataset *dataset, size_t row)
{
    return dataset->labels ? (size_t)dataset->labels[row] : 0;
}

static fb_status find_strata(const fb_dataset *dataset, strata *s, fb_error *error)
{
    const size_t classes = fb_max_size(dataset->classes, 1);
    *s = (strata){0};
    s->of_label = fb_arena_zero(&s->arena, classes, sizeof(stratum));
    s->present = fb_arena_zero(&s->arena, classes, sizeof(stratum *));
    s->is_test = fb_arena_zero(&s->arena, dataset->rows, sizeof(bool));
    if (s->arena.failed) {
        fb_arena_free(&s->arena);
        return FB_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < dataset->rows; i++) {
        stratum *own = &s->of_label[label_of(dataset, i)];
        if (own->rows++ == 0) {
            own->first_row = i;
            s->present[s->count++] = own;
        }
    }
    return FB_OK;
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int smallest_first(const void *a, const void *b)
{
    const stratum *x = *(stratum *const *)a, *y = *(stratum *const *)b;
    return compare_sizes(x->rows, y->rows);
}

static int largest_remainder_first(const void *a, const void *b)
{
    const stratum *x = *(stratum *const *)a, *y = *(stratum *const *)b;
    return x->remainder != y->remainder ? compare_sizes(y->remainder, x->remainder)
                                        : compare_sizes(x->first_row, y->first_row);
}

/* Shares `wanted` of the `rows` among the classes. One whose share is under a row gets a row; the
 * others share what is left by the method of the largest remainder. */
static void set_quotas(strata *s, size_t rows, size_t wanted)
{
    qsort(s->present, s->count, sizeof(stratum *), smallest_first);
    stratum **rest = s->present, **end = s->present + s->count;
    for (; rest < end && (*rest)->rows * wanted < rows; rest++) {
        (*rest)->quota = 1;
        rows -= (*rest)->rows;
        wanted--;
    }
    size_t left = wanted;
    for (stratum **each = rest; each < end; each++) {
        (*each)->quota = (*each)->rows * wanted / rows;
        (*each)->remainder = (*each)->rows * wanted % rows;
        left -= (*each)->quota;
    }
    qsort(rest, (size_t)(end - rest), sizeof(stratum *), largest_remainder_first);
    for (size_t i = 0; i < left; i++)
        rest[i]->quota++;
}

/* Selection sampling: one pass, in which every subset of a class is equally likely. */
static void draw_quotas(const fb_dataset *dataset, strata *s, fb_random random)
{
    for (size_t i = 0; i < dataset->rows; i++) {
        stratum *own = &s->of_label[label_of(dataset, i)];
        s->is_test[i] = fb_random_below(&random, own->rows--) >= own->quota;
        own->quota -= !s->is_test[i];
    }
}

/* Lists the marked rows, and releases the strata. */
static fb_status finish(const fb_dataset *dataset, strata *s, fb_split *split, fb_error *error)
{
    size_t test_rows = 0;
    for (size_t i = 0; i < dataset->rows; i++)
        test_rows += s->is_test[i];
    *split = (fb_split){.train = fb_alloc(dataset->rows - test_rows, sizeof(uint32_t)),
                        .test = fb_alloc(test_rows, sizeof(uint32_t))};
    const bool allocated = split->train && split->test;
    for (size_t i = 0; allocated && i < dataset->rows; i++) {
        if (s->is_test[i])
            split->test[split->test_rows++] = (uint32_t)i;
        else
            split->train[split->train_rows++] = (uint32_t)i;
    }
    fb_arena_free(&s->arena);
    if (!allocated)
        fb_split_free(split);
    return allocated ? FB_OK : FB_OUT_OF_MEMORY(error);
}

static fb_random stream_for(uint64_t seed, uint64_t stream, uint64_t round)
{
    return (fb_random){fb_seed_for(fb_seed_for(seed, stream), round)};
}

static fb_status find_divisible_strata(const fb_dataset *dataset, strata *s, fb_error *error)
{
    FB_TRY(find_strata(dataset, s, error));
    if (s->count < dataset->rows)
        return FB_OK;
    fb_arena_free(&s->arena);
    return FB_FAIL(error, FB_INVALID,
                   "%zu rows in %zu classes leave no test row, as training needs a row of each "
                   "class; check which column is the label",
                   dataset->rows, s->count);
}

fb_status fb_split_percent(const fb_dataset *dataset, uint64_t seed, double percent, uint64_t round,
                           fb_split *split, fb_error *error)
{
    *split = (fb_split){0};
    if (!(percent > 0 && percent < 100))
        return FB_FAIL(error, FB_INVALID, "the training share must be between 0 and 100%%, not %g",
                       percent);
    strata s;
    FB_TRY(find_divisible_strata(dataset, &s, error));
    const size_t rows = dataset->rows, classes = s.count;
    const uint64_t share = (uint64_t)__builtin_round(percent * (MILLION / 100.0));
    const size_t nearest = (rows * share + MILLION / 2) / MILLION;
    set_quotas(&s, rows, fb_min_size(fb_max_size(nearest, classes), rows - 1));
    draw_quotas(dataset, &s, stream_for(seed, share, round));
    return finish(dataset, &s, split, error);
}

fb_status fb_split_per_class(const fb_dataset *dataset, uint64_t seed, size_t count, uint64_t round,
                             fb_split *split, fb_error *error)
{
    *split = (fb_split){0};
    strata s;
    FB_TRY(find_divisible_strata(dataset, &s, error));
    for (size_t i = 0; i < s.count; i++)
        s.present[i]->quota = fb_max_size(fb_min_size(count, s.present[i]->rows - 1), 1);
    draw_quotas(dataset, &s, stream_for(seed, PER_CLASS_STREAM + count, round));
    return finish(dataset, &s, split, error);
}

fb_status fb_split_sample(const fb_dataset *dataset, uint64_t seed, size_t rows, fb_split *split,
                          fb_error *error)
{
    *split = (fb_split){0};
    strata s;
    FB_TRY(find_strata(dataset, &s, error));
    const size_t classes = s.count;
    if (rows < classes || rows > dataset->rows) {
        fb_arena_free(&s.arena);
        return FB_FAIL(error, FB_INVALID,
                       "cannot sample %zu rows; set rows from %zu (one of each class) to %zu (all)",
                       rows, classes, dataset->rows);
    }
    set_quotas(&s, dataset->rows, rows);
    draw_quotas(dataset, &s, stream_for(seed, SAMPLE_STREAM, 0));
    return finish(dataset, &s, split, error);
}

/* Lays the classes end to end, with `quota` as each one's first place. Returns the places. */
static size_t lay_out_classes(strata *s)
{
    size_t places = 0;
    for (size_t i = 0; i < s->count; i++) {
        s->present[i]->quota = places;
        places += s->present[i]->rows > 1 ? s->present[i]->rows : 0;
    }
    return places;
}

fb_status fb_split_fold(const fb_dataset *dataset, uint64_t seed, size_t folds, size_t fold,
                        uint64_t round, fb_split *split, fb_error *error)
{
    *split = (fb_split){0};
    if (folds < 2 || fold >= folds)
        return FB_FAIL(error, FB_INVALID, "there is no fold %zu of %zu; use two folds or more",
                       fold + 1, folds);
    strata s;
    FB_TRY(find_strata(dataset, &s, error));
    const size_t places = lay_out_classes(&s);
    uint32_t *order = fb_arena_alloc(&s.arena, dataset->rows, sizeof *order);
    if (!order || places < folds) {
        const bool too_few = places < folds;
        fb_arena_free(&s.arena);
        return too_few ? FB_FAIL(error, FB_INVALID,
                                 "%zu folds are more than the %zu rows that can be tested", folds,
                                 places)
                       : FB_OUT_OF_MEMORY(error);
    }
    for (size_t i = 0; i < dataset->rows; i++)
        order[i] = (uint32_t)i;
    fb_random random = stream_for(seed, FOLD_STREAM + folds, round);
    fb_random_shuffle(&random, order, dataset->rows);
    for (size_t i = 0; i < dataset->rows; i++) {
        stratum *own = &s.of_label[label_of(dataset, order[i])];
        s.is_test[order[i]] = own->rows > 1 && own->quota++ % folds == fold;
    }
    return finish(dataset, &s, split, error);
}

fb_status fb_split_every(const fb_dataset *dataset, size_t every, fb_split *split, fb_error *error)
{
    *split = (fb_split){0};
    if (every < 2 || every > dataset->rows)
        return FB_FAIL(error, FB_INVALID, "cannot test one row in %zu; use a number from 2 to %zu",
                       every, dataset->rows);
    strata s;
    FB_TRY(find_strata(dataset, &s, error));
    for (size_t i = every - 1; i < dataset->rows; i += every)
        s.is_test[i] = true;
    return finish(dataset, &s, split, error);
}

fb_status fb_split_apply(const fb_dataset *dataset, const fb_split *split, fb_dataset *train,
                         fb_dataset *test, fb_error *error)
{
    *test = (fb_dataset){0};
    FB_TRY(fb_dataset_take(dataset, split->train, split->train_rows, train, error));
    const fb_status status = fb_dataset_take(dataset, split->test, split->test_rows, test, error);
    if (status != FB_OK)
        fb_dataset_free(train);
    return status;
}

void fb_split_free(fb_split *split)
{
    free(split->train);
    free(split->test);
    *split = (fb_split){0};
}
