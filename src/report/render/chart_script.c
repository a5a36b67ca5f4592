/* Translates a chart into the input of plots/figure.gp. */
#include "report/render/chart.h"
#include "report/render/escape.h"
#include "report/render/ticks.h"

#include <math.h>
#include <stdlib.h>

/* A chart on its way into NAME.gp and NAME.dat. */
typedef struct {
    fb_chart *chart;
    const fb_look *look;
    size_t columns; /* of panels */
    size_t blocks;  /* of data, so far */
    bool *joined;   /* for each series, whether a line joins any of its points */
    fb_text script, data;
} writing;

static int by_series_then_x(const void *left, const void *right)
{
    const fb_mark *a = left, *b = right;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    return (a->y < b->y) - (a->y > b->y);
}

/* A label that is wider than the figure takes several lines. Returns their number. */
static size_t write_label(writing *work, size_t series)
{
    const double room = work->look->width / fb_look_character(work->look) - 9;
    const char *label = work->chart->series[series].label;
    fb_strings lines = {0};
    if ((double)fb_words_width(label) > room)
        fb_strings_wrap(work->chart->arena, &lines, label, (size_t)fmax(room, 1));
    if (lines.count == 0)
        fb_strings_add(work->chart->arena, &lines, label);
    size_t longest = 0;
    fb_text_printf(&work->script, "series[%zu] = ", series + 1);
    for (size_t i = 0; i < lines.count; i++) {
        fb_text_add(&work->script, i ? " . \"\\n\" . " : "");
        fb_escape_gnuplot(&work->script, lines.items[i]);
        longest = fb_max_size(longest, fb_words_width(lines.items[i]));
    }
    fb_text_printf(&work->script, "\nlabel_length[%zu] = %zu\n", series + 1, longest);
    return lines.count;
}

static void write_series(writing *work)
{
    static const char *const arrays[] = {"series", "label_length", "style", "joined"};
    const fb_chart *chart = work->chart;
    fb_text_printf(&work->script, "\nseries_count = %zu\n", chart->series_count);
    for (size_t i = 0; i < FB_COUNT(arrays); i++)
        fb_text_printf(&work->script, "array %s[series_count]\n", arrays[i]);
    size_t lines = 1;
    for (size_t i = 0; i < chart->series_count; i++) {
        lines = fb_max_size(lines, write_label(work, i));
        fb_text_printf(&work->script, "style[%zu] = %zu\njoined[%zu] = %d\n", i + 1,
                       chart->series[i].style, i + 1, work->joined[i]);
    }
    fb_text_printf(&work->script, "marker_scale = %g\n", chart->crowded ? 0.35 : 1);
    fb_text_printf(&work->script, "label_lines = %zu\nlegend_count = %s\n", lines,
                   chart->no_legend ? "0" : "series_count");
}

static void write_axis(writing *work, char letter, size_t panel, const fb_chart_axis *axis,
                       fb_ruler ruler)
{
    fb_arena *arena = work->chart->arena;
    fb_text *script = &work->script;
    fb_script_set_text(script, fb_words(arena, "%c_label", letter), panel, axis->label);
    fb_text_printf(script, "%c_log[%zu] = %d\n", letter, panel + 1, ruler.log);
    fb_text_printf(script, "%c_from[%zu] = %.9e\n", letter, panel + 1, ruler.from);
    fb_text_printf(script, "%c_to[%zu] = %.9e\n", letter, panel + 1, ruler.to);
    fb_script_set_text(script, fb_words(arena, "%c_ticks", letter), panel, ruler.ticks);
}

static bool is_joined(const fb_chart_panel *panel)
{
    return !panel->scatter && !panel->x.names.count;
}

static bool passes_a_stop(const fb_chart_axis *axis, double from, double to)
{
    for (size_t i = 0; i < axis->stop_count; i++) {
        const double stop = axis->stops[i], rounding = 1e-6 * fabs(stop);
        if (from + rounding < stop && stop < to - rounding)
            return true;
    }
    return false;
}

static void start_block(writing *work, size_t panel, const char *label)
{
    fb_text_printf(&work->data, "%s# panel %zu: ", work->blocks++ ? "\n\n" : "", panel + 1);
    fb_escape_terminal(&work->data, label);
    fb_text_add(&work->data, "\n");
}

static void write_point(writing *work, const fb_mark *point)
{
    fb_text_printf(&work->data, "%.9g %.9g %.9g %.9g %u\n", point->x, point->y, point->low,
                   point->high, point->caveats);
}

