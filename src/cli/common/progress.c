#include "cli/common/progress.h"

#include "cli/command.h"
#include "report/render/wording.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

void fb_describe_cell(const fb_plan *plan, const fb_planned_cell *cell, fb_text *text)
{
    const char *params = plan->variants.items[cell->variant].params;
    char place[FB_PLACE_SIZE];
    fb_plan_place(plan, cell, place);
    fb_text_printf(text, "%s  %s%s%s  %s", plan->inputs[cell->input].name,
                   plan->labels[cell->variant], *params ? " " : "", params, place);
}

static void add_time_left(fb_text *text, double seconds)
{
    if (isnan(seconds))
        fb_text_add(text, "starting");
    else if (seconds < 100)
        fb_text_printf(text, "%.0f s left", ceil(seconds));
    else if (seconds < 6000)
        fb_text_printf(text, "%.0f min left", seconds / 60);
    else
        fb_text_printf(text, "%.1f h left", seconds / 3600);
}

void fb_display_clear(fb_display *display)
{
    if (display->line_open)
        fputs("\r\033[K", stderr);
    display->line_open = false;
}

static void show_note(void *context, const char *message)
{
    fb_display_clear(context);
    fb_cli_note("%s", message);
}

/* A line that wrapped could not be taken back. */
static int fitting_length(const fb_text *line)
{
    struct winsize window = {0};
    const size_t width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    return (int)fb_words_fitting(fb_text_string(line), width - 1);
}

static void show_start(void *context, const fb_progress *progress)
{
    fb_display *display = context;
    if (!display->terminal)
        return;
    fb_text line = {0};
    fb_text_printf(&line, "[%zu/%zu] ", progress->done + 1, progress->total);
    add_time_left(&line, progress->seconds_left);
    fb_text_add(&line, "  ");
    fb_describe_cell(display->plan, progress->cell, &line);
    fprintf(stderr, "\r%.*s\033[K", fitting_length(&line), fb_text_string(&line));
    display->line_open = true;
    fb_text_free(&line);
}

/* A terminal keeps only what went amiss, and a method's skipping only once. */
static bool deserves_line(fb_display *display, const fb_progress *progress)
{
    if (!display->terminal || progress->verdict != FB_CELL_SKIPPED)
        return !display->terminal || progress->verdict != FB_CELL_OK;
    const bool shown = display->skip_shown[progress->cell->variant];
    display->skip_shown[progress->cell->variant] = true;
    return !shown;
}

static void show_end(void *context, const fb_progress *progress)
{
    fb_display *display = context;
    if (!deserves_line(display, progress))
        return;
    fb_display_clear(display);
    fb_text line = {0};
    fb_text_printf(&line, "[%zu/%zu] ", progress->done, progress->total);
    fb_describe_cell(display->plan, progress->cell, &line);
    fb_text_printf(&line, "  %s", fb_cell_status_names[progress->verdict]);
    if (progress->verdict == FB_CELL_OK) {
        fb_text_printf(&line, " in %.3f s, ", progress->seconds);
        add_time_left(&line, progress->seconds_left);
    } else {
        fb_text_printf(&line, ": %s", progress->reason);
    }
    fprintf(stderr, "%s\n", fb_text_string(&line));
    fb_text_free(&line);
}

fb_observer fb_display_open(fb_display *display, const fb_plan *plan)
{
    const char *kind = getenv("TERM");
    *display = (fb_display){
        .plan = plan, .terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0)};
    return (fb_observer){display, show_note, show_start, show_end};
}
