/* forestbench export-split: writes out the split of one cell. */
#include "cli/common/experiment.h"
#include "data/write/write.h"
#include "harness/run/export.h"

static fb_status export_cell(const fb_call *call, const fb_plan *plan, fb_error *error)
{
    const char *folder = fb_call_value(call, "out");
    char format[FB_OPTION_WORD_SIZE];
    fb_option_choice(fb_option_find(call->command->options, "format"),
                     (size_t)fb_call_number(call, "format"), format);
    FB_TRY(fb_export_cell(plan, call->operands[1], folder, format, error));
    fb_cli_note("wrote the split of %s to %s", call->operands[1], folder);
    return FB_OK;
}

static fb_status run_export(const fb_call *call, fb_error *error)
{
    return fb_with_plan(call, (fb_shard){1, 1}, export_cell, error);
}

static const fb_option options[] = {
    {"out", "the folder for train.FORMAT and test.FORMAT", FB_PATH("DIR"),
     .flags = FB_OPTION_REQUIRED},
    {"format", "the files' format", FB_CHOICE(FB_WRITABLE_FORMATS), .preset = "csv"},
    FB_SET_OPTION,
    {0},
};

const fb_command fb_command_export_split = {
    .name = "export-split",
    .operands = "CONFIG CELL",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "write the training and test rows of one cell, for another tool",
    .description = "CELL is a cell_id from runs.csv, or from `forestbench run --dry-run`. The rows "
                   "are the ones that the method gets: sampled, split and scaled.",
    .examples = "forestbench export-split my.ini c0123456789abcde --out split --format libopf",
    .options = options,
    .run = run_export,
};
