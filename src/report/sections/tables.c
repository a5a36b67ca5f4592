#include "report/sections/tables.h"

#include "report/stats/shown_measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char MEASURE_NOTE[] = "Mean ± standard deviation over the rounds.";
static const char SPEEDUP_NOTE[] =
    "Speed-ups are over %s: the geometric mean of the ratios, paired "
    "by round, and its 95%% interval.";

const char *fb_dataset_title(const fb_results *results, const char *dataset)
{
    const char *title = fb_results_fact(results, "dataset.%s.title", dataset);
    return *title ? title : dataset;
}

static const char *gravest_status(const fb_group *group)
{
    size_t status = FB_STATUS_COUNT - 1;
    while (status > 0 && group->cells[status] == 0)
        status--;
    return fb_status_names[status];
}

static void note_measure(const fb_results *results, const fb_shown_measure *shown,
                         fb_text_table *table)
{
    if (!shown->speedup) {
        fb_text_table_note(table, MEASURE_NOTE);
        return;
    }
    fb_text_table_note(
        table, fb_words(results->arena, SPEEDUP_NOTE, fb_shown_measure_reference(results, shown)));
    fb_text_table_note(table, fb_shown_measure_footnote(results, shown));
}

/* The group's value, with a mark and a note if it needs them. */
static const char *marked_text(const fb_results *results, const fb_shown_measure *shown,
                               const fb_group *group, fb_text_table *table)
{
    const char *text = fb_shown_measure_text(results->arena, shown, group);
    if (!fb_shown_measure_misleads(results, shown, group))
        return text;
    fb_text_table_note(table, fb_words(results->arena, "† %s", shown->speedup->caveat));
    return fb_words(results->arena, "%s †", text);
}

static bool has_values(const fb_results *results, const fb_shown_measure *shown,
                       const char *dataset)
{
    for (size_t i = 0; i < results->group_count; i++) {
        const fb_group *group = &results->groups[i];
        if ((!dataset || strcmp(group->dataset, dataset) == 0) &&
            fb_shown_measure_estimate(shown, group)->count)
            return true;
    }
    return false;
}

/* The end of the run of groups, from `first`, with one data set and variant. */
static size_t end_of_variant(const fb_results *results, size_t first)
{
    const fb_group *groups = results->groups;
    size_t end = first;
    while (end < results->group_count && groups[end].dataset_order == groups[first].dataset_order &&
           strcmp(groups[end].variant, groups[first].variant) == 0)
        end++;
    return end;
}

/* ---- The overview ---- */

typedef struct {
    fb_shown_measure items[FB_MAX_MEASURES + FB_MAX_SPEEDUPS];
    size_t count;
} measure_list;

static bool is_drawn(const fb_presentation *view, const char *column)
{
    for (const fb_figure *figure = view->figures;
         figure < view->figures + FB_MAX_FIGURES && figure->name; figure++) {
        for (size_t i = 0; i < FB_MAX_PANELS && figure->panels[i].x; i++) {
            if (strcmp(figure->panels[i].x, column) == 0 ||
                strcmp(figure->panels[i].y, column) == 0)
                return true;
        }
    }
    return false;
}

static void offer_measure(const fb_results *results, const char *column, bool only_if_drawn,
                          measure_list *list)
{
    const fb_shown_measure shown = fb_shown_measure_find(results, column);
    if ((!only_if_drawn || is_drawn(results->view, column)) && has_values(results, &shown, NULL))
        list->items[list->count++] = shown;
}

/* The measures and speed-ups that have values and are not minor; for `headlines`, only those that
 * the study draws or gates. */
static measure_list list_measures(const fb_results *results, bool headlines)
{
    measure_list list = {0};
    for (size_t i = 0; i < results->measure_count; i++) {
        const fb_measure *measure = &results->view->measures[i];
        if (!measure->minor)
            offer_measure(results, measure->column, headlines && !measure->gated, &list);
    }
    for (size_t i = 0; i < results->speedup_count; i++)
        offer_measure(results, results->view->speedups[i].column, headlines, &list);
    return list;
}

static void add_overview_row(const fb_results *results, size_t first, size_t end,
                             const measure_list *measures, fb_text_table *table)
{
    const fb_group *largest = &results->groups[first];
    size_t cells[FB_STATUS_COUNT] = {0};
    for (const fb_group *group = largest; group < results->groups + end; group++) {
        for (size_t status = 0; status < FB_STATUS_COUNT; status++)
            cells[status] += group->cells[status];
        if (group->row_count)
            largest = group;
    }
    fb_text_table_add(table, largest->dataset);
    fb_text_table_add(table, largest->variant);
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_table_add(table, cells[0] ? largest->axes[axis] : "");
    for (size_t i = 0; i < measures->count; i++)
        fb_text_table_add(table, marked_text(results, &measures->items[i], largest, table));
    const char *fine = cells[0] ? fb_words(results->arena, "%zu ok", cells[0]) : "";
    fb_text_table_add(table, fb_words_join(results->arena, fine, ", ",
                                           fb_describe_trouble(results->arena, cells)));
}

