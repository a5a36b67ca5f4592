#include "report/results/places.h"

#include "report/results/planned.h"

void fb_add_place_columns(const fb_results *results, fb_text_table *table)
{
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        if (results->axis_used[axis])
            fb_text_table_add_column(table, fb_axis_heading(results, axis), FB_TEXT_TABLE_NUMBER);
    }
    table->key_columns = table->column_count;
}

void fb_add_place_cells(const fb_results *results, const fb_group *place, fb_text_table *table)
{
    for (size_t axis = 0; axis < results->axis_count; axis++) {
        if (results->axis_used[axis])
            fb_text_table_add(table, place ? place->axes[axis] : "");
    }
}

void fb_add_axis_columns(const fb_results *results, fb_text_table *table)
{
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_table_add_named_columns(table, "", results->view->axes[axis].column);
}

void fb_add_axis_cells(const fb_results *results, const fb_group *place, fb_text_table *table)
{
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_table_add(table, place ? place->axes[axis] : "");
}

const char *fb_describe_axes(const fb_results *results, const fb_group *place)
{
    const char *words = "";
    for (size_t axis = 0; place && axis < results->axis_count; axis++) {
        const fb_axis *spec = &results->view->axes[axis];
        if (*place->axes[axis])
            words = fb_words_join(results->arena, words, ", ",
                                  fb_words(results->arena, "%s %s%s", spec->label,
                                           place->axes[axis], spec->unit ? spec->unit : ""));
    }
    return words;
}

const char *fb_describe_place(const fb_results *results, const fb_group *group)
{
    const char *folds = fb_planned_setting(results, group->dataset, "folds");
    const char *every = fb_planned_setting(results, group->dataset, "test_every");
    if (!*results->score || results->grids[group->dataset_order].place_count > 1)
        return fb_describe_axes(results, group);
    if (*folds)
        return fb_words(results->arena, "%s-fold cross-validation", folds);
    if (*every)
        return fb_words(results->arena, "One row in %s tested", every);
    return fb_planned_one_split(results, group->dataset) ? "Separate test file"
                                                         : fb_describe_axes(results, group);
}
