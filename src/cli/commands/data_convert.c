#include "cli/common/data_source.h"

#include "data/write/write.h"

static fb_status run(const fb_call *call, fb_error *error)
{
    const char *path = call->operands[1], *format = fb_call_value(call, "to");
    fb_dataset dataset;
    FB_TRY(fb_check_writable(path, format, error));
    if (fb_same_file(call->operands[0], path))
        return FB_FAIL(error, FB_INVALID, "%s is the input; write to another file", path);
    FB_TRY(fb_call_load_data(call, &dataset, error));
    fb_cli_warn_of_data(call->operands[0], &dataset);
    const fb_status status = fb_cli_write_data(&dataset, path, format, error);
    fb_dataset_free(&dataset);
    return status;
}

const fb_command fb_command_data_convert = {
    .name = "data convert",
    .operands = "INPUT OUTPUT",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "write a data file in another format",
    .description = "Every value reads back with the same bits. Categories are written one-hot "
                   "encoded. Labels that the format cannot spell are numbered from 1, and the "
                   "numbers are shown; with the vecs formats they go to OUTPUT.labels.",
    .examples = "forestbench data convert letter.scale.xz letter.csv\n"
                "forestbench data convert mnist sample.dat --rows 5000",
    .options = (const fb_option[]){FB_OUTPUT_FORMAT_OPTION, {0}},
    .groups = {&fb_read_options, &fb_sample_options},
    .run = run,
};
