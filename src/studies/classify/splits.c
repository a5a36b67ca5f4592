/* The study of Iwashita's thesis (2013): accuracy and time against the share of the rows that is
 * used for training, over rounds of stratified random splits. */
#include "data/split.h"
#include "studies/classify/choose.h"
#include "studies/classify/scene.h"
#include "studies/common/defaults.h"
#include "studies/common/inputs.h"
#include "studies/common/metrics.h"
#include "studies/common/variants.h"

#include <math.h>
#include <stdlib.h>

/* Places among the keys; the first two are also the axes. */
enum { TRAIN_PERCENT, TRAIN_PER_CLASS, FOLDS, TEST_EVERY, MAP };

static const fb_option keys[] = {
    [TRAIN_PERCENT] = {"train_percent", "shares of the rows to train on; 100 leaves none to test",
                       FB_PERCENT(0.0001, 100), .preset = "10..90 step 10",
                       .flags = FB_OPTION_LIST},
    [TRAIN_PER_CLASS] = {"train_per_class",
                         "numbers of training rows from each class, in place of the shares",
                         FB_INTEGER(1, FB_MOST_ROWS), .flags = FB_OPTION_LIST},
    [FOLDS] = {"folds", "stratified k-fold cross-validation, in place of the shares",
               FB_INTEGER(2, 1000)},
    [TEST_EVERY] = {"test_every", "test on every Nth row, in place of the shares",
                    FB_INTEGER(2, 1000000)},
    [MAP] = {"map", "draw a scene's predicted classes in the first round", FB_SWITCH,
             .preset = "no"},
    FB_KEEP_PREDICTIONS_KEY,
    FB_METRIC_KEY,
    FB_LEARNER_KEYS,
    {0},
};

/* The first part of the shared input. At most one of the first three is set. */
typedef struct {
    uint64_t folds, test_every, test_file;
    uint64_t scale;
} split_rule;

enum {
    RULE_PART,
    DATA_PART,
    TEST_PART = DATA_PART + FB_DATASET_PARTS,
    SCENE_PART = TEST_PART + FB_DATASET_PARTS
};

static fb_status read_rule(const fb_source *source, fb_data_options *options, split_rule *rule,
                           fb_error *error)
{
    double folds, test_every;
    FB_TRY(fb_source_options(source, options, error));
    FB_TRY(fb_key_number(&keys[FOLDS], &source->experiment, &folds, error));
    FB_TRY(fb_key_number(&keys[TEST_EVERY], &source->experiment, &test_every, error));
    *rule =
        (split_rule){(uint64_t)folds, (uint64_t)test_every, *options->test != '\0', options->scale};
    const bool per_class = fb_section_find(&source->experiment, keys[TRAIN_PER_CLASS].name);
    if (per_class + (rule->folds > 0) + (rule->test_every > 0) + rule->test_file > 1)
        return FB_FAIL(error, FB_INVALID,
                       "%s: train_per_class, folds, test_every and test each say how to split; "
                       "keep one of them",
                       source->section.origin);
    return FB_OK;
}

static fb_status add_share(fb_points *points, double percent, fb_error *error)
{
    const double rounded = round(percent * 1e4) / 1e4;
    return fb_points_add(points, (fb_point){.axes = {rounded, NAN}, .size = rounded}, error);
}

static fb_status list_points(const fb_source *source, fb_points *points, fb_error *error)
{
    fb_data_options options;
    split_rule rule;
    FB_TRY(read_rule(source, &options, &rule, error));
    double map;
    FB_TRY(fb_key_number(&keys[MAP], &source->experiment, &map, error));
    points->details = map != 0 ? 1U << FB_DETAIL_MAP : 0;
    FB_TRY(fb_classify_want_details(source, points, error));
    points->folds = rule.folds;
    if (rule.test_file)
        return add_share(points, 100, error);
    if (rule.folds || rule.test_every)
        return add_share(points, 100 - 100 / (double)(rule.folds + rule.test_every), error);
    fb_numbers counts, shares;
    FB_TRY(fb_key_numbers(&keys[TRAIN_PER_CLASS], &source->experiment, &counts, error));
    for (size_t i = 0; i < counts.count; i++)
        FB_TRY(fb_points_add(points, (fb_point){{NAN, counts.values[i]}, counts.values[i]}, error));
    FB_TRY(fb_key_numbers(&keys[TRAIN_PERCENT], &source->experiment, &shares, error));
    for (size_t i = 0; counts.count == 0 && i < shares.count; i++)
        FB_TRY(add_share(points, shares.values[i], error));
    return FB_OK;
}

