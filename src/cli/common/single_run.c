#include "cli/common/single_run.h"

#include "cli/cli.h"
#include "cli/common/data_source.h"
#include "cli/common/groups.h"
#include "data/distances.h"
#include "launch/launch.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool fb_call_needs_ranks(const fb_call *call, const fb_params *params)
{
    return !call->context->group && fb_launch_wanted(params);
}

fb_status fb_call_on_ranks(const fb_call *call, const fb_params *params, fb_error *error)
{
    int exit_status;
    FB_TRY(fb_launch_run(params, (const char *const *)call->argv + 1, &exit_status, error));
    *error = (fb_error){0};
    if (exit_status == FB_EXIT_DONE)
        return FB_OK;
    return exit_status == FB_EXIT_USAGE ? FB_INVALID : FB_FAILED;
}

fb_status fb_call_start(const fb_call *call, const fb_method *method, fb_error *error)
{
    const fb_status status = fb_method_start(method, call->context, error);
    if (status == FB_UNAVAILABLE)
        fb_error_set(error, status,
                     "%s cannot run here: %s; choose another --method from `forestbench info`",
                     method->info.name, error->message);
    return status;
}

fb_status fb_call_source(const fb_call *call, const char *source, fb_data_options *options,
                         fb_error *error)
{
    *options = fb_data_options_default();
    FB_TRY(fb_data_set(options, "path", source, error));
    FB_TRY(fb_call_data_options(call, options, error));
    const char *metric = fb_call_value(call, "metric");
    options->metric_unset = !fb_call_next(call, "metric", &(size_t){0});
    if (metric && strcasecmp(metric, FB_PRECOMPUTED->name) == 0)
        FB_TRY(fb_data_expect_distances(options, error));
    return fb_data_resolve(options, NULL, NULL, error);
}

fb_status fb_cli_load(const fb_data_options *options, fb_params *params, fb_dataset *dataset,
                      fb_error *error)
{
    FB_TRY(fb_data_load(options, dataset, error));
    const char *metric = options->metric_unset ? fb_metric_for_distance(dataset->distance) : NULL;
    return metric ? fb_option_set(fb_option_find(fb_param_table, "metric"), params, metric, error)
                  : FB_OK;
}

void fb_cli_note_dropped_rows(const fb_data_options *options, const fb_dataset *dataset)
{
    if (*options->drop_classes || (dataset->notes && strstr(dataset->notes, "rows_dropped: ")))
        fb_cli_note("%s: rows were dropped, and the results count only the %zu that are left",
                    options->path, dataset->rows);
}

/* A table of whole numbers does not say whether its last column is a label, so say what was done.
 */
static void note_guessed_label(const fb_data_options *options, const fb_encoding *encoding)
{
    const size_t last = encoding->column_count;
    if (!fb_data_given(options, "label") && last > 0 &&
        encoding->columns[last - 1].role == FB_COLUMN_LABEL)
        fb_cli_note("%s: column %zu is taken as the label and left out; `--label none` keeps it",
                    options->path, last);
}

fb_status fb_call_read_rows(const fb_call *call, fb_params *params, fb_dataset *dataset,
                            fb_error *error)
{
    fb_data_options options;
    FB_TRY(fb_call_source(call, call->operands[0], &options, error));
    options.labels_optional = true;
    FB_TRY(fb_cli_load(&options, params, dataset, error));
    if (!fb_call_switch(call, "quiet"))
        note_guessed_label(&options, dataset->encoding);
    fb_cli_warn_of_data(call->operands[0], dataset);
    fb_cli_note_dropped_rows(&options, dataset);
    return fb_dataset_scale(options.scale, dataset, NULL, error);
}

static bool is_same_file(const struct stat *info, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == info->st_dev && other.st_ino == info->st_ino;
}

static bool is_input(const fb_call *call, const struct stat *info)
{
    /* A faulty setting is reported when the data is read. */
    fb_data_options options = fb_data_options_default();
    fb_error ignored;
    bool found = fb_call_data_options(call, &options, &ignored) == FB_OK &&
                 is_same_file(info, options.labels);
    for (size_t i = 0; i < call->operand_count; i++) {
        const char *path = call->operands[i];
        found = found || is_same_file(info, strcmp(path, "-") == 0 ? "/dev/stdin" : path);
    }
    for (const fb_given *given = call->given; given < call->given + call->given_count; given++)
        found =
            found || (given->option->flags & FB_OPTION_INPUT && is_same_file(info, given->value));
    return found;
}

fb_status fb_call_check_output(const fb_call *call, const char *path, fb_error *error)
{
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    if (!*path || (exists && S_ISDIR(info.st_mode)))
        return FB_FAIL(error, FB_INVALID, "cannot write '%s': name a file, not a folder", path);
    if (strcmp(path, "-") == 0)
        return FB_FAIL(error, FB_INVALID, "cannot write '-': name a file, or /dev/stdout");
    if (exists && !S_ISREG(info.st_mode))
        return FB_OK;
    if (exists && is_input(call, &info))
        return FB_FAIL(error, FB_INVALID, "%s is an input; choose another output file", path);
    char *copy = strdup(path);
    if (!copy)
        return FB_OUT_OF_MEMORY(error);
    const int cause = access(dirname(copy), W_OK | X_OK) == 0 ? 0 : errno;
    free(copy);
    if (cause)
        return FB_FAIL(error, FB_INVALID, "cannot write %s: %s", path, strerror(cause));
    return FB_OK;
}
