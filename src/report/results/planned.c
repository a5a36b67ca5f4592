#include "report/results/planned.h"

#include "studies/settings.h"

#include <stdlib.h>

const char *fb_planned_setting(const fb_results *results, const char *dataset, const char *key)
{
    const char *own = fb_results_fact(results, "dataset.%s.%s", dataset, key);
    return *own ? own : fb_results_fact(results, "experiment.%s", key);
}

static size_t planned_count(const fb_results *results, const char *dataset, const char *key)
{
    const double count = strtod(fb_planned_setting(results, dataset, key), NULL);
    return count >= 1 && count <= 1e9 ? (size_t)count : 1;
}

/* A study may make further rounds of its own, and an earlier config may have asked for more. */
size_t fb_planned_rounds(const fb_results *results, const fb_group_grid *grid)
{
    size_t rounds = planned_count(results, grid->dataset, "rounds") *
                    planned_count(results, grid->dataset, "folds");
    for (size_t i = 0; i < grid->group_count; i++) {
        size_t cells = 0;
        for (size_t status = 0; status < FB_STATUS_COUNT; status++)
            cells += grid->groups[i].cells[status];
        rounds = fb_max_size(rounds, cells);
    }
    return rounds;
}

const double *fb_planned_values(const fb_results *results, const fb_group_grid *grid, size_t axis,
                                size_t *count)
{
    fb_list list = {0};
    fb_error unread;
    const char *key = results->view->axes[axis].column;
    if (fb_list_parse(&list, fb_planned_setting(results, grid->dataset, key), &unread) != FB_OK)
        list.count = 0;
    double *values = fb_arena_alloc(results->arena, list.count + grid->place_count, sizeof *values);
    *count = 0;
    for (size_t i = 0; values && i < list.count + grid->place_count; i++) {
        const char *text =
            i < list.count ? list.items[i] : grid->places[i - list.count]->axes[axis];
        char *end;
        values[*count] = strtod(text, &end);
        *count += end != text;
    }
    fb_arena_free(&list.arena);
    return values;
}

bool fb_planned_one_split(const fb_results *results, const char *dataset)
{
    return *fb_planned_setting(results, dataset, "test_every") ||
           *fb_planned_setting(results, dataset, "test");
}
