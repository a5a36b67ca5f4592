/* Translates a chart into the input of plots/figure.gp. */
#include "report/render/chart.h"
#include "report/render/escape.h"
#include "report/render/ticks.h"

#include <stdlib.h>
#include <string.h>

/* Characters that figure.gp has room for in a line. */
enum { NOTE_WIDTH = 128, TITLE_WIDTH = 76 };

static int by_series_then_x(const void *left, const void *right)
{
    const fb_mark *a = left, *b = right;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    return (a->y < b->y) - (a->y > b->y);
}

static void set_text(fb_text *script, const char *array, size_t index, const char *text)
{
    fb_text_printf(script, "%s[%zu] = ", array, index + 1);
    fb_escape_gnuplot(script, text);
    fb_text_add(script, "\n");
}

/* gnuplot has no empty arrays, so each comes with its length. */
static void set_list(fb_text *script, const char *array, const fb_strings *list)
{
    fb_text_printf(script, "\n%s_count = %zu\narray %s[%zu]\n", array, list->count, array,
                   fb_max_size(list->count, 1));
    for (size_t i = 0; i < list->count; i++)
        set_text(script, array, i, list->items[i]);
}

static void write_series(const fb_chart *chart, fb_text *script)
{
    fb_text_printf(script,
                   "\nseries_count = %zu\narray series[series_count]\n"
                   "array style[series_count]\n",
                   chart->series_count);
    for (size_t i = 0; i < chart->series_count; i++) {
        set_text(script, "series", i, chart->series[i].label);
        fb_text_printf(script, "style[%zu] = %zu\n", i + 1, chart->series[i].style);
    }
}

static void write_axis(fb_arena *arena, fb_text *script, char letter, size_t panel,
                       const fb_chart_axis *axis, fb_ruler ruler)
{
    set_text(script, fb_words(arena, "%c_label", letter), panel, axis->label);
    fb_text_printf(script, "%c_log[%zu] = %d\n", letter, panel + 1, ruler.log);
    fb_text_printf(script, "%c_from[%zu] = %.9e\n", letter, panel + 1, ruler.from);
    fb_text_printf(script, "%c_to[%zu] = %.9e\n", letter, panel + 1, ruler.to);
    set_text(script, fb_words(arena, "%c_ticks", letter), panel, ruler.ticks);
}

/* One block of data for each series, after the `blocks` that are there. Returns the series. */
static const char *write_points(const fb_chart *chart, size_t index, size_t *blocks, fb_text *data)
{
    const fb_chart_panel *panel = &chart->panels[index];
    fb_strings drawn = {0};
    for (size_t i = 0; i < panel->point_count; i++) {
        const fb_mark *point = &panel->points[i];
        if (i == 0 || point->series != point[-1].series) {
            fb_text_printf(data, "%s# panel %zu: ", *blocks ? "\n\n" : "", index + 1);
            fb_escape_terminal(data, chart->series[point->series].label);
            fb_text_add(data, "\n");
            fb_strings_add(chart->arena, &drawn, fb_words(chart->arena, "%zu", point->series + 1));
            ++*blocks;
        }
        fb_text_printf(data, "%.9g %.9g %.9g %.9g\n", point->x, point->y, point->low, point->high);
    }
    return fb_strings_join(chart->arena, &drawn, " ");
}

static void write_panels(fb_chart *chart, fb_text *script, fb_text *data)
{
    static const char *const arrays[] = {"caption", "is_ratio", "first_block", "drawn",   "x_label",
                                         "x_log",   "x_from",   "x_to",        "x_ticks", "y_label",
                                         "y_log",   "y_from",   "y_to",        "y_ticks"};
    fb_text_printf(script, "\npanel_count = %zu\n", chart->panel_count);
    for (size_t i = 0; i < FB_COUNT(arrays); i++)
        fb_text_printf(script, "array %s[panel_count]\n", arrays[i]);
    size_t blocks = 0, tick_width = 0;
    for (size_t i = 0; i < chart->panel_count; i++) {
        fb_chart_panel *panel = &chart->panels[i];
        qsort(panel->points, panel->point_count, sizeof *panel->points, by_series_then_x);
        fb_text_add(script, "\n");
        set_text(script, "caption", i, panel->title);
        fb_text_printf(script, "is_ratio[%zu] = %d\n", i + 1, panel->ratio);
        fb_text_printf(script, "first_block[%zu] = %zu\n", i + 1, blocks);
        set_text(script, "drawn", i, write_points(chart, i, &blocks, data));
        write_axis(chart->arena, script, 'x', i, &panel->x, fb_ruler_x(chart->arena, panel));
        const fb_ruler y = fb_ruler_y(chart->arena, panel);
        write_axis(chart->arena, script, 'y', i, &panel->y, y);
        tick_width = fb_max_size(tick_width, y.width);
    }
    fb_text_printf(script, "\nlongest_y_tick = %zu\n", tick_width);
}

void fb_chart_write(fb_chart *chart, fb_text *script, fb_text *data)
{
    fb_text_printf(script,
                   "# To draw this again, run `gnuplot %s.gp` in this folder.\n"
                   "set encoding utf8\nname = '%s'\n",
                   chart->name, chart->name);
    fb_text_add(data, "# x, y, and the low and high ends of the error bar\n");
    fb_strings heading = {0}, notes = {0};
    fb_strings_wrap(chart->arena, &heading, chart->title, TITLE_WIDTH);
    for (size_t i = 0; i < chart->notes.count; i++)
        fb_strings_wrap(chart->arena, &notes, chart->notes.items[i], NOTE_WIDTH);
    set_list(script, "heading", &heading);
    set_list(script, "note", &notes);
    set_list(script, "x_name", &chart->panels[0].x.names);
    write_series(chart, script);
    write_panels(chart, script, data);
    fb_text_add(script, "\nload 'figure.gp'\n");
}
