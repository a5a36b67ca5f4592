#include "data/options.h"

#include "core/memory.h"
#include "core/parse/unicode.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

static fb_status respell_switch(const char **text, fb_error *error)
{
    (void)error;
    bool present;
    if (fb_parse_switch(*text, &present))
        *text = present ? "yes" : "no";
    return FB_OK;
}

static fb_status respell_delimiter(const char **text, fb_error *error)
{
    static const char *const names[][2] = {{"auto", ""},  {"comma", ","}, {"semicolon", ";"},
                                           {"tab", "\t"}, {"\\t", "\t"},  {"space", " "},
                                           {"pipe", "|"}};
    for (size_t i = 0; i < FB_COUNT(names); i++) {
        if (strcasecmp(*text, names[i][0]) == 0) {
            *text = names[i][1];
            return FB_OK;
        }
    }
    if (strlen(*text) != 1 || strchr("0123456789+-.eE\"", **text))
        return FB_FAIL(error, FB_INVALID,
                       "delimiter must be comma, semicolon, tab, space, pipe or one character that "
                       "is no part of a number, not '%s'",
                       *text);
    return FB_OK;
}

static fb_status check_encoding(const char **text, fb_error *error)
{
    return fb_encoding_check_name(*text, error);
}

#define SETTING(field, group, ...)                                                                 \
    {                                                                                              \
        (#field), __VA_ARGS__, FB_FIELD(fb_data_options, field), .groups = (group)                 \
    }

/* A choice's words are in the order of its enum. */
const fb_option fb_data_settings[] = {
    SETTING(path, FB_DATA_SOURCE, "the data file", FB_PATH("FILE")),
    SETTING(catalogue, FB_DATA_SOURCE, "a data set of the catalogue", FB_TEXT("NAME")),
    SETTING(generate, FB_DATA_SOURCE, "make synthetic rows of this kind",
            FB_CHOICE("blobs|uniform|lattice|identical|mixture"), .least = FB_GENERATE_BLOBS),
    SETTING(test, FB_DATA_SOURCE, "a fixed test file, in place of splits", FB_PATH("FILE")),
    SETTING(test_labels, FB_DATA_SOURCE, "the labels of the test file, if they are apart",
            FB_PATH("FILE")),

    SETTING(format, FB_DATA_READ, "the file's format (default: recognised by content)",
            FB_TEXT("FORMAT")),
    SETTING(encoding, FB_DATA_READ,
            "a text file's encoding, by iconv's name (default: UTF-8, UTF-16 or Windows-1252)",
            FB_TEXT("NAME"), .respell = check_encoding),
    SETTING(label, FB_DATA_READ,
            "the label's column: a name, a position from 1, first, last or none (default: last)",
            FB_TEXT("COLUMN")),
    SETTING(labels, FB_DATA_READ, "a file with one label for each row", FB_PATH("FILE")),
    SETTING(drop, FB_DATA_READ, "columns to leave out: names, positions or ranges (2-5)",
            FB_TEXT("COLUMNS")),
    SETTING(categorical, FB_DATA_READ,
            "columns to one-hot encode although they hold numbers, or all", FB_TEXT("COLUMNS")),
    SETTING(drop_classes, FB_DATA_READ, "leave out the rows with these labels", FB_TEXT("LABELS")),
    SETTING(missing, FB_DATA_READ,
            "missing values: refuse the file, drop their rows, or fill them in",
            FB_CHOICE("refuse|drop|impute"), .preset = "refuse"),
    SETTING(not_missing, FB_DATA_READ, "words such as NA that are labels or categories here",
            FB_TEXT("WORDS")),
    SETTING(unseen, FB_DATA_READ,
            "a query's category that training lacked: refuse it, or encode it as zeros",
            FB_CHOICE("refuse|zero"), .preset = "refuse"),
    SETTING(header, FB_DATA_READ, "whether the first row names the columns",
            FB_CHOICE("auto|yes|no"), .respell = respell_switch),
    SETTING(skip_lines, FB_DATA_READ, "lines to pass over at the top of a text file",
            FB_INTEGER(0, 1e9)),
    SETTING(comments, FB_DATA_READ, "whether a table's lines that start with '#' are comments",
            FB_CHOICE("auto|yes|no"), .respell = respell_switch),
    SETTING(delimiter, FB_DATA_READ,
            "comma, semicolon, tab, space, pipe or one character (default: recognised)",
            FB_TEXT("CHARACTER"), .respell = respell_delimiter),
    SETTING(decimal, FB_DATA_READ, "the decimal mark", FB_CHOICE("auto|point|comma")),
    SETTING(index_base, FB_DATA_READ,
            "the first index of a LIBSVM file (auto: 0 if it occurs, else 1)",
            FB_CHOICE("auto|0|1")),
    SETTING(variable, FB_DATA_READ, "the array to read from a MATLAB, HDF5 or npz file",
            FB_TEXT("NAME")),
    SETTING(member, FB_DATA_READ, "the file to read from a zip or tar archive", FB_TEXT("NAME")),
    SETTING(sheet, FB_DATA_READ, "the sheet to read from an xlsx workbook", FB_TEXT("NAME")),
    SETTING(memory_limit, FB_DATA_READ,
            "the most MiB that the rows may take (default: the memory at hand)",
            FB_INTEGER(1, 1e9)),
    SETTING(divide, FB_DATA_READ, "divide every value by this", FB_REAL(1e-30, 1e30),
            .preset = "1"),
    SETTING(features, FB_DATA_READ | FB_DATA_GENERATE,
            "the width of generated rows, or of a LIBSVM file (default: its highest index)",
            FB_INTEGER(1, FB_MOST_FEATURES)),

    SETTING(stride, FB_DATA_SAMPLE, "keep rows 0, N, 2N, ...", FB_INTEGER(1, FB_MOST_ROWS),
            .preset = "1"),
    SETTING(rows, FB_DATA_SAMPLE, "the rows to generate, or to keep as a seeded, stratified sample",
            FB_INTEGER(1, FB_MOST_ROWS)),
    SETTING(noise, FB_DATA_SAMPLE, "add Gaussian noise of this standard deviation",
            FB_REAL(0, 1e30)),
    SETTING(seed, FB_DATA_SAMPLE, "the seed of the generator, the sample and the noise",
            FB_INTEGER(0, UINT64_MAX), .preset = "1"),

    SETTING(classes, FB_DATA_GENERATE, "classes to generate (default: 2; for the mixture, 1000)",
            FB_INTEGER(1, 1 << 20)),
    SETTING(separation, FB_DATA_GENERATE,
            "the standard deviation of the centres of blobs (default: 3) or a mixture (1.5)",
            FB_REAL(0, 1e9)),
    SETTING(offset, FB_DATA_GENERATE, "add this to every generated value", FB_REAL(-1e15, 1e15)),

    SETTING(scale, FB_DATA_SCALE, "scale each feature, as fitted on the training rows",
            FB_CHOICE("none|zscore|minmax")),
    {0},
};

_Static_assert(FB_COUNT(fb_data_settings) <= 64, "fb_data_options.given has a bit for each");

fb_data_options fb_data_options_default(void)
{
    fb_data_options options = {.separation = -1};
    fb_options_preset(fb_data_settings, &options);
    return options;
}

fb_status fb_data_set(fb_data_options *options, const char *name, const char *value,
                      fb_error *error)
{
    const fb_option *setting = fb_option_find(fb_data_settings, name);
    if (!setting) {
        fb_speller speller = {.typed = name};
        fb_options_offer(fb_data_settings, 0, &speller);
        return FB_FAIL(error, FB_INVALID, "unknown data set key '%s'; did you mean '%s'?", name,
                       speller.nearest);
    }
    if (!*value)
        return FB_FAIL(error, FB_INVALID, "%s has no value; give it one or remove it", name);
    FB_TRY(fb_option_set(setting, options, value, error));
    options->given |= (uint64_t)1 << (setting - fb_data_settings);
    return FB_OK;
}

bool fb_data_given(const fb_data_options *options, const char *name)
{
    const fb_option *setting = fb_option_find(fb_data_settings, name);
    return setting && (options->given >> (setting - fb_data_settings) & 1);
}

static size_t container_limit(void)
{
    FILE *stream = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!stream)
        return SIZE_MAX;
    char line[32];
    uint64_t bytes;
    const bool found = fscanf(stream, "%31s", line) == 1 && fb_parse_unsigned(line, &bytes);
    fclose(stream);
    return found ? bytes : SIZE_MAX;
}

size_t fb_data_memory_limit(const fb_data_options *options)
{
    if (options->memory_limit)
        return options->memory_limit << 20;
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        bytes = fb_min_size(bytes, limit.rlim_cur);
    return fb_min_size(bytes, container_limit());
}