fb_text_table fb_overview_table(const fb_results *results)
{
    fb_text_table table = {results->arena, "overview",
                           results->axis_count ? "Each method at the largest point where it ran"
                                               : "Each method",
                           .key_columns = 2};
    const measure_list measures = list_measures(results, true);
    fb_text_table_add_column(&table, "Data set", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_table_add_column(&table, fb_axis_heading(results, axis), FB_TEXT_TABLE_NUMBER);
    for (size_t i = 0; i < measures.count; i++) {
        fb_text_table_add_column(&table, measures.items[i].heading, FB_TEXT_TABLE_NUMBER);
        note_measure(results, &measures.items[i], &table);
    }
    fb_text_table_add_column(&table, "Cells", FB_TEXT_TABLE_NAME);
    for (size_t first = 0, end; first < results->group_count; first = end) {
        end = end_of_variant(results, first);
        add_overview_row(results, first, end, &measures, &table);
        const char *dataset = results->groups[first].dataset;
        const char *caveat = fb_results_fact(results, "data.%s.caveat", dataset);
        if (*caveat)
            fb_text_table_note(&table, fb_words(results->arena, "%s: %s", dataset, caveat));
    }
    return table;
}

/* ---- A data set's tables: a row for each place on the axes, and a column for each variant ---- */

typedef struct {
    const fb_results *results;
    const char *dataset;
    fb_strings variants;
    fb_group *places; /* one group from each, in order */
    size_t place_count;
} grid;

static int by_place(const void *left, const void *right)
{
    return fb_compare_places(left, right);
}

static grid make_grid(const fb_results *results, const char *dataset)
{
    grid made = {results, dataset, .places = NULL};
    size_t capacity = 0;
    for (size_t i = 0; i < results->group_count; i++) {
        const fb_group *group = &results->groups[i];
        if (strcmp(group->dataset, dataset) != 0)
            continue;
        fb_strings_include(results->arena, &made.variants, group->variant);
        size_t place = 0;
        while (place < made.place_count && fb_compare_places(&made.places[place], group) != 0)
            place++;
        if (place == made.place_count &&
            fb_arena_reserve(results->arena, &made.places, &capacity, place + 1, sizeof *group))
            made.places[made.place_count++] = *group;
    }
    if (made.place_count)
        qsort(made.places, made.place_count, sizeof *made.places, by_place);
    return made;
}

static const fb_group *grid_group(const grid *layout, size_t place, size_t variant)
{
    for (size_t i = 0; i < layout->results->group_count; i++) {
        const fb_group *group = &layout->results->groups[i];
        if (group->dataset_order == layout->places[place].dataset_order &&
            strcmp(group->variant, layout->variants.items[variant]) == 0 &&
            fb_compare_places(group, &layout->places[place]) == 0)
            return group;
    }
    return NULL;
}

static const char *p_value_text(fb_arena *arena, double p)
{
    if (isnan(p))
        return "";
    return p < 0.001 ? "<0.001" : fb_words(arena, "%.3f", p);
}

/* With `tested`, the measure's p-value in place of its mean. */
static void add_grid_cell(const fb_results *results, const fb_group *group,
                          const fb_shown_measure *shown, bool tested, fb_text_table *table)
{
    if (!group || group->row_count == 0) {
        fb_text_table_add(table, group ? gravest_status(group) : "not run");
        return;
    }
    const char *text = tested ? p_value_text(table->arena, group->p_values[shown->index])
                              : marked_text(results, shown, group, table);
    if (*text && strcmp(gravest_status(group), "ok") != 0) {
        text = fb_words(table->arena, "%s *", text);
        fb_text_table_note(table, "* Some rounds are left out, because their cells are not ok.");
    }
    fb_text_table_add(table, *text ? text : "–");
}

/* For a long sweep at a few places, a row for each variant reads better. */
static void fill_turned_grid(const grid *layout, const fb_shown_measure *shown, bool tested,
                             fb_text_table *table)
{
    table->key_columns = 1;
    fb_text_table_add_column(table, "Method", FB_TEXT_TABLE_NAME);
    for (size_t place = 0; place < layout->place_count; place++)
        fb_text_table_add_column(table, fb_group_place(layout->results, &layout->places[place]),
                                 FB_TEXT_TABLE_NUMBER);
    for (size_t variant = 0; variant < layout->variants.count; variant++) {
        fb_text_table_add(table, layout->variants.items[variant]);
        for (size_t place = 0; place < layout->place_count; place++)
            add_grid_cell(layout->results, grid_group(layout, place, variant), shown, tested,
                          table);
    }
}

static void fill_grid(const grid *layout, const fb_shown_measure *shown, bool tested,
                      fb_text_table *table)
{
    enum { MANY_VARIANTS = 8 };
    if (layout->variants.count >= MANY_VARIANTS &&
        layout->variants.count > 2 * layout->place_count) {
        fill_turned_grid(layout, shown, tested, table);
        return;
    }
    const fb_results *results = layout->results;
    table->key_columns = results->axis_count;
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_table_add_column(table, fb_axis_heading(results, axis), FB_TEXT_TABLE_NUMBER);
    for (size_t variant = 0; variant < layout->variants.count; variant++)
        fb_text_table_add_column(table, layout->variants.items[variant], FB_TEXT_TABLE_NUMBER);
    for (size_t place = 0; place < layout->place_count; place++) {
        for (size_t axis = 0; axis < results->axis_count; axis++)
            fb_text_table_add(table, layout->places[place].axes[axis]);
        for (size_t variant = 0; variant < layout->variants.count; variant++)
            add_grid_cell(layout->results, grid_group(layout, place, variant), shown, tested,
                          table);
    }
}

static fb_text_table dataset_table(const grid *layout, const char *name, const char *title)
{
    fb_arena *arena = layout->results->arena;
    return (fb_text_table){
        .arena = arena,
        .name = fb_words(arena, "%s-%s", name, fb_words_file_name(arena, layout->dataset)),
        .title =
            fb_words(arena, "%s: %s", fb_dataset_title(layout->results, layout->dataset), title)};
}

static void add_measure_table(const grid *layout, const fb_shown_measure *shown,
                              fb_document *document)
{
    fb_text_table table = dataset_table(layout, shown->column, shown->heading);
    note_measure(layout->results, shown, &table);
    fb_text_table_note(&table, fb_results_fact(layout->results, "data.%s.caveat", layout->dataset));
    if (has_values(layout->results, shown, layout->dataset))
        fill_grid(layout, shown, false, &table);
    fb_document_add_table(document, &table);
}

static void add_test_table(const grid *layout, const fb_shown_measure *shown, fb_document *document)
{
    const fb_results *results = layout->results;
    fb_text_table table = dataset_table(
        layout, fb_words(results->arena, "%s_wilcoxon", shown->column),
        fb_words(results->arena, "%s against %s, p-values", shown->label, results->baseline));
    fb_text_table_note(&table,
                       "Wilcoxon's signed-rank test, two-sided and paired by round, with no "
                       "correction for the number of tests. It takes six rounds to reach "
                       "p < 0.05.");
    if (*results->baseline && layout->variants.count > 1)
        fill_grid(layout, shown, true, &table);
    fb_document_add_table(document, &table);
}

/* ---- Where the time and the memory went ---- */

static const char *peak_memory(const fb_results *results, const fb_group *group, const char *column)
{
    double peak = 0;
    for (size_t i = 0; i < group->row_count; i++)
        peak = fmax(peak, fb_results_number(results, group->rows[i], column));
    return peak > 0 ? fb_words_number(results->arena, peak / (1 << 20)) : "";
}

static void add_resource_table(const grid *layout, fb_document *document)
{
    const fb_results *results = layout->results;
    fb_text_table table = dataset_table(layout, "resources", "Memory, kernels and phases");
    table.key_columns = 1;
    fb_text_table_add_column(&table, "Method", FB_TEXT_TABLE_NAME);
    fb_text_table_add_column(&table, "Ran on", FB_TEXT_TABLE_PROSE);
    fb_text_table_add_column(&table, "Host (MiB)", FB_TEXT_TABLE_NUMBER);
    fb_text_table_add_column(&table, "GPU (MiB)", FB_TEXT_TABLE_NUMBER);
    fb_text_table_add_column(&table, "Kernel path", FB_TEXT_TABLE_PROSE);
    fb_text_table_add_column(&table, "Phases (s)", FB_TEXT_TABLE_PROSE);
    fb_text_table_note(&table, "At the largest point where each method ran: the peak memory of any "
                               "round, and the kernels and phases of the first.");
    for (size_t variant = 0; variant < layout->variants.count; variant++) {
        const fb_group *group = NULL;
        for (size_t place = layout->place_count; place-- > 0 && !(group && group->row_count);)
            group = grid_group(layout, place, variant);
        if (!group || group->row_count == 0)
            continue;
        fb_text_table_add(&table, group->variant);
        fb_text_table_add(&table, group->device);
        fb_text_table_add(&table, peak_memory(results, group, "peak_host_bytes"));
        fb_text_table_add(&table, peak_memory(results, group, "peak_gpu_bytes"));
        fb_text_table_add(&table, fb_results_text(results, group->rows[0], "kernel_path"));
        fb_text_table_add(&table, fb_results_text(results, group->rows[0], "phases"));
    }
    fb_document_add_table(document, &table);
}

void fb_add_dataset_tables(const fb_results *results, const char *dataset, fb_document *document)
{
    const grid layout = make_grid(results, dataset);
    const measure_list measures = list_measures(results, false);
    /* With no axis, the overview has already shown every group. */
    for (size_t i = 0; results->axis_count && i < measures.count; i++) {
        const fb_shown_measure *shown = &measures.items[i];
        add_measure_table(&layout, shown, document);
        if (!shown->speedup && results->view->measures[shown->index].tested)
            add_test_table(&layout, shown, document);
    }
    add_resource_table(&layout, document);
}
