/* forestbench compare DIR DIR... */
#include "report/compare/compare.h"
#include "cli/command.h"
#include "cli/commands/report.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char DEFAULT_OUT[] = "results/local/compare";

static fb_status parse_margin(const char *percent, double *margin, fb_error *error)
{
    char *end;
    *margin = strtod(percent, &end) / 100;
    if (end == percent || (*end && strcmp(end, "%") != 0) || !isfinite(*margin) || *margin < 0)
        return FB_FAIL(error, FB_INVALID,
                       "--fail-slower takes a percentage of 0 or more, such as 10, not '%s'",
                       percent);
    return FB_OK;
}

/* Both halves may hold colons, so the folder is the longest start that exists. */
static fb_status parse_baseline(const char *text, char folder[PATH_MAX], const char **method,
                                fb_error *error)
{
    for (size_t colon = strlen(text); colon-- > 1;) {
        if (text[colon] != ':')
            continue;
        snprintf(folder, PATH_MAX, "%.*s", (int)colon, text);
        *method = text + colon + 1;
        if (access(folder, F_OK) == 0)
            break;
    }
    if (!*method || !**method)
        return FB_FAIL(error, FB_INVALID,
                       "--baseline takes DIR:METHOD, such as results/cpu:opf-traditional, not '%s'",
                       text);
    return FB_OK;
}

static fb_status run_compare(const fb_call *call, fb_error *error)
{
    const char *out = fb_call_value(call, "out"), *baseline = fb_call_value(call, "baseline");
    const char *percent = fb_call_value(call, "fail-slower");
    char baseline_folder[PATH_MAX];
    fb_compare_options options = {.folders = call->operands,
                                  .folder_count = call->operand_count,
                                  .out = out ? out : DEFAULT_OUT,
                                  .baseline_folder = baseline ? baseline_folder : NULL,
                                  .gate = percent != NULL,
                                  .no_figures = fb_call_switch(call, "no-figures")};
    if (percent)
        FB_TRY(parse_margin(percent, &options.margin, error));
    if (baseline)
        FB_TRY(parse_baseline(baseline, baseline_folder, &options.baseline_method, error));
    if (call->operand_count < 2 && (!baseline || percent))
        return FB_FAIL(error, FB_INVALID,
                       "compare needs two result folders: the reference, then the new one");

    fb_report_text text = {0};
    size_t failures;
    const fb_status status = fb_compare(&options, &text, &failures, error);
    fb_cli_print_report(&text);
    if (status == FB_OK && failures)
        return FB_FAIL(error, FB_FAILED, "the comparison failed");
    return status;
}

static const fb_option options[] = {
    {.name = "out",
     .value = "DIR",
     .help = "where the tables, figures and report.html go",
     .preset = DEFAULT_OUT},
    {.name = "baseline",
     .value = "DIR:METHOD",
     .help = "take every reference time from this method in this folder"},
    {.name = "fail-slower",
     .value = "PERCENT",
     .help = "exit with 1 if a method is slower on a data set by more than both this and the "
             "noise, an exact result changed, an ok cell is no longer ok, or nothing matched"},
    {.name = "no-figures", .help = "do not start gnuplot"},
    {0},
};

const fb_command fb_command_compare = {
    .name = "compare",
    .operands = "DIR DIR...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "give the speed-ups between result folders, or fail on a slow-down",
    .description = "Sets each later folder against the first. Cells are matched by what they "
                   "computed (data, split, method and parameters), not by their names, and those "
                   "without a match are listed with the reason.",
    .examples = "forestbench compare results/a100 results/h100 --out results/cards\n"
                "forestbench compare results/a100 results/h100 --baseline "
                "results/cpu:opf-traditional\n"
                "forestbench compare results/main results/branch --fail-slower 10",
    .options = options,
    .run = run_compare,
};
