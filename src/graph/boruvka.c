/* Boruvka's algorithm (1926) over neighbour lists.
 *
 * In each round a component joins the one at the end of its lightest edge. A row offers the first
 * entry of its list that lies outside its component. Once its list is used up, all it knows is a
 * floor: nothing outside is nearer than the last entry was. While some row's floor does not exceed
 * the lightest edge offered, its component is unsure, and waits. When enough of the components
 * wait, their unsure rows are scanned again. The largest is never scanned: the others come to it.
 *
 * Rows go by their position in the index's order, where neighbours share cache lines. */
#include "graph/boruvka.h"

#include "core/clock.h"
#include "core/memory.h"
#include "graph/merge.h"

#include <math.h>

#define NO_OFFER ((uint64_t)fb_float_bits(INFINITY) << 32 | FB_NO_ROW)

typedef struct {
    const fb_index *index;
    const fb_row_costs *costs;
    const fb_neighbor *row_lists;
    size_t k, count;
    fb_threads threads;
    uint32_t *positions; /* by row */

    /* By position. The lists name positions too. */
    const uint32_t *rows;
    fb_neighbor *lists;
    uint8_t *cursors;
    fb_neighbor *nearest; /* the nearest outside; if that is unknown, FB_NO_ROW and a floor */
    uint32_t *components;

    /* By component. */
    size_t component_count, waiting;
    uint32_t largest;
    uint64_t *lightest; /* the distance of its lightest offer, then the position that made it */
    bool *unsure;
    uint32_t *targets, *numbers;

    /* For `outside`. */
    size_t unsure_count;
    uint32_t *unsure_positions, *unsure_rows, *row_components;
    float *bounds;
    fb_neighbor *found;

    fb_edge *edges;
    size_t edge_count;
} forest_growth;

static void each(forest_growth *growth, size_t count, fb_loop_body *body)
{
    fb_parallel_for(growth->threads, count, FB_GRAPH_GRAIN, body, growth);
}

static fb_edge offered_edge(const forest_growth *growth, uint64_t offer)
{
    const fb_neighbor nearest = growth->nearest[(uint32_t)offer];
    return fb_edge_between(growth->rows[(uint32_t)offer], growth->rows[nearest.row],
                           nearest.distance);
}

static bool is_lighter(const forest_growth *growth, uint64_t offer, uint64_t held)
{
    if (offer >> 32 != held >> 32 || held == NO_OFFER)
        return offer < held;
    return fb_edge_before(offered_edge(growth, offer), offered_edge(growth, held));
}

