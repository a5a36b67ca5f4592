/* Any file is refused with a message, or loads as sound rows whose encoding can read queries. The
 * input's length picks the settings, so that the seeds stay ordinary files. The workbook and the
 * npz file are also seeded as tar archives, in which no checksum guards the contents. */
#include "core/memory.h"
#include "data/encoding.h"
#include "data/formats/containers/matlab_check.h"
#include "data/sources/load.h"
#include "fuzz.h"

#include <math.h>
#include <string.h>

static const char *const settings[][2] = {
    {"missing", "refuse"}, {"missing", "impute"}, {"missing", "drop"},  {"label", "first"},
    {"label", "none"},     {"drop", "1"},         {"categorical", "2"}, {"drop_classes", "1"},
    {"header", "yes"},     {"format", "libopf"},  {"format", "fvecs"},  {"format", "fbin"},
    {"format", "u8bin"},   {"format", "orange"},  {"comments", "no"},
};

static void check_sound(const fb_dataset *dataset)
{
    fuzz_require(dataset->rows > 0 && dataset->features > 0);
    for (size_t i = 0; i < dataset->rows * dataset->features; i++)
        fuzz_require(isfinite(dataset->values[i]));
    for (size_t i = 0; dataset->labels && i < dataset->rows; i++)
        fuzz_require(dataset->labels[i] >= 0 && (size_t)dataset->labels[i] < dataset->classes);
}

static void query(const fb_data_options *options, const fb_dataset *training)
{
    fb_text bytes = {0};
    fb_encoding *encoding;
    fb_dataset queries;
    fb_error error;
    fb_encoding_serialize(training->encoding, &bytes);
    fuzz_require(fb_encoding_parse(bytes.data, bytes.length, &encoding, &error) == FB_OK);
    if (fb_data_load_queries(options, encoding, &queries, &error) == FB_OK) {
        check_sound(&queries);
        fuzz_require(queries.features == training->features);
        fb_dataset_free(&queries);
    }
    fb_encoding_free(encoding);
    fb_text_free(&bytes);
}

static void load(fb_data_options *options, const uint8_t *data, size_t size)
{
    fb_dataset dataset;
    fb_error error = {0};
    fuzz_require(fb_data_set(options, "path", fuzz_file(data, size), &error) == FB_OK);
    if (fb_data_load(options, &dataset, &error) != FB_OK) {
        fuzz_require(error.status == FB_INVALID && strstr(error.message, options->path));
        return;
    }
    check_sound(&dataset);
    query(options, &dataset);
    fuzz_file(data + size / 2, size - size / 2);
    query(options, &dataset);
    fb_dataset_free(&dataset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fb_error error;
    /* matio and HDF5 are other projects' parsers; only the check in front of matio is ours. */
    if (size >= 6 && (memcmp(data, "MATLAB", 6) == 0 || memcmp(data, "\x89HDF", 4) == 0)) {
        fb_matlab_check(fuzz_file(data, size), 1 << 20, &error);
        return 0;
    }
    fb_data_options options = fb_data_options_default();
    options.memory_limit = 1;
    load(&options, data, size);
    const char *const *setting = settings[size % FB_COUNT(settings)];
    fuzz_require(fb_data_set(&options, setting[0], setting[1], &error) == FB_OK);
    load(&options, data, size);
    return 0;
}
