/* forestbench cluster: one cluster number per row of a data file. */
#include "api/model.h"
#include "api/tree.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"

#include <stdio.h>

static void note_outcome(const fb_trained *trained, double seconds)
{
    size_t noise = 0;
    for (size_t row = 0; row < trained->rows.rows; row++)
        noise += trained->labels[row] < 0;
    fflush(stdout);
    fb_cli_note("%s clustered in %.3g s (rows: %zu, features: %zu, clusters: %zu, noise: %zu)",
                trained->method->info.name, seconds, trained->rows.rows, trained->rows.features,
                trained->classes, noise);
    if (*trained->report.summary)
        fb_cli_note("%s", trained->report.summary);
}

static fb_status cluster(const fb_call *call, const fb_method *method, const fb_params *params,
                         fb_dataset *dataset, fb_error *error)
{
    fb_model *model;
    const double started = fb_now();
    fb_status status = fb_model_fit(dataset, method, params, call->context, &model, error);
    const double seconds = fb_now() - started;
    if (status != FB_OK) {
        fb_error_prefix(error, "%s", call->operands[0]);
        return status;
    }
    for (size_t row = 0; row < model->trained.rows.rows; row++)
        printf("%d\n", (int)model->trained.labels[row]);
    if (!fb_call_switch(call, "quiet"))
        note_outcome(&model->trained, seconds);
    if (fb_call_value(call, "output"))
        status = fb_model_save(model, fb_call_value(call, "output"), error);
    fb_model_free(model);
    return status;
}

static fb_status run_cluster(const fb_call *call, fb_error *error)
{
    const fb_method *method;
    fb_params params = fb_params_default();
    const char *output = fb_call_value(call, "output");
    FB_TRY(fb_method_find(fb_call_value(call, "method"), &method, error));
    FB_TRY(fb_tree_check(method, error));
    if (!fb_call_value(call, "algorithm"))
        return FB_FAIL(error, FB_INVALID, "--algorithm is required: opf, hdbscan or single");
    FB_TRY(fb_call_params(call, method, &params, error));
    if (output) {
        FB_TRY(fb_learner_check_predicts(fb_method_learner(method, &params), error));
        FB_TRY(fb_call_check_output(call, output, error));
    }
    if (fb_call_needs_ranks(call, &params))
        return fb_call_on_ranks(call, &params, error);
    FB_TRY(fb_call_start(call, method, error));

    fb_dataset dataset = {0};
    fb_status status = fb_call_read_rows(call, &params, &dataset, error);
    if (status == FB_OK)
        status = cluster(call, method, &params, &dataset, error);
    fb_dataset_free(&dataset);
    return status;
}

static const fb_option options[] = {
    {"method", "opf-fast, opf-cuda-fast, or the plain opf-mst", FB_TEXT("METHOD"),
     .choice = fb_method_name, .flags = FB_OPTION_REQUIRED},
    {"output", "opf: write a model, with which `predict` assigns new rows", FB_PATH("MODEL"),
     .letter = 'o'},
    FB_QUIET_OPTION("print nothing but results, warnings and errors"),
    {0},
};

static const fb_option_group clustering_options = {"Clustering", fb_param_table,
                                                   FB_PARAMS_CLUSTERING};

const fb_command fb_command_cluster = {
    .name = "cluster",
    .operands = "DATA",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print a cluster number for each row of a data file",
    .description =
        "Prints one number per row of DATA. Clusters are numbered from 0 in the order of their "
        "first rows, and -1 is noise. Labels in the file are ignored.\n"
        "--algorithm hdbscan finds dense clusters of any shape, and leaves the rest as noise. opf "
        "gives every row to a peak of the density, and can assign new rows. single cuts the "
        "minimum spanning tree into a given number of clusters. All three are exact, and every "
        "method gives the same result.",
    .examples = "forestbench cluster points.csv --method opf-fast --algorithm hdbscan "
                "--min-cluster-size 20\n"
                "forestbench cluster points.csv --method opf-fast --algorithm opf --k-max 50 -o "
                "points.model",
    .options = options,
    .groups = {&clustering_options, &fb_engine_options, &fb_read_options, &fb_scale_options},
    .run = run_cluster,
};
