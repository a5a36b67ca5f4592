/* forestbench export: an OPF model for LibOPF's opf_classify. */
#include "api/libopf.h"
#include "api/model_file.h"
#include "cli/common/single_run.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* LibOPF knows nothing of names or categories, so its user has to. */
static void note_what_is_lost(const fb_model *model)
{
    for (size_t c = 0; c < fb_model_classes(model); c++) {
        char label[16];
        snprintf(label, sizeof label, "%" PRId32, fb_libopf_label(model, c));
        if (strcmp(label, fb_model_class_name(model, c)) != 0)
            fb_cli_note("class '%s' is LibOPF's label %s", fb_model_class_name(model, c), label);
    }
    for (size_t i = 0; i < model->encoding->column_count; i++) {
        if (model->encoding->columns[i].role == FB_COLUMN_CATEGORY) {
            fb_cli_note("LibOPF must be given queries with the same one-hot encoding");
            break;
        }
    }
}

static fb_status export_model(const fb_model *model, const char *path, fb_error *error)
{
    if (fb_model_rescales(model))
        return FB_FAIL(error, FB_INVALID,
                       "the model scales its queries, and LibOPF would not; train without --scale "
                       "and --divide, or on a file that is already scaled");
    FB_TRY(fb_libopf_model_write(model, path, error));
    note_what_is_lost(model);
    return FB_OK;
}

static fb_status run_export(const fb_call *call, fb_error *error)
{
    const char *path = fb_call_value(call, "output");
    fb_model *model;
    FB_TRY(fb_call_check_output(call, path, error));
    FB_TRY(fb_model_read(call->operands[0], &model, error));
    const fb_status status = export_model(model, path, error);
    fb_model_free(model);
    return status;
}

static const fb_option options[] = {
    {"output", "the file to write", FB_PATH("FILE"), .letter = 'o', .flags = FB_OPTION_REQUIRED},
    {0},
};

const fb_command fb_command_export = {
    .name = "export",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "write an OPF model as LibOPF's classifier.opf",
    .description = "Writes an OPF model in the format of LibOPF's classifier.opf. LibOPF's labels "
                   "are integers from 1: where the model's are not, its classes are numbered in "
                   "order, and the numbers are listed on standard error.",
    .examples = "forestbench export iris.model -o classifier.opf",
    .options = options,
    .run = run_export,
};
