/* forestbench train: from a data file to a model file. */
#include "api/model.h"
#include "cli/common/data_source.h"
#include "cli/common/extra_rows.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"
#include "core/file.h"

static fb_status read_training_rows(const fb_call *call, fb_params *params, fb_dataset *dataset,
                                    fb_error *error)
{
    const char *source = call->operands[0];
    fb_data_options options;
    FB_TRY(fb_call_source(call, source, &options, error));
    FB_TRY(fb_cli_load(&options, params, dataset, error));
    fb_cli_report_data(call, source, dataset);
    if (!dataset->labels)
        return FB_FAIL(error, FB_INVALID,
                       "%s has no labels; name their column with --label, or their file with "
                       "--labels",
                       source);
    return fb_dataset_scale(options.scale, dataset, NULL, error);
}

static fb_status write_kept_rows(const fb_trained *trained, const char *path, fb_error *error)
{
    fb_output output;
    FB_TRY(fb_output_open(&output, path, error));
    for (size_t row = 0; row < trained->rows.rows; row++)
        fprintf(output.stream, "%zu\n", trained->own.origins ? trained->own.origins[row] : row);
    return fb_output_commit(&output, error);
}

static void note_outcome(const fb_call *call, const fb_model *model, double seconds)
{
    const fb_trained *trained = &model->trained;
    if (!fb_call_switch(call, "quiet")) {
        fb_cli_note("%s trained in %.3g s (rows: %zu, features: %zu, classes: %zu)",
                    trained->method->info.name, seconds, trained->rows.rows, trained->rows.features,
                    fb_model_classes(model));
        if (*trained->report.summary)
            fb_cli_note("%s: %s", trained->learner->name, trained->report.summary);
    }
    if (*trained->report.warning)
        fb_cli_note("warning: %s", trained->report.warning);
}

static fb_status train_and_save(const fb_call *call, const fb_method *method,
                                const fb_params *params, fb_dataset *dataset,
                                const fb_dataset *second, fb_error *error)
{
    const fb_extra_rows extra = {fb_dataset_matrix(second), second->labels};
    fb_model *model;
    const double started = fb_now();
    fb_status status = fb_model_fit_with(dataset, second->rows ? &extra : NULL, method, params,
                                         call->context, &model, error);
    if (status != FB_OK) {
        fb_error_prefix(error, "%s", call->operands[0]);
        return status;
    }
    const double seconds = fb_now() - started;
    status = fb_model_save(model, fb_call_value(call, "output"), error);
    if (status == FB_OK && fb_call_value(call, "kept_rows"))
        status = write_kept_rows(&model->trained, fb_call_value(call, "kept_rows"), error);
    if (status == FB_OK)
        note_outcome(call, model, seconds);
    fb_model_free(model);
    return status;
}

static fb_status check_outputs(const fb_call *call, fb_error *error)
{
    const char *model = fb_call_value(call, "output"), *kept = fb_call_value(call, "kept_rows");
    if (kept && (strcmp(model, kept) == 0 || fb_same_file(model, kept)))
        return FB_FAIL(error, FB_INVALID, "--output and --kept-rows name the same file");
    FB_TRY(fb_call_check_output(call, model, error));
    return kept ? fb_call_check_output(call, kept, error) : FB_OK;
}

static fb_status run_train(const fb_call *call, fb_error *error)
{
    const fb_method *method;
    fb_params params = fb_params_default();
    FB_TRY(fb_method_find(fb_call_value(call, "method"), &method, error));
    FB_TRY(fb_call_params(call, method, &params, error));
    FB_TRY(fb_call_check_extra_rows(call, fb_method_learner(method, &params), &params, error));
    FB_TRY(check_outputs(call, error));
    if (fb_call_needs_ranks(call, &params))
        return fb_call_on_ranks(call, &params, error);
    FB_TRY(fb_call_start(call, method, error));

    fb_dataset dataset = {0}, second = {0};
    fb_status status = read_training_rows(call, &params, &dataset, error);
    if (status == FB_OK)
        status = fb_call_read_extra_rows(call, &dataset, &second, error);
    if (status == FB_OK)
        status = train_and_save(call, method, &params, &dataset, &second, error);
    fb_dataset_free(&dataset);
    fb_dataset_free(&second);
    return status;
}

static const fb_option options[] = {
    {"method", "one that `forestbench info` lists, such as opf-fast", FB_TEXT("METHOD"),
     .choice = fb_method_name, .flags = FB_OPTION_REQUIRED},
    {"output", "the model file to write", FB_PATH("MODEL"), .letter = 'o',
     .flags = FB_OPTION_REQUIRED},
    {"evaluation", "further labelled rows, for the learners knn, agglomerative, learn and prune",
     FB_PATH("FILE"), .flags = FB_OPTION_INPUT},
    {"evaluation_labels", "their labels, if they are in a file of their own", FB_PATH("FILE"),
     .flags = FB_OPTION_INPUT},
    {"unlabelled", "rows for the learners semi-anchored and semi; any labels are ignored",
     FB_PATH("FILE"), .flags = FB_OPTION_INPUT},
    {"kept_rows",
     "write the numbers of the model's rows, counted from 0 through DATA and on through the "
     "evaluation or unlabelled file",
     FB_PATH("FILE")},
    FB_QUIET_OPTION("print nothing but warnings and errors"),
    {0},
};

static const fb_option_group learner_options = {"Learners", fb_param_table, FB_PARAMS_LEARNER};

const fb_command fb_command_train = {
    .name = "train",
    .operands = "DATA",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "train a classifier on a data file, and save the model",
    .description = "Trains on every row of DATA, a file in any supported format. The model "
                   "remembers the class names, the encoding of the columns and any scaling, and "
                   "can be used on any machine.\n"
                   "With opf-mst, opf-fast and opf-cuda-fast, --learner chooses among the OPF "
                   "classifiers. semi-anchored also learns from unlabelled rows, prune makes the "
                   "model smaller, and agglomerative and learn improve it with evaluation rows. "
                   "knn goes by the density of the rows.",
    .examples =
        "forestbench train iris.csv --method opf-fast -o iris.model\n"
        "forestbench train a.libsvm --method knn-fast -k 5 --scale zscore -o a.model\n"
        "forestbench train a.csv --method opf-fast --learner prune --evaluation b.csv -o a.model",
    .options = options,
    .groups = {&learner_options, &fb_method_options, &fb_read_options, &fb_scale_options},
    .run = run_train,
};