/* With no rows in either part, the data set is not split. */
static fb_status make_split(const split_rule *rule, const fb_dataset *data, uint64_t seed,
                            const fb_point *point, uint64_t round, fb_split *split, fb_error *error)
{
    *split = (fb_split){0};
    if (rule->folds)
        return fb_split_fold(data, seed, rule->folds, (round - 1) % rule->folds,
                             (round - 1) / rule->folds + 1, split, error);
    if (rule->test_every)
        return fb_split_every(data, rule->test_every, split, error);
    const double percent = point->axes[TRAIN_PERCENT];
    if (isnan(percent))
        return fb_split_per_class(data, seed, (size_t)point->axes[TRAIN_PER_CLASS], round, split,
                                  error);
    return percent < 100 ? fb_split_percent(data, seed, percent, round, split, error) : FB_OK;
}

/* Whatever stops a split should stop the run before it starts. */
static fb_status try_split(const fb_source *source, const split_rule *rule, const fb_dataset *data,
                           fb_shared_input *shared, fb_error *error)
{
    fb_points points = {0};
    fb_split split = {0};
    fb_status status = list_points(source, &points, error);
    if (status == FB_OK && points.count > 0) {
        const double most = points.items[points.count - 1].axes[TRAIN_PER_CLASS];
        status = make_split(rule, data, source->seed,
                            &points.items[isnan(most) ? 0 : points.count - 1], 1, &split, error);
        if (status == FB_OK && (double)split.train_rows < most * (double)data->classes)
            fb_shared_input_note(shared, "warning_per_class",
                                 "some classes are too small for train_per_class = %.0f, and train "
                                 "on all their rows but one",
                                 most);
    }
    fb_split_free(&split);
    free(points.items);
    return status;
}

static fb_status load_into(const fb_source *source, fb_dataset *data, fb_dataset *test,
                           fb_shared_input *shared, fb_error *error)
{
    fb_data_options options;
    split_rule rule;
    FB_TRY(read_rule(source, &options, &rule, error));
    FB_TRY(fb_source_resolve(source, &options, error));
    FB_TRY(fb_data_load(&options, data, error));
    if (rule.test_file)
        FB_TRY(fb_data_load_test(&options, data, test, error));
    FB_TRY(fb_classify_accepts(source, data, test, options.scale, error));
    FB_TRY(try_split(source, &rule, data, shared, error));
    fb_shared_input_note_dataset(shared, &options, data, test);
    FB_TRY(fb_shared_input_add(shared, &rule, sizeof rule, error));
    FB_TRY(fb_shared_input_add_dataset(shared, data, error));
    FB_TRY(fb_shared_input_add_dataset(shared, test, error));
    double map;
    FB_TRY(fb_key_number(&keys[MAP], &source->experiment, &map, error));
    return fb_scene_attach(&options, data, map != 0, shared, error);
}

static fb_status load(const fb_source *source, fb_shared_input *shared, fb_error *error)
{
    fb_dataset data = {0}, test = {0};
    const fb_status status = load_into(source, &data, &test, shared, error);
    fb_dataset_free(&data);
    fb_dataset_free(&test);
    return status;
}

/* A cell's rows, as selections from the shared input. Free `split` afterwards. */
typedef struct {
    fb_dataset data, test_file;
    fb_split split;
    fb_selection train, test;
    fb_scale scale;
} cell_rows;

