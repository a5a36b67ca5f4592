#include "cli/common/experiment.h"

#include "harness/plan/keys.h"
#include "harness/run/rows.h"
#include "harness/store/store.h"

#include <stdio.h>
#include <string.h>

const fb_option_group fb_look_options = {"Figures (by default as in the config)", fb_common_keys,
                                         FB_KEYS_OF_LOOK};

fb_look_choice fb_call_look(const fb_call *call)
{
    return (fb_look_choice){fb_call_value(call, "figure_width"),
                            fb_call_value(call, "figure_style"), fb_call_value(call, "font_size")};
}

fb_status fb_with_plan(const fb_call *call, fb_shard shard, fb_plan_user *use, fb_error *error)
{
    fb_config config;
    FB_TRY(fb_config_read(&config, call->operands[0], error));
    fb_status status = FB_OK;
    const char *assignment;
    for (size_t i = 0; status == FB_OK && (assignment = fb_call_next(call, "set", &i));)
        status = fb_config_set(&config, assignment, error);
    fb_plan plan = {0};
    if (status == FB_OK)
        status = fb_plan_make(&plan, &config, shard, error);
    if (status == FB_OK)
        status = use(call, &plan, error);
    fb_plan_free(&plan);
    fb_config_free(&config);
    return status;
}

void fb_cli_print_report(fb_report_text *text)
{
    fputs(fb_text_string(&text->summary), stdout);
    fflush(stdout);
    for (const char *line = fb_text_string(&text->notes); *line;) {
        const size_t length = strcspn(line, "\n");
        fb_cli_note("%.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
    fb_report_text_free(text);
}

fb_status fb_finish_folder(const fb_call *call, const char *folder, fb_error *error)
{
    const fb_report_options options = {.no_figures = fb_call_switch(call, "no-figures")};
    fb_report_text text = {0};
    const fb_status status = fb_report_write(folder, &options, &text, error);
    fb_cli_print_report(&text);
    return status;
}

fb_status fb_conclude(const size_t *counts, const char *folder, fb_error *error)
{
    char tally[200] = "";
    for (size_t i = 0; i < FB_CELL_STATUS_COUNT; i++) {
        if (counts[i] > 0 || i == FB_CELL_OK)
            fb_add_word(tally, sizeof tally, "%zu %s,", counts[i], fb_cell_status_names[i]);
    }
    if (counts[FB_CELL_TIMEOUT] + counts[FB_CELL_FAILED] + counts[FB_CELL_WRONG] > 0)
        return FB_FAIL(error, FB_FAILED, "cells: %s with the reasons in %s/" FB_RUNS_FILE, tally,
                       folder);
    fb_cli_note("cells: %s in %s/" FB_RUNS_FILE, tally, folder);
    return FB_OK;
}
