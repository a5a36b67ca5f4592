#include "cpu/search/search.h"

#include "core/clock.h"

uint64_t fb_search_probes(const fb_search *search, size_t first, fb_probes *probes)
{
    const fb_coded *coded = &search->coded;
    const size_t stride = fb_axes_row_words(&search->part->axes);
    uint64_t present = 0;
    for (size_t lane = 0; lane < FB_PANEL && first + lane < search->count; lane++) {
        const fb_placed_query query = fb_search_query(search, first + lane);
        if (query.place == FB_NO_ROW)
            break;
        present |= (uint64_t)1 << lane;
        probes->words[lane] = fb_coded_words(coded, search->coding, query.entry);
        if (search->call.components)
            probes->components[lane] =
                search->call.barred[fb_search_row(&search->call, query.place)];
        if (coded->axis_words)
            probes->axis_words[lane] = coded->axis_words + query.entry * stride;
        if (coded->terms) {
            probes->norms[lane] = coded->terms[query.entry].norm + coded->terms[query.entry].lift;
            probes->shifts[lane] = coded->terms[query.entry].shift;
        }
    }
    return present;
}

fb_row_panel fb_search_panel(const fb_search *search, size_t panel)
{
    const fb_cpu_part *part = search->part;
    const fb_call_search *call = &search->call;
    const size_t first = panel * FB_PANEL, slot = part->first_slot + first;
    return (fb_row_panel){
        .words = part->panels + first * part->coding.grid.words,
        .axis_words = search->coded.axis_words
                          ? part->axis_panels + first * fb_axes_row_words(&part->axes)
                          : NULL,
        .offsets = part->offsets ? part->offsets + first : NULL,
        .present = part->present[panel],
        .costs = call->costs ? call->costs->by_slot + slot : NULL,
        .components = call->components ? call->components->by_slot + slot : NULL,
    };
}

uint64_t fb_search_admit(const fb_search *search, const fb_probes *probes, uint64_t active,
                         size_t node)
{
    const fb_call_search *call = &search->call;
    const fb_cpu_kernels *kernels = &call->index->kernels;
    node += search->part->first_node;
    if (call->components && call->components->by_node[node] != FB_NO_ROW)
        active &= ~kernels->equal(probes->components, call->components->by_node[node]);
    if (call->costs && call->costs->by_node[node] > 0)
        active &= kernels->at_least(probes->ceilings, call->costs->by_node[node]);
    return active;
}

/* Scores the columns that the axes left to one query, one by one. */
static bool score_pairs(const fb_search *search, const fb_probes *probes, int query,
                        uint64_t columns, const fb_row_panel *panel, size_t number, fb_hits *hits)
{
    const fb_cpu_kernels *kernels = &search->call.index->kernels;
    const fb_grid *grid = &search->coding->grid;
    const int32_t *rows = search->part->coded.words + number * FB_PANEL * grid->words;
    uint64_t for_query = 0, for_column = 0;
    for (; columns; columns &= columns - 1) {
        const size_t column = (size_t)__builtin_ctzll(columns);
        const int32_t score = probes->norms[query] +
                              (panel->offsets[column] >> probes->shifts[query]) +
                              kernels->pair_product(grid, kernels->byte_bias, probes->words[query],
                                                    rows + column * grid->words);
        hits->scores[query][column] = score;
        for_query |= (uint64_t)(score <= probes->limits[query]) << column;
        for_column |= (uint64_t)(panel->limits && score <= panel->limits[column]) << column;
    }
    hits->for_query[query] = for_query;
    hits->for_column[query] = for_column;
    return (for_query | for_column) != 0;
}

uint64_t fb_search_tile(const fb_search *search, const fb_probes *probes, uint64_t active,
                        const fb_row_panel *panel, size_t number, fb_hits *hits)
{
    const fb_cpu_kernels *kernels = &search->call.index->kernels;
    const fb_grid *grid = &search->coding->grid;
    if (!panel->axis_words)
        return kernels->tile[grid->format](probes, active, panel, grid->words, hits);
    /* A query with many columns left is quicker with the whole panel. */
    const size_t most_pairs = grid->format == FB_INT8 && !kernels->quick_bytes ? 32 : 12;
    uint64_t found = 0, dense = 0;
    active = kernels->screen(probes, active, panel, search->part->axes.stages, hits);
    for (; active; active &= active - 1) {
        const int query = __builtin_ctzll(active);
        uint64_t columns = hits->for_query[query] & panel->present;
        if (panel->costs)
            columns &= kernels->at_most(panel->costs, probes->ceilings[query]);
        if (panel->components)
            columns &= ~kernels->equal(panel->components, probes->components[query]);
        if (fb_more_lanes_than(columns, most_pairs))
            dense |= active & -active;
        else if (score_pairs(search, probes, query, columns, panel, number, hits))
            found |= active & -active;
    }
    return dense ? found | kernels->tile[grid->format](probes, dense, panel, grid->words, hits)
                 : found;
}

bool fb_watch_goes_on(fb_watch *watch, int thread, size_t done, size_t total)
{
    const double interval_s = 0.01;
    if (__atomic_load_n(&watch->cancelled, __ATOMIC_RELAXED))
        return false;
    if (thread != 0 || !watch->context->progress || fb_now() < watch->next_poll)
        return true;
    const double share = watch->from + watch->span * (double)done / (double)total;
    const bool goes_on = fb_context_poll(watch->context, watch->step, share, watch->error) == FB_OK;
    watch->next_poll = fb_now() + interval_s;
    if (!goes_on)
        __atomic_store_n(&watch->cancelled, true, __ATOMIC_RELAXED);
    return goes_on;
}
