/* forestbench data fetch and data list: the catalogue. */
#include "cli/command.h"
#include "data/sources/fetch.h"
#include "data/sources/load.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Loading checks the shape, which is all that can be checked of a file with no known checksum. */
static fb_status report_set(const fb_ini_section *set, fb_error *error)
{
    fb_data_options options = fb_data_options_default();
    fb_dataset dataset;
    FB_TRY(fb_data_resolve(&options, set->label, NULL, error));
    FB_TRY(fb_data_load(&options, &dataset, error));
    const char *licence = fb_ini_value(set, "licence");
    fb_cli_note("%s is ready: %zu rows, %zu features, %zu classes", set->label, dataset.rows,
                dataset.features, dataset.classes);
    fb_cli_note("credit: %s; licence: %s", fb_ini_value(set, "credit"),
                *licence ? licence : "none found");
    printf("%s\n", options.path);
    fb_dataset_free(&dataset);
    return FB_OK;
}

static fb_status fetch_sets(const fb_call *call, const fb_ini *catalogue, fb_error *error)
{
    const fb_fetch_options options = {.again = fb_call_switch(call, "again"),
                                      .transfer = {isatty(STDERR_FILENO), fb_cli_note}};
    const fb_ini_section *set;
    for (size_t i = 0; i < call->operand_count; i++)
        FB_TRY(fb_catalogue_require(catalogue, call->operands[i], &set, error));
    for (size_t i = 0; i < call->operand_count; i++) {
        set = fb_catalogue_find(catalogue, call->operands[i]);
        FB_TRY(fb_fetch(catalogue, set, &options, error));
        FB_TRY(report_set(set, error));
    }
    return FB_OK;
}

static fb_status run_fetch(const fb_call *call, fb_error *error)
{
    fb_ini catalogue;
    FB_TRY(fb_catalogue_open(&catalogue, error));
    const fb_status status = fetch_sets(call, &catalogue, error);
    fb_ini_free(&catalogue);
    return status;
}

const fb_command fb_command_data_fetch = {
    .name = "data fetch",
    .operands = "NAME...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "download data sets of the catalogue into the cache",
    .description = "Tries each mirror in turn, resumes an interrupted download, verifies the "
                   "checksums and the shape, and prints the path. A config can then say just "
                   "[dataset.NAME]. Files that are already in FORESTBENCH_DATA are verified and "
                   "used. The cache is FORESTBENCH_CACHE, or else ~/.cache/forestbench.",
    .examples = "forestbench data fetch letter mnist",
    .options =
        (const fb_option[]){{"again", "download even if the files are here", FB_SWITCH}, {0}},
    .run = run_fetch,
};

static const char *state_of(const fb_ini *catalogue, const fb_ini_section *set)
{
    for (const char *const *key = fb_catalogue_file_keys; *key; key++) {
        const char *name = fb_ini_value(set, *key);
        char found[FB_DATA_PATH_SIZE];
        if (*name && !fb_catalogue_locate(set, name, NULL, found))
            return fb_catalogue_file(catalogue, set, name) ? "fetch" : "manual";
    }
    return "here";
}

static fb_status run_list(const fb_call *call, fb_error *error)
{
    static const char row[] = "%-18s %-7s %-14s %s\n";
    fb_ini catalogue;
    FB_TRY(fb_catalogue_open(&catalogue, error));
    printf(row, "name", "state", "shape", "title");
    for (size_t i = 0; i < catalogue.section_count; i++) {
        const fb_ini_section *set = &catalogue.sections[i];
        if (strcmp(set->kind, "dataset") != 0)
            continue;
        printf(row, set->label, state_of(&catalogue, set), fb_ini_value(set, "shape"),
               fb_ini_value(set, "title"));
        if (fb_call_switch(call, "credit"))
            printf(row, "", "", "", fb_ini_value(set, "credit"));
    }
    fb_ini_free(&catalogue);
    return FB_OK;
}

const fb_command fb_command_data_list = {
    .name = "data list",
    .summary = "list the data sets of the catalogue",
    .description = "The state is 'here', 'fetch' for a set that 'data fetch' can download, or "
                   "'manual' for one that you must put in FORESTBENCH_DATA yourself.",
    .options = (const fb_option[]){{"credit", "show who made each set", FB_SWITCH}, {0}},
    .run = run_list,
};
