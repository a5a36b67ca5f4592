#include "cli/common/data_source.h"

#include "data/sources/load.h"
#include "data/write/write.h"

static const fb_option_group generate_options = {"Generating", fb_data_settings, FB_DATA_GENERATE};

static fb_status run(const fb_call *call, fb_error *error)
{
    const char *path = fb_call_value(call, "output"), *format = fb_call_value(call, "to");
    fb_data_options options = fb_data_options_default();
    fb_dataset dataset;
    FB_TRY(fb_check_writable(path, format, error));
    FB_TRY(fb_data_set(&options, "generate", call->operand_count ? call->operands[0] : "blobs",
                       error));
    FB_TRY(fb_call_data_options(call, &options, error));
    FB_TRY(fb_data_load(&options, &dataset, error));
    const fb_status status = fb_cli_write_data(&dataset, path, format, error);
    fb_dataset_free(&dataset);
    return status;
}

static const fb_option own_options[] = {
    {"output", "the file to write", FB_PATH("FILE"), .letter = 'o', .flags = FB_OPTION_REQUIRED},
    FB_OUTPUT_FORMAT_OPTION,
    {0},
};

const fb_command fb_command_data_generate = {
    .name = "data generate",
    .operands = "[KIND]",
    .most_operands = 1,
    .summary = "write a seeded synthetic data set",
    .description =
        "KIND is blobs (a Gaussian cluster for each class; the default), uniform, lattice "
        "(distinct integer points, with many tied distances), identical, or mixture (clusters in "
        "16 dimensions, mapped into more, like learned features). There are 1000 rows unless "
        "--rows says otherwise. The same settings give the same bits on every machine.",
    .examples =
        "forestbench data generate blobs --rows 5000 --features 8 --classes 3 -o blobs.csv\n"
        "forestbench data generate mixture --rows 1000000 -o mixture.fvecs",
    .options = own_options,
    .groups = {&generate_options, &fb_sample_options},
    .run = run,
};
