/* Each class's precision and recall, over the test rows of all rounds. */
#include "report/sections/common.h"

static const fb_confusion *confusion_of(const fb_report *report, const fb_group *group)
{
    return &report->confusions[group - report->results->groups];
}

static void add_numbers(const fb_report *report, const fb_group *group, fb_text_table *table)
{
    const fb_confusion *confusion = confusion_of(report, group);
    const fb_class_scores *scores = fb_confusion_scores(table->arena, confusion);
    for (size_t i = 0; scores && i < confusion->classes.count; i++) {
        fb_text_table_add(table, group->dataset);
        fb_text_table_add(table, group->method);
        fb_text_table_add(table, group->params);
        fb_add_axis_cells(report->results, group, table);
        fb_text_table_add(table, confusion->classes.items[i]);
        fb_text_table_add_value(table, (double)confusion->rounds);
        fb_text_table_add_value(table, scores[i].rows);
        fb_text_table_add_value(table, scores[i].precision);
        fb_text_table_add_value(table, scores[i].recall);
        fb_text_table_add_value(table, scores[i].f1);
    }
}

void fb_add_class_numbers(fb_report *report)
{
    const fb_results *results = report->results;
    fb_text_table table = {.arena = results->arena, .name = "classes"};
    fb_text_table_add_named_columns(&table, "", "dataset method params");
    fb_add_axis_columns(results, &table);
    fb_text_table_add_named_columns(&table, "", "class rounds support precision recall f1");
    for (size_t i = 0; i < results->group_count; i++)
        add_numbers(report, &results->groups[i], &table);
    if (fb_text_table_rows(&table) == 0)
        table.column_count = 0;
    fb_document_add_numbers(report->document, &table);
}

static void add_rows(const fb_report *report, const fb_group *group, fb_text_table *table)
{
    fb_arena *arena = table->arena;
    const fb_confusion *confusion = confusion_of(report, group);
    const fb_class_scores *scores = fb_confusion_scores(arena, confusion);
    const unsigned caveats = fb_group_caveats(group, confusion->rounds, false);
    for (size_t i = 0; scores && i < confusion->classes.count; i++) {
        const double shares[] = {scores[i].precision, scores[i].recall, scores[i].f1};
        fb_text_table_add(table, group->variant);
        fb_text_table_add(table, confusion->classes.items[i]);
        fb_text_table_add_value(table, scores[i].rows);
        for (size_t share = 0; share < FB_COUNT(shares); share++)
            fb_text_table_add(table, fb_marked(arena, fb_words(arena, "%.2f", 100 * shares[share]),
                                               caveats, &table->notes));
    }
}

void fb_add_classes(fb_report *report)
{
    static const fb_text_table_column columns[] = {
        {"Method", FB_TEXT_TABLE_NAME},       {"Class", FB_TEXT_TABLE_NAME},
        {"Test rows", FB_TEXT_TABLE_NUMBER},  {"Precision (%)", FB_TEXT_TABLE_NUMBER},
        {"Recall (%)", FB_TEXT_TABLE_NUMBER}, {"F1 (%)", FB_TEXT_TABLE_NUMBER},
    };
    const fb_results *results = report->results;
    const fb_group_grid *grid = report->grid;
    if (!*results->score)
        return;
    const size_t place = fb_grid_fullest_place(grid, fb_shown_score(results).index);
    fb_text_table table = fb_dataset_table(report, "classes", "Precision and recall of each class");
    table.key_columns = 2;
    fb_text_table_add_columns(&table, columns, FB_COUNT(columns));
    if (place < grid->place_count)
        fb_text_table_note(&table,
                           fb_words(results->arena,
                                    "%s. The test rows of all rounds are counted together. "
                                    "A class that was never predicted has a precision of 0.",
                                    fb_describe_place(results, grid->places[place])));
    for (size_t i = 0; i < grid->variant_count; i++) {
        const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
        if (group)
            add_rows(report, group, &table);
    }
    fb_document_add_table(report->document, &table);
}