static void make_offer(const forest_growth *growth, uint32_t component, uint64_t offer)
{
    uint64_t *lightest = &growth->lightest[component];
    uint64_t held = __atomic_load_n(lightest, __ATOMIC_ACQUIRE);
    while (offer >> 32 <= held >> 32 && is_lighter(growth, offer, held) &&
           !__atomic_compare_exchange_n(lightest, &held, offer, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        continue;
}

static uint64_t offer_of(const forest_growth *growth, size_t at)
{
    return (uint64_t)fb_float_bits(growth->nearest[at].distance) << 32 | at;
}

/* Sorts the rows out first, with no branch, since few have anything to do. */
static void offer_listed_edges(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const forest_growth *growth = state;
    const uint32_t *components = growth->components;
    fb_neighbor *nearest = growth->nearest;
    uint32_t listed[FB_GRAPH_GRAIN], inside[FB_GRAPH_GRAIN];
    bool flags[FB_GRAPH_GRAIN];
    for (size_t i = 0; i < end - first; i++) {
        listed[i] = (uint32_t)(first + i);
        flags[i] = nearest[first + i].row != FB_NO_ROW;
    }
    const size_t count = fb_keep_flagged(listed, flags, end - first);
    for (size_t i = 0; i < count; i++) {
        inside[i] = listed[i];
        flags[i] = components[nearest[listed[i]].row] == components[listed[i]];
    }
    for (size_t left = count; (left = fb_keep_flagged(inside, flags, left)) > 0;) {
        for (size_t i = 0; i < left; i++) {
            const uint32_t at = inside[i], cursor = growth->cursors[at];
            const uint32_t more = cursor + 1 < growth->k;
            growth->cursors[at] = (uint8_t)(cursor + more);
            const fb_neighbor next = growth->lists[at * growth->k + cursor + more];
            const uint32_t row = next.row | (more - 1);
            nearest[at] =
                (fb_neighbor){row, fb_reachability(next.distance, nearest[at].distance, 0)};
            flags[i] =
                (row != FB_NO_ROW) & (components[row == FB_NO_ROW ? at : row] == components[at]);
        }
    }
    for (size_t i = 0; i < count; i++)
        flags[i] = nearest[listed[i]].row != FB_NO_ROW;
    for (size_t i = 0, offers = fb_keep_flagged(listed, flags, count); i < offers; i++)
        make_offer(growth, components[listed[i]], offer_of(growth, listed[i]));
}

static void find_unsure_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    forest_growth *growth = state;
    uint32_t unsure[FB_GRAPH_GRAIN];
    bool flags[FB_GRAPH_GRAIN];
    size_t kept = 0, waiting = 0;
    for (size_t i = 0; i < end - first; i++) {
        const size_t at = first + i;
        const fb_neighbor nearest = growth->nearest[at];
        unsure[i] = (uint32_t)at;
        flags[i] = (nearest.row == FB_NO_ROW) & (fb_float_bits(nearest.distance) <=
                                                 growth->lightest[growth->components[at]] >> 32);
    }
    const size_t count = fb_keep_flagged(unsure, flags, end - first);
    for (size_t i = 0; i < count; i++) {
        const uint32_t component = growth->components[unsure[i]];
        bool *flag = &growth->unsure[component];
        if (!__atomic_load_n(flag, __ATOMIC_RELAXED))
            waiting +=
                !__atomic_exchange_n(flag, true, __ATOMIC_RELAXED) && component != growth->largest;
        unsure[kept] = unsure[i];
        kept += component != growth->largest;
    }
    fb_claim(&growth->waiting, waiting);
    memcpy(growth->unsure_positions + fb_claim(&growth->unsure_count, kept), unsure,
           kept * sizeof *unsure);
}

static void prepare_rescan(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const forest_growth *growth = state;
    for (size_t at = first; at < end; at++)
        growth->row_components[growth->rows[at]] = growth->components[at];
    for (size_t i = first; i < end && i < growth->unsure_count; i++)
        growth->unsure_rows[i] = growth->rows[growth->unsure_positions[i]];
    for (size_t component = first; component < end && component < growth->component_count;
         component++) {
        const uint32_t bits = (uint32_t)(growth->lightest[component] >> 32);
        memcpy(&growth->bounds[component], &bits, sizeof bits);
        growth->unsure[component] &= component == growth->largest;
    }
}

static void offer_found_edges(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const forest_growth *growth = state;
    for (size_t i = first; i < end; i++) {
        const uint32_t at = growth->unsure_positions[i];
        const fb_neighbor found = growth->found[i];
        if (found.row != FB_NO_ROW) {
            growth->nearest[at] = (fb_neighbor){growth->positions[found.row], found.distance};
            growth->cursors[at] = (uint8_t)(growth->k - 1);
            make_offer(growth, growth->components[at], offer_of(growth, at));
        } else if (found.distance > growth->nearest[at].distance) {
            growth->nearest[at].distance = found.distance;
        }
    }
}

/* Edges are totally ordered, so the only cycle possible is two components choosing the same one. */
static void take_edges(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    forest_growth *growth = state;
    fb_edge taken[FB_GRAPH_GRAIN];
    size_t count = 0;
    for (size_t component = first; component < end; component++) {
        growth->targets[component] = (uint32_t)component;
        if (growth->unsure[component])
            continue;
        const uint64_t offer = growth->lightest[component];
        const uint32_t far = growth->nearest[(uint32_t)offer].row, other = growth->components[far];
        const bool stays = (component < other) & !growth->unsure[other] &
                           ((uint32_t)growth->lightest[other] == far) &
                           (growth->nearest[far].row == (uint32_t)offer);
        growth->targets[component] = stays ? (uint32_t)component : other;
        taken[component - first] = offered_edge(growth, offer);
    }
    for (size_t component = first; component < end; component++) {
        taken[count] = taken[component - first];
        count += growth->targets[component] != component;
    }
    memcpy(growth->edges + fb_claim(&growth->edge_count, count), taken, count * sizeof *taken);
}

static void renumber(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const forest_growth *growth = state;
    for (size_t at = first; at < end; at++)
        growth->components[at] = growth->numbers[growth->components[at]];
    for (size_t component = first; component < end && component < growth->component_count;
         component++) {
        growth->lightest[component] = NO_OFFER;
        growth->unsure[component] = false;
    }
}

/* The commonest in a sample. Any choice gives the same tree. */
static uint32_t guess_largest(const forest_growth *growth)
{
    enum { SAMPLE = 64 };
    uint32_t sample[SAMPLE], largest = 0;
    for (size_t i = 0; i < SAMPLE; i++)
        sample[i] = growth->components[i * growth->count / SAMPLE];
    for (size_t i = 0, most = 0; i < SAMPLE; i++) {
        size_t count = 0;
        for (size_t j = 0; j < SAMPLE; j++)
            count += sample[j] == sample[i];
        largest = count > most ? sample[i] : largest;
        most = fb_max_size(most, count);
    }
    return largest;
}

static void find_positions(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const forest_growth *growth = state;
    for (size_t at = first; at < end; at++)
        growth->positions[growth->rows[at]] = (uint32_t)at;
}

static void start_rows(void *state, size_t first, size_t end, int thread)
{
    enum { AHEAD = 16 };
    (void)thread;
    const forest_growth *growth = state;
    const size_t k = growth->k;
    for (size_t at = first; at < end; at++) {
        const fb_neighbor *soon =
            growth->row_lists + growth->rows[at + AHEAD < end ? at + AHEAD : at] * k;
        __builtin_prefetch(soon);
        __builtin_prefetch(soon + k - 1);
        __builtin_prefetch(&growth->positions[growth->rows[at + AHEAD < end ? at + AHEAD : at]]);
        const fb_neighbor *list = growth->row_lists + growth->rows[at] * k;
        for (size_t i = 0; i < k; i++)
            growth->lists[at * k + i] =
                (fb_neighbor){list[i].row == FB_NO_ROW ? FB_NO_ROW : growth->positions[list[i].row],
                              list[i].distance};
        growth->nearest[at] = growth->lists[at * k];
        growth->cursors[at] = 0;
        growth->components[at] = (uint32_t)at;
        growth->lightest[at] = NO_OFFER;
        growth->unsure[at] = false;
    }
}

static fb_status grow(forest_growth *growth, fb_context *context, fb_error *error)
{
    double time = fb_now();
    each(growth, growth->count, find_positions);
    each(growth, growth->count, start_rows);
    while (growth->component_count > 1) {
        FB_TRY(fb_context_poll(context, "tree", (double)growth->edge_count / (double)growth->count,
                               error));
        growth->largest = guess_largest(growth);
        growth->waiting = growth->unsure_count = 0;
        each(growth, growth->count, offer_listed_edges);
        each(growth, growth->count, find_unsure_rows);
        if (fb_rescan_patience(growth->index) * growth->waiting >= growth->component_count - 1) {
            each(growth, growth->count, prepare_rescan);
            fb_trace_phase(&context->trace, "tree", time);
            const fb_outside_query query = {growth->row_components, growth->bounds,
                                            growth->unsure_rows, growth->unsure_count,
                                            growth->costs};
            FB_TRY(
                growth->index->ops->outside(growth->index, &query, growth->found, context, error));
            time = fb_now();
            each(growth, growth->unsure_count, offer_found_edges);
        }
        each(growth, growth->component_count, take_edges);
        growth->component_count = fb_merge_components(growth->targets, growth->component_count,
                                                      growth->numbers, growth->threads);
        each(growth, growth->count, renumber);
    }
    fb_trace_phase(&context->trace, "tree", time);
    return FB_OK;
}

static void allocate(forest_growth *growth, fb_arena *arena)
{
    const size_t rows = growth->index->rows.rows, count = growth->count;
    growth->positions = fb_arena_alloc(arena, rows, sizeof(uint32_t));
    growth->lists = fb_arena_alloc(arena, count, growth->k * sizeof(fb_neighbor));
    growth->cursors = fb_arena_alloc(arena, count, sizeof(uint8_t));
    growth->nearest = fb_arena_alloc(arena, count, sizeof(fb_neighbor));
    growth->components = fb_arena_alloc(arena, count, sizeof(uint32_t));
    growth->lightest = fb_arena_alloc(arena, count, sizeof(uint64_t));
    growth->unsure = fb_arena_alloc(arena, count, sizeof(bool));
    growth->targets = growth->unsure_positions = fb_arena_alloc(arena, count, sizeof(uint32_t));
    growth->numbers = growth->unsure_rows = fb_arena_alloc(arena, count, sizeof(uint32_t));
    growth->row_components =
        (count < rows ? fb_arena_zero : fb_arena_alloc)(arena, rows, sizeof(uint32_t));
    growth->bounds = fb_arena_alloc(arena, rows, sizeof(float));
    growth->found = fb_arena_alloc(arena, count, sizeof(fb_neighbor));
}

fb_status fb_boruvka(const fb_index *index, const fb_row_costs *costs, const fb_neighbor *lists,
                     size_t k, fb_edge *edges, size_t *count, fb_context *context, fb_error *error)
{
    const size_t rows = index->rows.rows;
    fb_arena arena = {0};
    uint32_t *kept = index->order ? NULL : fb_arena_alloc(&arena, rows, sizeof *kept);
    forest_growth growth = {index,
                            costs,
                            lists,
                            k,
                            .threads = fb_context_threads(context),
                            .rows = index->order ? index->order : kept,
                            .edges = edges};
    growth.count = kept || index->original ? 0 : rows;
    for (uint32_t row = 0; (kept || index->original) && row < rows; row++) {
        if (kept)
            kept[growth.count] = row;
        growth.count += !index->original || index->original[row] == row;
    }
    growth.component_count = growth.count;
    allocate(&growth, &arena);
    const fb_status status = arena.failed ? FB_OUT_OF_MEMORY(error) : grow(&growth, context, error);
    *count = growth.edge_count;
    fb_arena_free(&arena);
    return status;
}
