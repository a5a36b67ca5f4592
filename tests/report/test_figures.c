/* Presentations that belong to no study, to show that the report needs to know none. */
#include "report/render/ticks.h"
#include "report/results/gather.h"
#include "report/results/summary.h"
#include "report/sections/figures.h"
#include "support/support.h"

#include <string.h>

typedef struct {
    fb_arena arena;
    fb_results results;
    fb_chart *charts;
    size_t count;
} drawn;

static void draw(drawn *out, const fb_presentation *view, const char *runs)
{
    *out = (drawn){.results = {.arena = &out->arena, .view = view}};
    assert_ok(fb_table_parse(&out->results.store.runs, runs, strlen(runs), "runs", &test_error));
    assert_ok(fb_manifest_init(&out->results.store.manifest, &test_error));
    assert_ok(fb_results_gather(&out->results, &test_error));
    assert_ok(fb_summarise(&out->results, NULL, NULL, &test_error));
    fb_report report = {&out->results, .grid = out->results.grids,
                        .palette = fb_palette_make(&out->arena, &out->results.methods)};
    out->count = fb_declared_charts(&report, &out->charts);
}

static void release(drawn *figures)
{
    fb_results_close(&figures->results);
    fb_arena_free(&figures->arena);
}

static const char RANK_RUNS[] = "dataset,method,params,k,round,status,time_s\n"
                                "d,m,,1,1,ok,4\n"
                                "d,m,ranks=4,1,1,ok,2\n"
                                "d,m,,8,1,ok,12\n"
                                "d,m,ranks=4,8,1,ok,4\n"
                                "d,m,ranks=16,8,1,wrong,1\n";

static void a_parameter_can_be_an_axis(void **state)
{
    (void)state;
    static const fb_presentation view = {
        .axes = {{"k", "k", NULL}, {"ranks", "Ranks", NULL}},
        .measures = {{"time_s", "Time", .quantity = FB_SECONDS}},
        .speedups = {{"efficiency", "Efficiency", "time_s", "ranks", "1", .efficiency = true}},
        .figures = {{"pinned", .panels = {{"ranks", "efficiency", .pins = {{.axis = "k"}}}}},
                    {"curves", .panels = {{.x = "k", .y = "time_s"}}},
                    {"split", .split = "k", .panels = {{.x = "ranks", .y = "time_s"}}}},
    };
    drawn figures;
    draw(&figures, &view, RANK_RUNS);
    const fb_chart *charts = figures.charts;
    assert_int_equal(figures.count, 4);

    const fb_chart_panel *pinned = &charts[0].panels[0];
    assert_string_equal(pinned->title, "Efficiency, k=8");
    assert_int_equal(pinned->point_count, 2);
    assert_near(pinned->points[1].x, 4, 0);
    assert_near(pinned->points[1].y, 12.0 / 4 / 4, 1e-12);
    assert_string_equal(charts[0].notes.items[0], "Cells left out: m (1 wrong).");

    assert_int_equal(charts[1].series_count, 2);
    assert_string_equal(charts[1].series[1].label, "m, ranks=4");
    assert_string_equal(charts[3].name, "split-d-k-8");
    release(&figures);
}

static void a_trade_off_joins_the_most_varied_parameter(void **state)
{
    (void)state;
    static const fb_presentation view = {
        .measures = {{"recall", "Recall", .quantity = FB_FRACTION},
                     {"rate", "Rate", .quantity = FB_NUMBER}},
        .figures = {{"trade", .name_hardware = true, .panels = {{.x = "recall", .y = "rate"}}}},
    };
    drawn figures;
    draw(&figures, &view,
         "dataset,method,params,round,status,device,recall,rate\n"
         "d,forest,explore=0 trees=1,1,ok,GPU,0.2,900\n"
         "d,forest,explore=0 trees=2,1,ok,GPU,0.4,500\n"
         "d,forest,explore=0 trees=16,1,ok,GPU,0.9,100\n"
         "d,forest,explore=1 trees=2,1,ok,GPU,0.8,300\n"
         "d,exact,,1,ok,CPU,1,10\n");
    const fb_chart *chart = figures.charts;
    assert_int_equal(chart->series_count, 3);
    assert_string_equal(chart->series[0].label, "forest explore=0 (GPU)");
    assert_string_equal(chart->series[1].label, "forest explore=1 (GPU)");
    assert_string_equal(chart->series[2].label, "exact (CPU)");
    assert_near(chart->panels[0].points[2].x, 90, 1e-12);
    assert_true(fb_ruler_y(&figures.arena, &chart->panels[0]).log);
    assert_false(fb_ruler_x(&figures.arena, &chart->panels[0], 36).log);
    release(&figures);
}

static void a_method_keeps_its_style_in_any_company(void **state)
{
    (void)state;
    fb_arena arena = {0};
    const fb_strings alone = fb_strings_split(&arena, "opf-mst", " ");
    const fb_strings crowd = fb_strings_split(&arena, "mine yours opf-mst", " ");
    fb_palette first = fb_palette_make(&arena, &alone), second = fb_palette_make(&arena, &crowd);
    const size_t style = fb_palette_style(&first, "opf-mst", "opf-mst");
    const size_t mine = fb_palette_style(&second, "mine", "mine");
    assert_int_not_equal(mine, style);
    assert_int_not_equal(fb_palette_style(&second, "yours", "yours"), style);
    assert_int_equal(fb_palette_style(&second, "opf-mst", "opf-mst threads=1"), style);
    assert_int_not_equal(fb_palette_style(&second, "opf-mst", "opf-mst threads=2"), style);
    assert_int_equal(fb_palette_style(&second, "mine", "mine"), mine);
    fb_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parameter_can_be_an_axis),
        cmocka_unit_test(a_trade_off_joins_the_most_varied_parameter),
        cmocka_unit_test(a_method_keeps_its_style_in_any_company),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
