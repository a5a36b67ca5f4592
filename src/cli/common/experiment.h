/* What the commands on configs and result folders share. */
#ifndef FB_CLI_COMMON_EXPERIMENT_H
#define FB_CLI_COMMON_EXPERIMENT_H

#include "cli/command.h"
#include "harness/plan/plan.h"
#include "report/report.h"

#define FB_SET_OPTION                                                                              \
    {                                                                                              \
        "set", "change a key of the config; an empty value removes it",                            \
            FB_TEXT("SECTION.KEY=VALUE"), .flags = FB_OPTION_REPEATS                               \
    }

#define FB_NO_FIGURES_OPTION                                                                       \
    {                                                                                              \
        "no-figures", "write the tables, and leave the figures to `forestbench report`", FB_SWITCH \
    }

extern const fb_option_group fb_look_options;
fb_look_choice fb_call_look(const fb_call *call);

/* Makes the plan of the first operand and the --set options, and calls `use` on it. */
typedef fb_status fb_plan_user(const fb_call *call, const fb_plan *plan, fb_error *error);
fb_status fb_with_plan(const fb_call *call, fb_shard shard, fb_plan_user *use, fb_error *error);

/* Prints the summary on standard output and the notes on standard error, and frees both. */
void fb_cli_print_report(fb_report_text *text);

/* Writes a folder's report, and prints its summary. */
fb_status fb_finish_folder(const fb_call *call, const char *folder, fb_error *error);

/* Prints how many cells have each status. Fails if any timed out, failed or is wrong. */
fb_status fb_conclude(const size_t *counts, const char *folder, fb_error *error);

#endif