/* One block of data for each series, and then one for any guide. Returns the series. */
static const char *write_points(writing *work, size_t index)
{
    const fb_chart *chart = work->chart;
    const fb_chart_panel *panel = &chart->panels[index];
    fb_strings drawn = {0};
    for (size_t i = 0; i < panel->point_count; i++) {
        const fb_mark *point = &panel->points[i];
        if (i == 0 || point->series != point[-1].series) {
            start_block(work, index, chart->series[point->series].label);
            fb_strings_add(chart->arena, &drawn, fb_words(chart->arena, "%zu", point->series + 1));
        } else if (passes_a_stop(&panel->x, point[-1].x, point->x)) {
            fb_text_add(&work->data, "\n");
        } else {
            work->joined[point->series] |= is_joined(panel);
        }
        write_point(work, point);
    }
    if (panel->guide_count)
        start_block(work, index, "the grey line");
    for (size_t i = 0; i < panel->guide_count; i++)
        write_point(work, &panel->guide[i]);
    return fb_strings_join(chart->arena, &drawn, " ");
}

static void write_panels(writing *work)
{
    static const char *const arrays[] = {"caption",     "is_ratio", "is_joined", "has_guide",
                                         "first_block", "drawn",    "x_label",   "x_log",
                                         "x_from",      "x_to",     "x_ticks",   "y_label",
                                         "y_log",       "y_from",   "y_to",      "y_ticks"};
    fb_chart *chart = work->chart;
    fb_text *script = &work->script;
    fb_text_printf(script, "\npanel_count = %zu\ncolumns = %zu\n", chart->panel_count,
                   work->columns);
    for (size_t i = 0; i < FB_COUNT(arrays); i++)
        fb_text_printf(script, "array %s[panel_count]\n", arrays[i]);
    enum { BESIDE_THE_FRAME = 12 }; /* characters */
    const double room = work->look->width / (double)work->columns / fb_look_character(work->look) -
                        BESIDE_THE_FRAME;
    size_t tick_width = 0;
    for (size_t i = 0; i < chart->panel_count; i++) {
        fb_chart_panel *panel = &chart->panels[i];
        qsort(panel->points, panel->point_count, sizeof *panel->points, by_series_then_x);
        fb_text_add(script, "\n");
        fb_script_set_text(script, "caption", i, panel->title);
        fb_text_printf(script, "is_ratio[%zu] = %d\n", i + 1, panel->ratio);
        fb_text_printf(script, "is_joined[%zu] = %d\n", i + 1, is_joined(panel));
        fb_text_printf(script, "has_guide[%zu] = %d\n", i + 1, panel->guide_count > 0);
        fb_text_printf(script, "first_block[%zu] = %zu\n", i + 1, work->blocks);
        fb_script_set_text(script, "drawn", i, write_points(work, i));
        write_axis(work, 'x', i, &panel->x, fb_ruler_x(chart->arena, panel, room));
        const fb_ruler y = fb_ruler_y(chart->arena, panel);
        write_axis(work, 'y', i, &panel->y, y);
        tick_width = fb_max_size(tick_width, y.width);
    }
    fb_text_printf(script, "\nlongest_y_tick = %zu\n", tick_width);
}

static size_t count_columns(const fb_chart *chart, const fb_look *look)
{
    enum { NARROWEST_PAIR = 80, MOST_NAMES = 6 }; /* characters, and names under half the width */
    const bool fits = look->width / fb_look_character(look) >= NARROWEST_PAIR &&
                      chart->panels[0].x.names.count <= MOST_NAMES;
    return chart->panel_count > 1 && fits ? 2 : 1;
}

fb_picture fb_chart_picture(fb_chart *chart, const fb_look *look)
{
    fb_picture picture = {chart->name, chart->title, .notes = chart->notes};
    writing work = {chart, look, count_columns(chart, look),
                    .joined = fb_arena_zero(chart->arena, chart->series_count, sizeof(bool))};
    if (chart->panel_count == 0 || chart->arena->failed)
        return picture;
    fb_picture_start_script(chart->arena, &picture, look, &work.script);
    fb_text_add(&work.data, "# x, y, the low and high ends of the error bar, and the marks (1 for "
                            "*, 2 for ‡). A blank line breaks a curve.\n");
    fb_script_set_list(&work.script, "x_name", &chart->panels[0].x.names);
    write_panels(&work);
    write_series(&work);
    fb_text_add(&work.script, "\nload 'figure.gp'\n");
    picture.script = fb_words_keep(chart->arena, &work.script);
    picture.data = fb_words_keep(chart->arena, &work.data);
    return picture;
}
