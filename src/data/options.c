#include "data/options.h"

#include "core/memory.h"
#include "core/number.h"
#include "core/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

static fb_status parse_text(const fb_data_setting *setting, const char *value, void *field,
                            fb_error *error)
{
    if (strlen(value) >= setting->size)
        return FB_FAIL(error, FB_INVALID, "%s is longer than %zu characters", setting->name,
                       setting->size - 1);
    strncpy(field, value, setting->size);
    return FB_OK;
}

static fb_status parse_integer(const fb_data_setting *setting, const char *value, void *field,
                               fb_error *error)
{
    uint64_t number;
    if (!fb_parse_unsigned(value, &number) || (double)number < setting->least ||
        (double)number > setting->most)
        return FB_FAIL(error, FB_INVALID, "%s must be a whole number from %.0f to %.0f, not '%s'",
                       setting->name, setting->least, setting->most, value);
    memcpy(field, &number, sizeof number);
    return FB_OK;
}

static fb_status parse_real(const fb_data_setting *setting, const char *value, void *field,
                            fb_error *error)
{
    double number;
    if (!fb_parse_double(value, &number) || number < setting->least || number > setting->most)
        return FB_FAIL(error, FB_INVALID, "%s must be a number from %g to %g, not '%s'",
                       setting->name, setting->least, setting->most, value);
    memcpy(field, &number, sizeof number);
    return FB_OK;
}

/* The position of `value` among "a|b|c", or -1. "Z-score" finds "zscore". */
static int find_choice(const char *choices, const char *value)
{
    char plain[FB_DATA_WORD_SIZE];
    size_t length = 0;
    for (; *value && length < sizeof plain; value++) {
        if (*value != '-' && *value != '_')
            plain[length++] = *value;
    }
    for (int position = 0; *choices; position++) {
        const size_t choice_length = strcspn(choices, "|");
        if (choice_length == length && strncasecmp(choices, plain, length) == 0)
            return position;
        choices += choice_length + (choices[choice_length] == '|');
    }
    return -1;
}

/* The choices are listed in the order of their enum, from the value `least`. */
static fb_status parse_choice(const fb_data_setting *setting, const char *value, void *field,
                              fb_error *error)
{
    const int position = find_choice(setting->value_name, value);
    if (position < 0)
        return FB_FAIL(error, FB_INVALID, "%s must be one of %s, not '%s'", setting->name,
                       setting->value_name, value);
    const int choice = position + (int)setting->least;
    memcpy(field, &choice, sizeof choice);
    return FB_OK;
}

static fb_status parse_header(const fb_data_setting *setting, const char *value, void *field,
                              fb_error *error)
{
    bool present;
    if (fb_parse_switch(value, &present))
        value = present ? "yes" : "no";
    return parse_choice(setting, value, field, error);
}

static fb_status parse_delimiter(const fb_data_setting *setting, const char *value, void *field,
                                 fb_error *error)
{
    static const char *const names[][2] = {{"auto", ""},  {"comma", ","}, {"semicolon", ";"},
                                           {"tab", "\t"}, {"\\t", "\t"},  {"space", " "},
                                           {"pipe", "|"}};
    for (size_t i = 0; i < FB_COUNT(names); i++) {
        if (strcasecmp(value, names[i][0]) == 0)
            return parse_text(setting, names[i][1], field, error);
    }
    if (strlen(value) != 1 || strchr("0123456789+-.eE\"", *value))
        return FB_FAIL(error, FB_INVALID,
                       "delimiter must be comma, semicolon, tab, space, pipe or one character that "
                       "is no part of a number, not '%s'",
                       value);
    return parse_text(setting, value, field, error);
}

