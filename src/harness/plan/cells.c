#include "harness/plan/cells.h"

#include "harness/store/store.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_CELLS = 1000000 };

unsigned fb_plan_details(const fb_plan *plan, const fb_planned_cell *cell)
{
    const unsigned details = plan->inputs[cell->input].points.details;
    return cell->round == 1 ? details : details & ~(1U << FB_DETAIL_MAP | 1U << FB_DETAIL_POINTS);
}

fb_cell fb_plan_cell(const fb_plan *plan, const fb_planned_cell *cell)
{
    return (fb_cell){.variant = plan->variants.items[cell->variant],
                     .point = plan->inputs[cell->input].points.items[cell->point],
                     .round = cell->round,
                     .seed = plan->seed,
                     .details = fb_plan_details(plan, cell)};
}

void fb_plan_place(const fb_plan *plan, const fb_planned_cell *cell, char place[FB_PLACE_SIZE])
{
    const fb_point *point = &plan->inputs[cell->input].points.items[cell->point];
    place[0] = '\0';
    for (size_t i = 0; i < FB_POINT_AXES && plan->study->axes[i]; i++) {
        if (!isnan(point->axes[i]))
            fb_add_word(place, FB_PLACE_SIZE, "%s=%.15g", plan->study->axes[i], point->axes[i]);
    }
    fb_add_word(place, FB_PLACE_SIZE, "round=%zu", cell->round);
}

static fb_digest digest_place(const fb_plan *plan, const fb_planned_cell *cell)
{
    char place[FB_PLACE_SIZE];
    fb_plan_place(plan, cell, place);
    fb_digest digest = fb_digest_begin();
    fb_digest_add_text(&digest, plan->study->name);
    fb_digest_add_text(&digest, place);
    return digest;
}

static void name_cell(const fb_plan *plan, fb_planned_cell *cell)
{
    fb_digest digest = digest_place(plan, cell);
    fb_digest_add_text(&digest, plan->inputs[cell->input].name);
    fb_digest_add_text(&digest, plan->labels[cell->variant]);
    fb_digest_add_text(&digest, plan->variants.items[cell->variant].params);
    char hex[FB_DIGEST_SIZE];
    fb_digest_end(&digest, hex);
    /* The letter keeps spreadsheets from reading an id such as 1234e567 as a number. */
    snprintf(cell->id, sizeof cell->id, "c%.15s", hex);
}

fb_content_keys fb_plan_keys(const fb_plan *plan, const fb_planned_cell *cell,
                             const char *data_checksum)
{
    fb_content_keys keys;
    fb_digest digest = digest_place(plan, cell);
    fb_digest_add_text(&digest, FB_RESULTS_FORMAT);
    fb_digest_add_text(&digest, data_checksum);
    fb_digest_add(&digest, &plan->seed, sizeof plan->seed);
    fb_digest_end(&digest, keys.trial);

    const fb_variant *variant = &plan->variants.items[cell->variant];
    digest = fb_digest_begin();
    fb_digest_add_text(&digest, keys.trial);
    fb_digest_add_text(&digest, variant->algorithm);
    fb_digest_add_text(&digest, variant->shaping);
    fb_digest_end(&digest, keys.work);
    return keys;
}

/* A trial stays in one shard, where its methods can be checked against each other. The points are
 * dealt in an order that turns with the round, so that no shard gets all the large ones, and more
 * rounds or methods move no trial to another shard. */
static bool in_shard(const fb_plan *plan, fb_planned_cell trial)
{
    const size_t points = plan->inputs[trial.input].points.count, round = trial.round - 1;
    const size_t turn = trial.input + round * points + (trial.point + round) % points;
    return turn % plan->shard.count == plan->shard.index - 1;
}

/* The methods take turns at going first, so that drift and cold caches hit all alike. */
static fb_status add_trial(fb_plan *plan, fb_planned_cell cell, fb_error *error)
{
    const fb_planned_input *input = &plan->inputs[cell.input];
    if (!fb_reserve(&plan->cells, &plan->cell_capacity, plan->cell_count + input->variant_count,
                    sizeof cell))
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < input->variant_count; i++) {
        cell.variant = input->variants[(i + cell.point + cell.round - 1) % input->variant_count];
        name_cell(plan, &cell);
        plan->cells[plan->cell_count++] = cell;
    }
    return FB_OK;
}

static fb_status check_count(const fb_plan *plan, fb_error *error)
{
    double cells = 0;
    for (const fb_planned_input *input = plan->inputs; input < plan->inputs + plan->input_count;
         input++)
        cells += (double)input->rounds * (double)(input->points.count * input->variant_count);
    if (cells == 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s has nothing to run: no data set's `methods` is among the experiment's",
                       plan->config->path);
    if (cells > MOST_CELLS)
        return FB_FAIL(error, FB_INVALID, "%s asks for %.0f cells, and the limit is %d; divide it",
                       plan->config->path, cells, MOST_CELLS);
    return FB_OK;
}

fb_status fb_plan_list_cells(fb_plan *plan, fb_error *error)
{
    FB_TRY(check_count(plan, error));
    for (size_t i = 0; i < plan->input_count; i++) {
        const fb_planned_input *input = &plan->inputs[i];
        for (size_t round = 1; input->variant_count > 0 && round <= input->rounds; round++) {
            for (size_t point = 0; point < input->points.count; point++) {
                const fb_planned_cell trial = {.input = i, .point = point, .round = round};
                if (in_shard(plan, trial))
                    FB_TRY(add_trial(plan, trial, error));
            }
        }
    }
    return FB_OK;
}
