/* The score against the time, with the Pareto front: the methods that no other beats in one without
 * losing in the other. */
#include "report/sections/common.h"

#include <math.h>
#include <stdlib.h>

/* The mean time that choosing the method's parameters took; 0 if it chose none. */
static double choosing_time(const fb_results *results, const fb_group *group)
{
    double seconds = 0;
    for (size_t i = 0; i < group->row_count; i++)
        seconds += fmax(fb_results_number(results, group->rows[i], "choose_s"), 0);
    return seconds > 0 ? seconds / (double)group->row_count : 0;
}

/* That and the means of the gated times, since a method may move work from one to another. */
static double whole_time(const fb_results *results, const fb_group *group, unsigned *caveats)
{
    double seconds = choosing_time(results, group);
    for (size_t i = 0; i < results->measure_count; i++) {
        if (!results->view->measures[i].gated || group->measures[i].count == 0)
            continue;
        seconds += group->measures[i].mean;
        *caveats |= fb_group_caveats(group, group->measures[i].count, true);
    }
    return seconds;
}

static void add_point(fb_report *report, const fb_group *group, fb_mark mark, fb_chart *chart)
{
    if (!(mark.x > 0) || !isfinite(mark.x) || !isfinite(mark.y) || !isfinite(mark.high))
        return;
    const size_t style = fb_palette_style(&report->palette, group->method, group->variant);
    mark.series = fb_chart_series(chart, group->variant, style);
    fb_chart_add_point(chart, &chart->panels[0], mark);
    if (choosing_time(report->results, group) > 0)
        fb_strings_include(chart->arena, &chart->notes,
                           "The time includes that of choosing parameters on validation rows.");
}

static int by_time_then_score(const void *left, const void *right)
{
    const fb_mark *a = left, *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y < b->y) - (a->y > b->y);
}

/* Draws the front as steps, and names its methods. */
static void add_front(fb_chart *chart)
{
    fb_chart_panel *panel = &chart->panels[0];
    fb_mark *steps = fb_arena_zero(chart->arena, 2 * panel->point_count, sizeof *steps);
    if (!steps || chart->arena->failed)
        return;
    qsort(panel->points, panel->point_count, sizeof *panel->points, by_time_then_score);
    fb_strings names = {0};
    const fb_mark *best = NULL;
    size_t count = 0;
    for (const fb_mark *point = panel->points; point < panel->points + panel->point_count;
         point++) {
        const bool level = best && fb_values_tie(point->y, best->y);
        if (best && (level ? point->x > best->x : point->y < best->y))
            continue;
        if (best)
            steps[count++] = (fb_mark){.x = point->x, .y = best->y};
        steps[count++] = (fb_mark){.x = point->x, .y = point->y};
        fb_strings_add(chart->arena, &names, chart->series[point->series].label);
        best = point;
    }
    steps[count] = steps[count - 1];
    steps[count].x = panel->points[panel->point_count - 1].x;
    panel->guide = steps;
    panel->guide_count = count + 1;
    fb_strings_add(chart->arena, &chart->notes,
                   fb_words(chart->arena,
                            "The grey line is the Pareto front, of the methods that no other beats "
                            "in score or time without losing in the other: %s.",
                            fb_strings_join(chart->arena, &names, ", ")));
}

static fb_chart start_chart(const fb_results *results, const char *name, const char *title)
{
    const fb_shown_measure score = fb_shown_score(results);
    return (fb_chart){results->arena, name, title,
                      .panels = {{.title = "",
                                  .x = {"Training and prediction time (s)", .scale = FB_SCALE_LOG},
                                  .y = {score.heading, .fraction = score.fraction, .score = true},
                                  .scatter = true}}};
}

static void finish_chart(const fb_report *report, fb_chart *chart)
{
    const fb_chart_panel *panel = &chart->panels[0];
    chart->panel_count = panel->point_count > 1;
    if (chart->panel_count)
        add_front(chart);
    for (size_t i = 0; i < panel->point_count; i++)
        fb_note_caveats(chart->arena, panel->points[i].caveats, &chart->notes);
    fb_note_circumstances(report->results, report->grid, &chart->notes);
    fb_document_add_chart(report->document, chart);
}

void fb_add_pareto(fb_report *report)
{
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    const fb_shown_measure score = fb_shown_score(results);
    if (!score.column)
        return;
    fb_chart chart = start_chart(
        results, fb_dataset_file(report, "pareto"),
        fb_dataset_heading(report, fb_words(results->arena, "%s against time", score.label)));
    const size_t place = fb_grid_fullest_place(grid, score.index);
    if (place < grid->place_count)
        fb_strings_add(results->arena, &chart.notes,
                       fb_words(results->arena,
                                "%s. Points are means over the rounds, and bars one standard "
                                "deviation.",
                                fb_describe_place(results, grid->places[place])));
    for (size_t i = 0; i < grid->variant_count; i++) {
        const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
        if (!group)
            continue;
        fb_mark mark = fb_shown_measure_mark(results, &score, group);
        mark.x = whole_time(results, group, &mark.caveats);
        add_point(report, group, mark, &chart);
    }
    finish_chart(report, &chart);
}

static void add_overall_point(fb_report *report, const fb_grid_slice *slice,
                              const fb_ranking *ranking, size_t variant, fb_chart *chart)
{
    const fb_results *results = report->results;
    const fb_shown_measure score = fb_shown_score(results);
    const double share = 1 / (double)ranking->dataset_count;
    const fb_group *group = NULL;
    fb_mark mark = {.x = 1};
    for (size_t d = 0; d < ranking->dataset_count; d++) {
        group = fb_slice_group(slice, ranking->datasets[d], ranking->variants[variant]);
        mark.x *= pow(whole_time(results, group, &mark.caveats), share);
        mark.y += group->measures[score.index].mean * score.factor * share;
        mark.caveats |= fb_shown_measure_caveats(results, &score, group);
    }
    mark.low = mark.high = mark.y;
    if (group)
        add_point(report, group, mark, chart);
}

/* At the largest of the places where the most means are ranked. */
void fb_add_overall_pareto(fb_report *report)
{
    const fb_results *results = report->results;
    const fb_shown_measure score = fb_shown_score(results);
    if (!score.column)
        return;
    fb_chart chart =
        start_chart(results, "pareto",
                    fb_words(results->arena, "%s against time, across data sets", score.label));
    const fb_grid_slice *slice = NULL;
    fb_ranking fullest = {0};
    for (size_t i = 0; i < report->slice_count; i++) {
        const fb_ranking ranking = fb_rank_slice(results, &report->slices[i], &score);
        if (ranking.dataset_count * ranking.variant_count >=
            fullest.dataset_count * fullest.variant_count) {
            fullest = ranking;
            slice = &report->slices[i];
        }
    }
    if (slice) {
        const char *means =
            fb_words(results->arena,
                     "Each point is the mean score and the geometric mean time over "
                     "%zu data sets.",
                     fullest.dataset_count);
        means = fb_words_join(results->arena, fb_describe_axes(results, slice->place), ". ", means);
        fb_strings_add(results->arena, &chart.notes,
                       fb_words_join(results->arena, means, " ", fullest.left_out));
    }
    for (size_t i = 0; i < fullest.variant_count; i++)
        add_overall_point(report, slice, &fullest, i, &chart);
    finish_chart(report, &chart);
}
