/* The candidates for the one answer to `outside` or `cheapest`. A row's value is its distance,
 * raised to its cost and, for `outside`, to the query's. */
#include "cpu/search/candidates.h"

static size_t key_count(const fb_search *search)
{
    return search->coded.terms ? FB_SPARE_KEYS : 0;
}

static float cost_of(const fb_call_search *call, uint32_t row)
{
    return call->costs ? call->costs->head.costs[row] : 0;
}

/* The value of a row at that distance. */
static float value_of(const fb_call_search *call, const fb_contenders *list, float cost,
                      float distance)
{
    const bool mutual = call->costs && call->question == FB_OUTSIDE;
    return fb_reachability(distance, cost, mutual ? cost_of(call, call->rows[list->place]) : 0);
}

/* What settles a tie between equal values. */
static uint64_t tie_key(const fb_call_search *call, uint32_t row)
{
    const bool by_cost = call->question == FB_CHEAPEST;
    return row == FB_NO_ROW ? UINT64_MAX
                            : fb_neighbor_key((fb_neighbor){row, by_cost ? cost_of(call, row) : 0});
}

static void enter(const fb_search *search, fb_contenders *list, uint32_t row, float value)
{
    if (value > list->best.distance ||
        (value == list->best.distance &&
         tie_key(&search->call, row) > tie_key(&search->call, list->best.row)))
        return;
    list->best = (fb_neighbor){row, value};
    if (value < list->limits.distance)
        fb_limits_lower(&list->limits, fb_limits_of_distance(search->coding, list->terms, value));
}

static uint32_t barred_for(const fb_call_search *call, const fb_contenders *list)
{
    return call->barred[fb_search_row(call, list->place)];
}

/* The search is complete only up to the component's bound, which stands in as the best so far. */
static void start(const fb_search *search, fb_contenders *list)
{
    const fb_call_search *call = &search->call;
    list->spare_count = 0;
    list->best = search->resumes ? call->answers[list->place] : fb_no_neighbor();
    if (call->bounds) {
        const uint32_t bits =
            __atomic_load_n(&call->bounds[barred_for(call, list)], __ATOMIC_RELAXED);
        if (bits < fb_float_bits(list->best.distance))
            list->best = (fb_neighbor){FB_NO_ROW, fb_exact_distance(NULL, (int32_t)bits)};
    }
    list->limits = fb_limits_of_distance(search->coding, list->terms, list->best.distance);
    /* If the query's own cost is above the bound, every row is. */
    if (value_of(call, list, 0, 0) > list->best.distance)
        list->limits.score = list->limits.axes = -1;
}

static void measure_spares(const fb_search *search, fb_contenders *list, fb_neighbor *scratch)
{
    const size_t count = fb_keep_within(list->keys, list->spare_count, list->limits.score);
    list->spare_count = 0;
    if (count > 0)
        fb_measure_keys(search, list, list->keys, count, scratch);
    for (size_t i = 0; i < count; i++)
        enter(search, list, scratch[i].row,
              value_of(&search->call, list, cost_of(&search->call, scratch[i].row),
                       scratch[i].distance));
}

static void offer_row(const fb_search *search, fb_contenders *list, int32_t score, uint32_t row,
                      float cost, fb_neighbor *scratch)
{
    if (cost > list->limits.distance)
        return;
    if (fb_score_is_exact(list->terms, score)) {
        enter(search, list, row,
              value_of(&search->call, list, cost, fb_exact_distance(list->terms, score)));
        return;
    }
    const float floor = value_of(&search->call, list, cost, 0);
    if (floor < list->limits.distance) {
        fb_limits limits = fb_limits_of_score(search->coding, list->terms, score);
        if (floor > 0)
            limits = fb_limits_of_distance(search->coding, list->terms,
                                           fb_reachability(limits.distance, floor, 0));
        fb_limits_lower(&list->limits, limits);
    }
    list->keys[list->spare_count++] = fb_make_key(score, row);
    if (list->spare_count < FB_SPARE_KEYS)
        return;
    list->spare_count = (uint32_t)fb_keep_within(list->keys, FB_SPARE_KEYS, list->limits.score);
    if (list->spare_count > FB_SPARE_KEYS / 2)
        measure_spares(search, list, scratch);
}

static void offer_lanes(const fb_search *search, fb_contenders *list, const int32_t *scores,
                        size_t panel, uint64_t lanes, fb_neighbor *scratch)
{
    const fb_call_search *call = &search->call;
    for (; lanes; lanes &= lanes - 1) {
        const size_t lane = (size_t)__builtin_ctzll(lanes), slot = panel * FB_PANEL + lane;
        if (scores[lane] > list->limits.score)
            continue;
        const int32_t cost =
            call->costs ? call->costs->by_slot[search->part->first_slot + slot] : 0;
        offer_row(search, list, scores[lane], search->part->coded.rows[slot],
                  fb_exact_distance(NULL, cost), scratch);
    }
}

/* Of many lanes the nearest goes first, and most of the others then need no look. */
static void offer(const fb_search *search, fb_contenders *list, const int32_t *scores, size_t panel,
                  uint64_t lanes, fb_neighbor *scratch)
{
    const fb_cpu_kernels *kernels = &search->call.index->kernels;
    if (fb_more_lanes_than(lanes, 2)) {
        const uint64_t nearest =
            lanes & kernels->at_most(scores, kernels->bound_rank(scores, lanes, 1));
        offer_lanes(search, list, scores, panel, nearest, scratch);
        lanes &= ~nearest & kernels->at_most(scores, list->limits.score);
    }
    offer_lanes(search, list, scores, panel, lanes, scratch);
}

static bool wins_ties(const fb_search *search, const fb_contenders *list, int32_t cost,
                      uint32_t row)
{
    const uint64_t key = fb_make_key(search->call.question == FB_CHEAPEST ? cost : 0, row);
    return tie_key(&search->call, list->best.row) < key;
}

static void finish(const fb_search *search, fb_contenders *list, fb_neighbor *scratch)
{
    const fb_call_search *call = &search->call;
    measure_spares(search, list, scratch);
    call->answers[list->place] = list->best;
    if (!call->bounds || list->best.row == FB_NO_ROW)
        return;
    /* Two threads may overwrite each other's bounds; either is the length of a real edge. */
    uint32_t *bound = &call->bounds[barred_for(call, list)];
    if (fb_float_bits(list->best.distance) < __atomic_load_n(bound, __ATOMIC_RELAXED))
        __atomic_store_n(bound, fb_float_bits(list->best.distance), __ATOMIC_RELAXED);
}

const fb_candidate_keeper fb_contest = {key_count, start, offer, wins_ties, finish};
