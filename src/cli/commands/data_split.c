#include "cli/common/data_source.h"

#include "data/dataset.h"
#include "data/refit.h"
#include "data/sources/load.h"
#include "data/split.h"
#include "data/write/write.h"

typedef struct {
    double percent;
    uint64_t per_class, folds, test_every, round, seed;
} split_rule;

static fb_status read_rule(const fb_call *call, split_rule *rule, fb_error *error)
{
    *rule = (split_rule){
        fb_call_number(call, "train_percent"), fb_call_integer(call, "train_per_class"),
        fb_call_integer(call, "folds"),        fb_call_integer(call, "test_every"),
        fb_call_integer(call, "round"),        fb_call_integer(call, "split_seed")};
    if ((fb_call_value(call, "train_percent") != NULL) + (rule->per_class > 0) + (rule->folds > 0) +
            (rule->test_every > 0) !=
        1)
        return FB_FAIL(
            error, FB_INVALID,
            "give one of --train-percent, --folds and --test-every, or --train-per-class");
    return FB_OK;
}

static fb_status make_split(const split_rule *rule, const fb_dataset *dataset, fb_split *split,
                            fb_error *error)
{
    if (rule->folds)
        return fb_split_fold(dataset, rule->seed, rule->folds, (rule->round - 1) % rule->folds,
                             (rule->round - 1) / rule->folds + 1, split, error);
    if (rule->per_class)
        return fb_split_per_class(dataset, rule->seed, rule->per_class, rule->round, split, error);
    if (rule->test_every)
        return fb_split_every(dataset, rule->test_every, split, error);
    return fb_split_percent(dataset, rule->seed, rule->percent, rule->round, split, error);
}

static fb_status write_parts(const fb_call *call, const fb_dataset *dataset, const fb_split *split,
                             fb_error *error)
{
    const char *format = fb_call_value(call, "to");
    fb_data_options options = fb_data_options_default();
    fb_dataset train, test;
    FB_TRY(fb_call_data_options(call, &options, error));
    FB_TRY(fb_split_apply(dataset, split, &train, &test, error));
    fb_status status = fb_refit((fb_marked_rows){&train, dataset->marks, split->train},
                                (fb_marked_rows){&test, dataset->marks, split->test}, error);
    if (status == FB_OK)
        status = fb_dataset_scale(options.scale, &train, &test, error);
    if (status == FB_OK)
        status = fb_cli_write_data(&train, call->operands[1], format, error);
    if (status == FB_OK)
        status = fb_cli_write_data(&test, call->operands[2], format, error);
    fb_dataset_free(&train);
    fb_dataset_free(&test);
    return status;
}

static fb_status run(const fb_call *call, fb_error *error)
{
    split_rule rule;
    fb_dataset dataset;
    fb_split split;
    FB_TRY(read_rule(call, &rule, error));
    for (size_t i = 1; i <= 2; i++) {
        FB_TRY(fb_check_writable(call->operands[i], fb_call_value(call, "to"), error));
        if (fb_same_file(call->operands[i], call->operands[0]) ||
            fb_same_file(call->operands[1], call->operands[2]))
            return FB_FAIL(error, FB_INVALID,
                           "INPUT, TRAIN and TEST must be three different files");
    }
    FB_TRY(fb_call_load_data(call, &dataset, error));
    fb_cli_warn_of_data(call->operands[0], &dataset);
    fb_status status = make_split(&rule, &dataset, &split, error);
    if (status == FB_OK)
        status = write_parts(call, &dataset, &split, error);
    if (status == FB_OK)
        fb_cli_note("%zu training rows, %zu test rows", split.train_rows, split.test_rows);
    fb_split_free(&split);
    fb_dataset_free(&dataset);
    return status;
}

static const fb_option own_options[] = {
    {"train_percent", "a stratified split with this training share", FB_PERCENT(0, 100)},
    {"train_per_class", "train on this many rows of each class", FB_INTEGER(1, FB_MOST_ROWS)},
    {"folds", "stratified k-fold; rounds 1 to K are its folds", FB_INTEGER(2, FB_MOST_ROWS),
     .value = "K"},
    {"test_every", "make every Nth row a test row", FB_INTEGER(2, FB_MOST_ROWS)},
    {"round", "the round, as in runs.csv", FB_INTEGER(1, UINT32_MAX), .preset = "1"},
    {"split_seed", "the seed of the split, which is the experiment's seed",
     FB_INTEGER(0, UINT64_MAX), .preset = "1"},
    FB_OUTPUT_FORMAT_OPTION,
    {0},
};

const fb_command fb_command_data_split = {
    .name = "data split",
    .operands = "INPUT TRAIN TEST",
    .least_operands = 3,
    .most_operands = 3,
    .summary = "split a data file into a training file and a test file",
    .description = "The split is the one that 'run' makes from the same data, seed, share and "
                   "round. To write out a cell of a config by its id, use 'export-split'.",
    .examples = "forestbench data split letter train.dat test.dat --train-percent 30 --round 2",
    .options = own_options,
    .groups = {&fb_read_options, &fb_sample_options, &fb_scale_options},
    .run = run,
};
