/* forestbench predict: one label per row of a data file. */
#include "api/model_file.h"
#include "cli/common/data_source.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"
#include "core/memory.h"
#include "core/parse/number.h"
#include "data/distances.h"

#include <stdio.h>
#include <string.h>

static void print_scores(const float *scores, size_t classes)
{
    for (size_t c = 0; c < classes; c++) {
        char field[1 + FB_FLOAT_TEXT_SIZE] = "\t";
        fwrite_unlocked(field, 1, 1 + fb_format_float(scores[c], field + 1), stdout);
    }
}

static void note_score_order(const fb_model *model)
{
    enum { MOST_NAMED = 30 };
    const size_t classes = fb_model_classes(model);
    fb_text names = {0};
    for (size_t c = 0; c < fb_min_size(classes, MOST_NAMED); c++)
        fb_text_printf(&names, "%s%s", c ? ", " : "", fb_model_class_name(model, c));
    fb_cli_note("the scores, which rank and are not calibrated, are for: %s%s",
                fb_text_string(&names), classes > MOST_NAMED ? ", and so on in sorted order" : "");
    fb_text_free(&names);
}

static void print_predictions(const fb_model *model, fb_predictions predictions, size_t count)
{
    for (size_t q = 0; q < count; q++) {
        fputs(fb_model_class_name(model, (size_t)predictions.classes[q]), stdout);
        if (predictions.costs)
            printf("\t%.9g", predictions.costs[q]);
        if (predictions.margins)
            printf("\t%.9g", predictions.margins[q]);
        if (predictions.scores)
            print_scores(predictions.scores + q * fb_model_classes(model), fb_model_classes(model));
        putchar('\n');
    }
}

static void note_outcome(const fb_model *model, const fb_dataset *queries, const int32_t *classes,
                         double seconds)
{
    fflush(stdout);
    fb_cli_note("%s predicted in %.3g s (rows: %zu)", model->trained.method->info.name, seconds,
                queries->rows);
    if (!queries->labels || fb_trained_can(&model->trained, FB_CLUSTERS))
        return;
    size_t correct = 0, labelled = 0;
    for (size_t q = 0; q < queries->rows; q++) {
        if (queries->scene_height &&
            strcmp(queries->class_names[queries->labels[q]], FB_UNLABELLED_PIXEL) == 0)
            continue;
        labelled++;
        correct += classes[q] == queries->labels[q];
    }
    if (labelled > 0)
        fb_cli_note("accuracy %.4f (%zu of %zu rows match the file's labels)",
                    (double)correct / (double)labelled, correct, labelled);
    if (labelled < queries->rows)
        fb_cli_note("the scene's %zu unlabelled pixels (label 0) are left out of the accuracy",
                    queries->rows - labelled);
}

static fb_status predict_rows(const fb_call *call, fb_model *model, const fb_dataset *queries,
                              fb_error *error)
{
    FB_TRY(fb_model_restore(model, call->context, error));
    const size_t count = queries->rows;
    fb_arena arena = {0};
    fb_predictions predictions = {.classes = fb_arena_alloc(&arena, count, sizeof(int32_t))};
    if (fb_call_switch(call, "cost"))
        predictions.costs = fb_arena_alloc(&arena, count, sizeof(float));
    if (fb_call_switch(call, "margin"))
        predictions.margins = fb_arena_alloc(&arena, count, sizeof(float));
    if (fb_call_switch(call, "scores"))
        predictions.scores = fb_arena_alloc(&arena, count, fb_model_classes(model) * sizeof(float));

    const double started = fb_now();
    const fb_status status = arena.failed ? FB_OUT_OF_MEMORY(error)
                                          : fb_model_predict(model, fb_dataset_matrix(queries),
                                                             predictions, call->context, error);
    const double seconds = fb_now() - started;
    if (status == FB_OK)
        print_predictions(model, predictions, count);
    if (status == FB_OK && !fb_call_switch(call, "quiet"))
        note_outcome(model, queries, predictions.classes, seconds);
    if (status == FB_OK && predictions.scores && !fb_call_switch(call, "quiet"))
        note_score_order(model);
    if (status == FB_INVALID)
        fb_error_prefix(error, "%s", call->operands[1]);
    fb_arena_free(&arena);
    return status;
}

static fb_status predict_with(const fb_call *call, fb_model *model, fb_error *error)
{
    const char *method_name = fb_call_value(call, "method");
    if (method_name)
        FB_TRY(fb_model_choose(model, method_name, error));
    const fb_method *method = model->trained.method;
    fb_params *params = &model->trained.params;
    FB_TRY(fb_call_params(call, method, params, error));
    FB_TRY(fb_model_check_params(model, error));
    if (fb_call_switch(call, "cost") || fb_call_switch(call, "margin"))
        FB_TRY(fb_model_check_costs(model, error));
    if (fb_call_needs_ranks(call, params))
        return fb_call_on_ranks(call, params, error);
    FB_TRY(fb_call_start(call, method, error));

    fb_data_options options;
    fb_dataset queries = {0};
    FB_TRY(fb_call_source(call, call->operands[1], &options, error));
    if (params->metric == FB_METRIC_precomputed)
        FB_TRY(fb_data_expect_distances(&options, error));
    options.labels_ignored = fb_trained_can(&model->trained, FB_CLUSTERS);
    FB_TRY(fb_data_load_queries(&options, model->encoding, &queries, error));
    fb_cli_report_data(call, call->operands[1], &queries);
    const fb_status status = predict_rows(call, model, &queries, error);
    if (status == FB_OK)
        fb_cli_note_dropped_rows(&options, &queries);
    fb_dataset_free(&queries);
    return status;
}

static fb_status run_predict(const fb_call *call, fb_error *error)
{
    fb_model *model;
    FB_TRY(fb_model_read(call->operands[0], &model, error));
    const fb_status status = predict_with(call, model, error);
    fb_model_free(model);
    return status;
}

static const fb_option options[] = {
    {"method",
     "predict with another method than the one that trained it: any OPF method for an OPF "
     "model, any kNN or RSFK method for the others",
     FB_TEXT("METHOD"), .choice = fb_method_name},
    {"cost", "OPF: add the winning cost, a distance (squared if Euclidean), after a tab",
     FB_SWITCH},
    {"margin", "OPF: add how much more the cheapest other class would have cost, after a tab",
     FB_SWITCH},
    {"scores",
     "add a score for each class, in sorted order, after tabs; they sum to 1 and rank the classes, "
     "but are no calibrated probabilities",
     FB_SWITCH},
    FB_QUIET_OPTION("print nothing but results, warnings and errors"),
    {0},
};

const fb_command fb_command_predict = {
    .name = "predict",
    .operands = "MODEL DATA",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "print a model's label for each row of a data file",
    .description =
        "Prints one label per row of DATA, spelled as in the training file. MODEL is "
        "from `forestbench train` or `forestbench cluster`, or is LibOPF's classifier.opf.\n"
        "The rows are encoded and scaled as the training rows were. They need no "
        "labels; if they have them, the accuracy goes to standard error. Parameters "
        "that are not given keep the values that the model was trained with.",
    .examples = "forestbench predict iris.model new.csv > labels.txt\n"
                "forestbench predict classifier.opf testing.dat --cost --margin",
    .options = options,
    .groups = {&fb_method_options, &fb_read_options},
    .run = run_predict,
};