#define SETTING(name, value_name, groups, parse, least, most, help)                                \
    {                                                                                              \
        (#name), value_name, groups, parse, offsetof(fb_data_options, name),                       \
            sizeof(((fb_data_options *)0)->name), least, most, help                                \
    }
#define TEXT(name, value_name, groups, help)                                                       \
    SETTING(name, value_name, groups, parse_text, 0, 0, help)
#define CHOICE(name, choices, groups, help) SETTING(name, choices, groups, parse_choice, 0, 0, help)
#define INTEGER(name, groups, least, most, help)                                                   \
    SETTING(name, "N", groups, parse_integer, least, most, help)
#define REAL(name, groups, least, most, help)                                                      \
    SETTING(name, "X", groups, parse_real, least, most, help)

const fb_data_setting fb_data_settings[] = {
    TEXT(path, "FILE", FB_DATA_SOURCE, "the data file"),
    TEXT(catalogue, "NAME", FB_DATA_SOURCE, "a data set of the catalogue"),
    SETTING(generate, "blobs|uniform|lattice|identical|mixture", FB_DATA_SOURCE, parse_choice,
            FB_GENERATE_BLOBS, 0, "make synthetic rows of this kind"),
    TEXT(test, "FILE", FB_DATA_SOURCE, "a fixed test file, in place of splits"),
    TEXT(test_labels, "FILE", FB_DATA_SOURCE, "the labels of the test file, if they are apart"),

    TEXT(format, "FORMAT", FB_DATA_READ, "the file's format (default: recognised by content)"),
    TEXT(label, "COLUMN", FB_DATA_READ,
         "the label's column: a name, a position from 1, first, last or none (default: last)"),
    TEXT(labels, "FILE", FB_DATA_READ, "a file with one label for each row"),
    TEXT(drop, "COLUMNS", FB_DATA_READ, "columns to leave out: names, positions or ranges (2-5)"),
    TEXT(categorical, "COLUMNS", FB_DATA_READ,
         "columns to one-hot encode although they hold numbers, or all"),
    TEXT(drop_classes, "LABELS", FB_DATA_READ, "leave out the rows with these labels"),
    CHOICE(missing, "refuse|drop|impute", FB_DATA_READ,
           "missing values: refuse the file (default), drop their rows, or fill them in"),
    CHOICE(unseen, "refuse|zero", FB_DATA_READ,
           "a query's category that training lacked: refuse it (default), or encode it as zeros"),
    SETTING(header, "auto|yes|no", FB_DATA_READ, parse_header, 0, 0,
            "whether the first row names the columns"),
    INTEGER(skip_lines, FB_DATA_READ, 0, 1e9, "lines to pass over at the top of a text file"),
    SETTING(delimiter, "CHARACTER", FB_DATA_READ, parse_delimiter, 0, 0,
            "comma, semicolon, tab, space, pipe or one character (default: recognised)"),
    CHOICE(decimal, "auto|point|comma", FB_DATA_READ, "the decimal mark"),
    CHOICE(index_base, "auto|0|1", FB_DATA_READ,
           "the first index of a LIBSVM file (auto: 0 if it occurs, else 1)"),
    TEXT(variable, "NAME", FB_DATA_READ, "the array to read from a MATLAB or HDF5 file"),
    INTEGER(memory_limit, FB_DATA_READ, 1, 1e9,
            "the most MiB that the rows may take (default: the memory at hand)"),
    REAL(divide, FB_DATA_READ, 1e-30, 1e30, "divide every value by this"),
    INTEGER(features, FB_DATA_READ | FB_DATA_GENERATE, 1, FB_MOST_FEATURES,
            "the width of generated rows, or of a LIBSVM file (default: its highest index)"),

    INTEGER(stride, FB_DATA_SAMPLE, 1, FB_MOST_ROWS, "keep rows 0, N, 2N, ..."),
    INTEGER(rows, FB_DATA_SAMPLE, 1, FB_MOST_ROWS,
            "the rows to generate, or to keep as a seeded, stratified sample"),
    REAL(noise, FB_DATA_SAMPLE, 0, 1e30, "add Gaussian noise of this standard deviation"),
    INTEGER(seed, FB_DATA_SAMPLE, 0, 0x1p64,
            "the seed of the generator, the sample and the noise (default: 1)"),

    INTEGER(classes, FB_DATA_GENERATE, 1, 1 << 20,
            "classes to generate (default: 2; for the mixture, 1000)"),
    REAL(separation, FB_DATA_GENERATE, 0, 1e9,
         "the standard deviation of the centres of blobs (default: 3) or a mixture (1.5)"),
    REAL(offset, FB_DATA_GENERATE, -1e15, 1e15, "add this to every generated value"),

    CHOICE(scale, "none|zscore|minmax", FB_DATA_SCALE,
           "scale each feature, as fitted on the training rows"),
};
const size_t fb_data_setting_count = FB_COUNT(fb_data_settings);

_Static_assert(FB_COUNT(fb_data_settings) <= 64, "fb_data_options.given has a bit for each");
_Static_assert(sizeof(fb_missing) == sizeof(int), "parse_choice stores an int");

fb_data_options fb_data_options_default(void)
{
    return (fb_data_options){.divide = 1, .stride = 1, .seed = 1, .separation = -1};
}

const fb_data_setting *fb_data_setting_find(const char *name)
{
    for (size_t i = 0; i < fb_data_setting_count; i++) {
        if (strcmp(fb_data_settings[i].name, name) == 0)
            return &fb_data_settings[i];
    }
    return NULL;
}

fb_status fb_data_set(fb_data_options *options, const char *name, const char *value,
                      fb_error *error)
{
    const fb_data_setting *setting = fb_data_setting_find(name);
    if (!setting) {
        fb_speller speller = {.typed = name};
        for (size_t i = 0; i < fb_data_setting_count; i++)
            fb_speller_offer(&speller, fb_data_settings[i].name);
        return FB_FAIL(error, FB_INVALID, "unknown data set key '%s'; did you mean '%s'?", name,
                       speller.nearest);
    }
    if (!*value)
        return FB_FAIL(error, FB_INVALID, "%s has no value; give it one or remove it", name);
    FB_TRY(setting->parse(setting, value, (char *)options + setting->offset, error));
    options->given |= (uint64_t)1 << (setting - fb_data_settings);
    return FB_OK;
}

bool fb_data_given(const fb_data_options *options, const char *name)
{
    const fb_data_setting *setting = fb_data_setting_find(name);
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