static fb_status select_rows(const fb_cell *cell, cell_rows *rows, fb_error *error)
{
    const split_rule *rule = cell->parts[RULE_PART].bytes;
    const fb_split *split = &rows->split;
    rows->data = fb_parts_dataset(cell->parts + DATA_PART);
    rows->test_file = fb_parts_dataset(cell->parts + TEST_PART);
    rows->scale = (fb_scale)rule->scale;
    FB_TRY(
        make_split(rule, &rows->data, cell->seed, &cell->point, cell->round, &rows->split, error));
    rows->train = (fb_selection){&rows->data, NULL, rows->data.rows};
    rows->test = (fb_selection){&rows->test_file, NULL, rows->test_file.rows};
    if (split->train_rows > 0) {
        rows->train = (fb_selection){&rows->data, split->train, split->train_rows};
        rows->test = (fb_selection){&rows->data, split->test, split->test_rows};
    }
    return FB_OK;
}

static fb_status gather(fb_classifying *state, const fb_cell *cell, fb_error *error)
{
    cell_rows rows;
    FB_TRY(select_rows(cell, &rows, error));
    const fb_status status =
        fb_classify_gather(state, rows.train, rows.test, rows.scale, cell, error);
    fb_split_free(&rows.split);
    return status;
}

static fb_status prepare(void *state, const fb_cell *cell, fb_error *error)
{
    if (!cell->same_trial)
        FB_TRY(gather(state, cell, error));
    return fb_classify_choose(state, cell, error);
}

static fb_status check(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    FB_TRY(fb_classify_check(state, cell, outcome, error));
    fb_scene_score(state, cell->parts + SCENE_PART, outcome);
    return FB_OK;
}

/* A test file has the training file's classes, and may add some. */
static const fb_part *named_parts(const fb_cell *cell)
{
    const split_rule *rule = cell->parts[RULE_PART].bytes;
    return cell->parts + (rule->test_file ? TEST_PART : DATA_PART);
}

static fb_status describe(void *state, const fb_cell *cell, fb_details *details, fb_error *error)
{
    FB_TRY(fb_classify_describe(state, cell, named_parts(cell), details, error));
    if (!(cell->details >> FB_DETAIL_MAP & 1))
        return FB_OK;
    cell_rows rows;
    FB_TRY(select_rows(cell, &rows, error));
    const fb_status status =
        fb_scene_draw(state, cell, rows.train, rows.scale, cell->parts + DATA_PART,
                      cell->parts + SCENE_PART, &details->of[FB_DETAIL_MAP], error);
    fb_split_free(&rows.split);
    return status;
}

static fb_status export(void *state, const fb_cell *cell, const char *folder, const char *format,
                        fb_error *error)
{
    FB_TRY(gather(state, cell, error));
    return fb_classify_export(state, named_parts(cell), folder, format, error);
}

static const fb_presentation presentation = {
    .axes = {{"train_percent", "Training share", "%"},
             {"train_per_class", .label = "Training rows per class"}},
    .measures = {{"accuracy", .tested = true, .guarded = true},
                 {"balanced_accuracy", .tested = true},
                 {"opf_accuracy", .tested = true},
                 {"kappa", .tested = true},
                 {"macro_f1", .tested = true},
                 {"labelled_accuracy", .tested = true},
                 {"train_s", .gated = true},
                 {"predict_s", .gated = true}},
    .speedups = {{"train_speedup", "Training speed-up", "train_s", .caveat = FB_INDEX_CAVEAT},
                 {"predict_speedup", "Prediction speed-up", .measure = "predict_s"}},
    .figures = {{"splits", .panels = {{.x = "train_percent", .y = "accuracy"},
                                      {.x = "train_percent", .y = "train_s"},
                                      {.x = "train_percent", .y = "train_speedup"}}}},
    .baselines = {{"opf-traditional", FB_TRADITIONAL_FOOTNOTE}, {.method = "opf-mst"}},
};

const fb_study fb_study_splits = {
    .name = "splits",
    .summary = "accuracy and time against the training share",
    .keys = keys,
    .axes = {"train_percent", "train_per_class"},
    .columns = fb_classify_columns,
    .presentation = &presentation,
    .variants = fb_classify_variants,
    .method_default = fb_source_default,
    .points = list_points,
    .locate = fb_source_locate,
    .load = load,
    .state_size = sizeof(fb_classifying),
    .start = fb_method_variant_start,
    .prepare = prepare,
    .poison = fb_classify_poison,
    .measure = fb_classify_measure,
    .check = check,
    .describe = describe,
    .discard = fb_classify_discard,
    .release = fb_classify_release,
    .export = export,
};
