#include "cpu/index/index.h"

#include "cpu/index/duplicates.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const fb_cpu_build *build;
    const fb_strategy *strategy;
    fb_neighbor *members;
} core_split;

static void measure_from_core(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const core_split *split = state;
    for (size_t i = first; i < end; i++)
        split->members[i].row = split->strategy->survey.members[i];
    split->build->kernels->measure(split->strategy->core, split->build->rows,
                                   split->members + first, end - first);
}

/* Moves the core's members to the front, and counts them. */
static bool split_off_core(const fb_cpu_build *build, const fb_strategy *strategy, size_t *inside)
{
    const fb_survey *survey = &strategy->survey;
    core_split split = {build, strategy, fb_alloc(survey->count, sizeof(fb_neighbor))};
    if (!split.members)
        return false;
    fb_parallel_for(build->threads, survey->count, 1024, measure_from_core, &split);
    *inside = 0;
    for (size_t i = 0; i < survey->count; i++)
        *inside += split.members[i].distance <= strategy->core_distance;
    for (size_t i = 0, places[2] = {0, *inside}; i < survey->count; i++)
        survey->members[places[split.members[i].distance > strategy->core_distance]++] =
            split.members[i].row;
    free(split.members);
    return true;
}

/* Makes a part of the members of `rest`, or of their core, and takes those away. */
static bool add_part(fb_cpu_index *index, const fb_cpu_build *build, fb_survey *rest,
                     fb_arena *scratch)
{
    fb_strategy strategy;
    size_t count = rest->count;
    if (!fb_strategy_choose(build, *rest, &strategy, scratch) ||
        (strategy.core && index->part_count + 1 < FB_MOST_PARTS &&
         !split_off_core(build, &strategy, &count)))
        return false;
    fb_survey core = {rest->members, .count = count};
    if (count < rest->count && !(fb_survey_rows(build, &core, NULL) &&
                                 fb_strategy_choose(build, core, &strategy, scratch)))
        return false;
    fb_cpu_part *part = &index->parts[index->part_count++];
    if (!fb_part_lay_out(build, &strategy, part))
        return false;
    part->first_slot = index->slot_count;
    part->first_node = index->node_count;
    index->slot_count += part->coded.count;
    index->node_count += part->tree.node_count;
    rest->members += count;
    rest->count -= count;
    return rest->count == 0 || fb_survey_rows(build, rest, NULL);
}

typedef struct {
    const fb_cpu_part *part;
    uint32_t *slots;
} slot_naming;

static void name_slots(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const slot_naming *work = state;
    const uint32_t *rows = work->part->coded.rows;
    for (size_t slot = first; slot < end; slot++) {
        if (rows[slot] != FB_NO_ROW)
            work->slots[rows[slot]] = (uint32_t)(work->part->first_slot + slot);
    }
}

static void describe(fb_cpu_index *index, const char *route)
{
    static const char *const formats[] = {"fp32", "int16", "int8"};
    const fb_cpu_part *largest = index->parts;
    for (size_t i = 1; i < index->part_count; i++)
        largest = index->parts[i].coded.count > largest->coded.count ? &index->parts[i] : largest;
    char axes[16] = "", parts[16] = "";
    if (largest->axes.stages)
        snprintf(axes, sizeof axes, " axes=%d", (uint8_t)largest->axes.basis.features);
    if (index->part_count > 1 || fb_route_has(route, "parts"))
        snprintf(parts, sizeof parts, " parts=%d", (uint8_t)index->part_count);
    snprintf(index->path, sizeof index->path, "%s %s %s%s%s", index->kernels.name,
             formats[largest->coding.grid.format], largest->graph_descends ? "tree" : "sweep", axes,
             parts);
    /* Scanning a row again is cheap in a descent, and dear in a sweep. */
    index->head.descends = largest->graph_descends;
    index->head.list_length = index->head.descends ? 6 : 12;
}

fb_status fb_cpu_index_build(fb_cpu_index *index, const fb_index_options *options,
                             fb_context *context, fb_error *error)
{
    const fb_cpu_build build = {index->head.rows, &index->kernels, options->route,
                                fb_context_threads(context), &index->arena};
    const size_t rows = build.rows.rows;
    fb_survey rest;
    index->slots = fb_arena_alloc(&index->arena, rows, sizeof *index->slots);
    if (!fb_choose_members(&build, options->distinct, &rest, &index->head.original))
        return FB_OUT_OF_MEMORY(error);
    index->head.order = rest.members;
    while (rest.count > 0) {
        FB_TRY(fb_context_poll(context, "index", 1 - (double)rest.count / (double)rows, error));
        fb_arena scratch = {0};
        const bool added = add_part(index, &build, &rest, &scratch);
        fb_arena_free(&scratch);
        if (!added)
            return FB_OUT_OF_MEMORY(error);
        const fb_cpu_part *part = &index->parts[index->part_count - 1];
        fb_parallel_for(build.threads, part->coded.count, fb_grain(8), name_slots,
                        &(slot_naming){part, index->slots});
    }
    describe(index, options->route);
    return FB_OK;
}
