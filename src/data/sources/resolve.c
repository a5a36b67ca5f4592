/* Checks a data set's settings and finds its files, before any work starts. */
#include "data/locate.h"
#include "data/sources/catalogue.h"
#include "data/sources/load.h"
#include "data/sources/recognise.h"

#include <string.h>
#include <sys/stat.h>

static fb_status refuse_absent(const char *name, const char *directory, fb_error *error)
{
    struct stat info;
    if (stat(name, &info) == 0 && S_ISDIR(info.st_mode))
        return FB_FAIL(error, FB_INVALID, "%s is a folder; name the data file in it", name);
    if (*name == '/')
        return FB_FAIL(error, FB_INVALID, "cannot find %s: no such file", name);
    return FB_FAIL(error, FB_INVALID,
                   "cannot find %s: no such file in %s, FORESTBENCH_DATA or the cache", name,
                   directory && *directory ? directory : "the current folder");
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

static fb_status locate_in_place(char *path, const char *directory, fb_error *error)
{
    char found[FB_DATA_PATH_SIZE];
    if (!*path)
        return FB_OK;
    if (!fb_locate(is_standard_input(path) ? "/dev/stdin" : path, directory, found))
        return refuse_absent(path, directory, error);
    memcpy(path, found, sizeof found);
    return FB_OK;
}

/* Refuses the settings that mean nothing for this source, as ignoring them would mislead. */
static fb_status check_settings(const fb_data_options *options, fb_error *error)
{
    if ((*options->path != 0) + (*options->catalogue != 0) + (options->generate != 0) > 1)
        return FB_FAIL(error, FB_INVALID, "set only one of path, catalogue and generate");
    for (const fb_option *setting = fb_data_settings; setting->name; setting++) {
        const bool for_any =
            strcmp(setting->name, "divide") == 0 || strcmp(setting->name, "memory_limit") == 0;
        if (for_any || !fb_data_given(options, setting->name))
            continue;
        if (options->generate && setting->groups == FB_DATA_READ)
            return FB_FAIL(error, FB_INVALID, "%s is for files, not generated rows; remove it",
                           setting->name);
        if (!options->generate && setting->groups == FB_DATA_GENERATE)
            return FB_FAIL(error, FB_INVALID,
                           "%s is for generated rows; set generate, or remove it", setting->name);
    }
    if (is_standard_input(options->path) + is_standard_input(options->labels) +
            is_standard_input(options->test) + is_standard_input(options->test_labels) >
        1)
        return FB_FAIL(error, FB_INVALID,
                       "only one file can come from standard input; save the others");
    if (*options->test_labels && !*options->test)
        return FB_FAIL(error, FB_INVALID, "test_labels needs a test file; set test");
    return fb_format_check_name(options->format, error);
}

static fb_status resolve_name(const fb_ini *catalogue, fb_data_options *options, const char *name,
                              const char *directory, fb_error *error)
{
    const fb_ini_section *set;
    if (*options->path) {
        set = fb_catalogue_find(catalogue, options->path);
        if (!set)
            return refuse_absent(options->path, directory, error);
        options->given &=
            ~((uint64_t)1 << (fb_option_find(fb_data_settings, "path") - fb_data_settings));
    } else if (*options->catalogue) {
        FB_TRY(fb_catalogue_require(catalogue, options->catalogue, &set, error));
    } else if (fb_catalogue_require(catalogue, name ? name : "", &set, error) != FB_OK) {
        fb_error_prefix(error, "set path or generate");
        return FB_INVALID;
    }
    return fb_catalogue_apply(catalogue, set, directory, options, error);
}

fb_status fb_data_resolve(fb_data_options *options, const char *name, const char *directory,
                          fb_error *error)
{
    if (options->resolved)
        return FB_OK;
    FB_TRY(check_settings(options, error));
    FB_TRY(locate_in_place(options->labels, directory, error));
    FB_TRY(locate_in_place(options->test, directory, error));
    FB_TRY(locate_in_place(options->test_labels, directory, error));
    fb_status status = FB_OK;
    if (!options->generate &&
        (!*options->path || locate_in_place(options->path, directory, error) != FB_OK)) {
        fb_ini catalogue;
        FB_TRY(fb_catalogue_open(&catalogue, error));
        status = resolve_name(&catalogue, options, name, directory, error);
        fb_ini_free(&catalogue);
    }
    options->resolved = status == FB_OK;
    return status;
}
