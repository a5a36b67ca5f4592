/* Any labels file is refused with a message, or gives each row of a small table a class. */
#include "data/sources/load.h"
#include "fuzz.h"

#include <stdio.h>
#include <string.h>

enum { ROWS = 4 };

static const char *table_path(void)
{
    static char path[32];
    static FILE *table;
    if (!table) {
        table = tmpfile();
        fuzz_require(table && fputs("0.5\n1.5\n2.5\n3.5\n", table) >= 0 && fflush(table) == 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(table));
    }
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* matio and HDF5 are other projects' parsers. */
    if (memmem(data, size, "MATLAB", 6) || memmem(data, size, "\x89HDF", 4))
        return 0;
    fb_data_options options = fb_data_options_default();
    options.memory_limit = 1;
    fb_error error = {0};
    fuzz_require(fb_data_set(&options, "path", table_path(), &error) == FB_OK);
    fuzz_require(fb_data_set(&options, "labels", fuzz_file(data, size), &error) == FB_OK);
    fb_dataset dataset;
    if (fb_data_load(&options, &dataset, &error) != FB_OK) {
        fuzz_require(error.status == FB_INVALID && *error.message);
        return 0;
    }
    fuzz_require(dataset.rows == ROWS && dataset.labels);
    for (size_t i = 0; i < ROWS; i++)
        fuzz_require(dataset.labels[i] >= 0 && (size_t)dataset.labels[i] < dataset.classes);
    fb_dataset_free(&dataset);
    return 0;
}
