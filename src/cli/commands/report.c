/* forestbench report DIR */
#include "cli/common/experiment.h"

static fb_status run_report(const fb_call *call, fb_error *error)
{
    const fb_report_options options = {.baseline = fb_call_value(call, "baseline"),
                                       .measure = fb_call_value(call, "measure"),
                                       .look = fb_call_look(call),
                                       .no_figures = fb_call_switch(call, "no-figures")};
    fb_report_text text = {0};
    const fb_status status = fb_report_write(call->operands[0], &options, &text, error);
    fb_cli_print_report(&text);
    return status;
}

static const fb_option options[] = {
    {"baseline", "the method that speed-ups and tests are against (default: the config's choice)",
     FB_TEXT("METHOD")},
    {"measure",
     "the score that the figures show: accuracy, balanced_accuracy, opf_accuracy, kappa or "
     "macro_f1 (default: the config's choice)",
     FB_TEXT("NAME")},
    {"no-figures", "do not start gnuplot", FB_SWITCH},
    {0},
};

const fb_command fb_command_report = {
    .name = "report",
    .operands = "DIR",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "make the tables, figures and report.html of a result folder",
    .description = "Reads DIR/runs.csv, and writes DIR/summary.csv, DIR/tables/ (CSV, Markdown and "
                   "LaTeX), DIR/plots/ (SVG, PNG and PDF) and DIR/report.html. It runs no method "
                   "and needs no data.\n"
                   "`run` does the same when it ends. Use this to change the baseline, to look at "
                   "an unfinished run, or to draw the figures on a machine that has gnuplot.",
    .examples =
        "forestbench report results/local/quickstart\n"
        "forestbench report results/local/quickstart --baseline opf-mst\n"
        "forestbench report results/local/quickstart --measure kappa --figure-width one-column",
    .options = options,
    .groups = {&fb_look_options},
    .run = run_report,
};
