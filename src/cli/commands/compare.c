/* forestbench compare DIR DIR... */
#include "report/compare/compare.h"
#include "cli/common/experiment.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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
    const char *baseline = fb_call_value(call, "baseline");
    const bool times = fb_call_value(call, "fail-slower"),
               scores = fb_call_value(call, "fail-accuracy");
    char baseline_folder[PATH_MAX];
    fb_compare_options options = {.folders = call->operands,
                                  .folder_count = call->operand_count,
                                  .out = fb_call_value(call, "out"),
                                  .baseline_folder = baseline ? baseline_folder : NULL,
                                  .margin = times ? fb_call_number(call, "fail-slower") / 100 : NAN,
                                  .points = scores ? fb_call_number(call, "fail-accuracy") : NAN,
                                  .fail_inconclusive = fb_call_switch(call, "fail-inconclusive"),
                                  .look = fb_call_look(call),
                                  .no_figures = fb_call_switch(call, "no-figures")};
    if (baseline)
        FB_TRY(parse_baseline(baseline, baseline_folder, &options.baseline_method, error));
    if (call->operand_count < 2 && (!baseline || times || scores))
        return FB_FAIL(error, FB_INVALID,
                       "compare needs two result folders: the reference, then the new one");
    if (options.fail_inconclusive && !times && !scores)
        return FB_FAIL(error, FB_INVALID,
                       "--fail-inconclusive needs a margin; add --fail-slower PERCENT");

    fb_report_text text = {0};
    size_t failures;
    const fb_status status = fb_compare(&options, &text, &failures, error);
    fb_cli_print_report(&text);
    if (status == FB_OK && failures)
        return FB_FAIL(error, FB_FAILED, "the comparison failed");
    return status;
}

static const fb_option options[] = {
    {"out", "where the tables, figures and report.html go", FB_PATH("DIR"),
     .preset = "results/local/compare"},
    {"baseline", "take every reference time from this method in this folder",
     FB_TEXT("DIR:METHOD")},
    {"fail-slower",
     "exit with 1 if a method is slower on a data set by more than both this and the "
     "noise, an exact result changed, an ok cell is no longer ok, or nothing matched",
     FB_PERCENT(0, DBL_MAX)},
    {"fail-accuracy",
     "exit with 1 if an accuracy or a recall fell by more than this many percentage points",
     FB_REAL(0, 100), .value = "POINTS"},
    {"fail-inconclusive",
     "exit with 1 if the times are too noisy to show a slow-down of the margin", FB_SWITCH},
    {"no-figures", "do not start gnuplot", FB_SWITCH},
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
    .groups = {&fb_look_options},
    .run = run_compare,
};
