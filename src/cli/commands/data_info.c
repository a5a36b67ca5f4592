#include "cli/common/data_source.h"

#include "core/memory.h"
#include "data/encoding.h"
#include "data/io/checksum.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_CLASSES_SHOWN = 100 };

static void print_shape(const fb_dataset *dataset)
{
    size_t columns = 0;
    for (size_t k = 0; k < dataset->encoding->column_count; k++)
        columns += fb_column_features(&dataset->encoding->columns[k]) > 0;
    printf("rows: %zu\nfeatures: %zu\n", dataset->rows, columns);
    if (columns != dataset->features)
        printf("encoded_features: %zu\n", dataset->features);
    printf("classes: %zu\n", dataset->classes);
}

static void print_range(const fb_dataset *dataset)
{
    float least = dataset->values[0], most = least;
    for (size_t i = 0; i < dataset->rows * dataset->features; i++) {
        least = dataset->values[i] < least ? dataset->values[i] : least;
        most = dataset->values[i] > most ? dataset->values[i] : most;
    }
    printf("least_value: %g\ngreatest_value: %g\n", (double)least, (double)most);
}

static fb_status print_classes(const fb_dataset *dataset, fb_error *error)
{
    size_t *counts = fb_alloc_zero(dataset->classes, sizeof *counts);
    if (!counts)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; dataset->labels && i < dataset->rows; i++)
        counts[dataset->labels[i]]++;
    for (size_t c = 0; c < fb_min_size(dataset->classes, MOST_CLASSES_SHOWN); c++)
        printf("class %s: %zu\n", dataset->class_names[c], counts[c]);
    if (dataset->classes > MOST_CLASSES_SHOWN)
        printf("classes_not_shown: %zu\n", dataset->classes - MOST_CLASSES_SHOWN);
    free(counts);
    return FB_OK;
}

static fb_status describe(const fb_dataset *dataset, fb_error *error)
{
    size_t duplicates, conflicts;
    char checksum[FB_CHECKSUM_SIZE];
    FB_TRY(fb_dataset_count_duplicates(dataset, &duplicates, &conflicts, error));
    fb_dataset_checksum(dataset, checksum);
    print_shape(dataset);
    fputs(dataset->notes ? dataset->notes : "", stdout);
    print_range(dataset);
    printf("duplicates: %zu\n", duplicates);
    if (dataset->labels)
        printf("duplicates_with_another_label: %zu\n", conflicts);
    printf("checksum: %s\n", checksum);
    return print_classes(dataset, error);
}

static fb_status run(const fb_call *call, fb_error *error)
{
    fb_dataset dataset;
    FB_TRY(fb_call_load_data(call, &dataset, error));
    const fb_status status = describe(&dataset, error);
    fb_dataset_free(&dataset);
    return status;
}

const fb_command fb_command_data_info = {
    .name = "data info",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "show how a data file is read, and what it holds",
    .description = "Prints 'key: value' lines: the shape, what was decided about the format and "
                   "the columns, the duplicate rows, a checksum of the content, and the rows of "
                   "each class. FILE may also be the name of a data set in the catalogue.",
    .examples = "forestbench data info letter.scale.xz\n"
                "forestbench data info penguins.csv --label species --missing drop",
    .groups = {&fb_read_options, &fb_sample_options},
    .run = run,
};
