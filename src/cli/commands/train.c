/* forestbench train: from a data file to a model file. */
#include "api/model.h"
#include "cli/common/data_source.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"

static fb_status read_training_rows(const fb_call *call, fb_dataset *dataset, fb_error *error)
{
    const char *source = call->operands[0];
    fb_data_options options;
    FB_TRY(fb_call_source(call, source, &options, error));
    FB_TRY(fb_data_load(&options, dataset, error));
    fb_cli_warn_of_data(source, dataset);
    if (!dataset->labels)
        return FB_FAIL(error, FB_INVALID,
                       "%s has no labels; name their column with --label, or their file with "
                       "--labels",
                       source);
    return fb_dataset_scale(options.scale, dataset, NULL, error);
}

static fb_status train_and_save(const fb_call *call, const fb_method *method,
                                const fb_params *params, fb_dataset *dataset, fb_error *error)
{
    fb_model *model;
    const double started = fb_now();
    fb_status status = fb_model_fit(dataset, method, params, call->context, &model, error);
    if (status != FB_OK) {
        fb_error_prefix(error, "%s", call->operands[0]);
        return status;
    }
    const double seconds = fb_now() - started;
    status = fb_model_save(model, fb_call_value(call, "output"), error);
    if (status == FB_OK && !fb_call_switch(call, "quiet"))
        fb_cli_note("%s trained in %.3g s (rows: %zu, features: %zu, classes: %zu)",
                    method->info.name, seconds, dataset->rows, dataset->features,
                    fb_model_classes(model));
    fb_model_free(model);
    return status;
}

static fb_status run_train(const fb_call *call, fb_error *error)
{
    const fb_method *method;
    fb_params params = fb_params_default();
    FB_TRY(fb_method_find(fb_call_value(call, "method"), &method, error));
    FB_TRY(fb_call_params(call, method, &params, error));
    FB_TRY(fb_call_check_output(call, fb_call_value(call, "output"), error));
    if (fb_call_needs_ranks(call, &params))
        return fb_call_on_ranks(call, &params, error);
    FB_TRY(fb_call_start(call, method, error));

    fb_dataset dataset = {0};
    fb_status status = read_training_rows(call, &dataset, error);
    if (status == FB_OK)
        status = train_and_save(call, method, &params, &dataset, error);
    fb_dataset_free(&dataset);
    return status;
}

static const fb_option options[] = {
    {"method", "one that `forestbench info` lists, such as opf-fast", FB_TEXT("METHOD"),
     .choice = fb_method_name, .flags = FB_OPTION_REQUIRED},
    {"output", "the model file to write", FB_PATH("MODEL"), .letter = 'o',
     .flags = FB_OPTION_REQUIRED},
    FB_QUIET_OPTION("print nothing but errors"),
    {0},
};

const fb_command fb_command_train = {
    .name = "train",
    .operands = "DATA",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "train a classifier on a data file, and save the model",
    .description = "Trains on every row of DATA, a file in any supported format. The model "
                   "remembers the class names, the encoding of the columns and any scaling, and "
                   "can be used on any machine.",
    .examples = "forestbench train iris.csv --method opf-fast -o iris.model\n"
                "forestbench train a.libsvm --method knn-fast -k 5 --scale zscore -o a.model",
    .options = options,
    .groups = {&fb_method_options, &fb_read_options, &fb_scale_options},
    .run = run_train,
};
