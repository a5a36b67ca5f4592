/* The clusters of a data set with two features, as scatter plots: the first round at the largest
 * share. Methods that found the same clusters with the same settings share one figure. */
#include "report/sections/common.h"

#include <math.h>

/* The styles of plots/styles.gp have twelve colours, of which this one is grey. */
enum { COLOURS = 12, NOISE_STYLE = 10, MOST_FIGURES = 12 };

/* Black comes last. */
static size_t style_of(double cluster)
{
    if (cluster < 0)
        return NOISE_STYLE;
    const size_t style = 1 + (size_t)fmod(cluster, COLOURS - 1);
    return (style + (style >= NOISE_STYLE)) % COLOURS;
}

static void plot_points(fb_chart *chart, const fb_table *points)
{
    fb_chart_panel *panel = chart->panels;
    *panel = (fb_chart_panel){"",
                              {"First feature", .scale = FB_SCALE_LINEAR},
                              {"Second feature", .scale = FB_SCALE_LINEAR},
                              .scatter = true};
    size_t series[COLOURS];
    for (size_t style = 0; style < COLOURS; style++)
        series[style] = fb_chart_series(
            chart, style == NOISE_STYLE ? "noise" : fb_words(chart->arena, "colour %zu", style),
            style);
    for (size_t i = 0; i < points->rows; i++) {
        const double x = fb_table_number(points, i, "x"), y = fb_table_number(points, i, "y");
        const double cluster = fb_table_number(points, i, "cluster");
        if (isfinite(x) && isfinite(y) && isfinite(cluster))
            fb_chart_add_point(chart, panel, (fb_mark){series[style_of(cluster)], x, y, y, y, 0});
    }
    chart->panel_count = panel->point_count > 0;
}

static void draw_clusters(const fb_report *report, const fb_group *group, fb_chart *chart)
{
    const fb_results *results = report->results;
    fb_arena *arena = results->arena;
    const size_t row = group->rows[0];
    const char *id = fb_words_file_name(arena, fb_results_text(results, row, "cell_id"));
    fb_table points = {0};
    if (fb_table_read(&points, fb_words(arena, "%s/points/%s.csv", results->store.folder, id),
                      NULL) == FB_OK)
        plot_points(chart, &points);
    fb_strings_add(arena, &chart->notes,
                   fb_words(arena,
                            "%s, round %s. Clusters: %s. Rows shown: %zu of %s. Each cluster has a "
                            "colour and a marker, which repeat after %d clusters; noise is grey.",
                            fb_describe_place(results, group),
                            fb_results_text(results, row, "round"),
                            fb_results_text(results, row, "clusters"), points.rows,
                            fb_results_text(results, row, "rows"), COLOURS - 1));
    fb_note_circumstances(results, report->grid, &chart->notes);
    fb_table_free(&points);
}

static const fb_group *largest_finished(const fb_group_grid *grid, size_t variant)
{
    for (size_t place = grid->place_count; place-- > 0;) {
        const fb_group *group = fb_grid_group(grid, place, variant);
        if (group && group->row_count)
            return group;
    }
    return NULL;
}

void fb_add_clusters(fb_report *report)
{
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    fb_arena *arena = results->arena;
    if (fb_find_measure(results, "clusters") == results->measure_count)
        return;
    fb_strings shown = {0};
    for (size_t i = 0; i < grid->variant_count; i++) {
        const char *variant = results->variants.items[grid->variants[i]];
        fb_chart chart = {arena,
                          fb_words(arena, "%s-%s", fb_dataset_file(report, "scatter"),
                                   fb_words_file_name(arena, variant)),
                          fb_dataset_heading(report, fb_words(arena, "clusters of %s", variant)),
                          .no_legend = true, .crowded = true};
        const fb_group *group = largest_finished(grid, grid->variants[i]);
        const size_t count = shown.count;
        if (group && count < MOST_FIGURES)
            fb_strings_include(arena, &shown,
                               fb_words(arena, "%s %s", group->settings,
                                        fb_results_text(results, group->rows[0], "digest")));
        if (group && shown.count > count)
            draw_clusters(report, group, &chart);
        fb_document_add_chart(report->document, &chart);
    }
}
