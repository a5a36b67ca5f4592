/* The candidates for the k nearest: the k best keys, with their worst first, and then the
 * runners-up that the error bound cannot yet exclude. */
#include "cpu/search/candidates.h"

#include "index/heap.h"

/* A short list is kept sorted; a long one is sorted out at times. */
enum { SORTED_UP_TO = FB_MOST_RANK };

/* Room saves exact distances. A graph gets less, since a sweep holds all of its lists at once. */
static size_t spare_capacity(const fb_search *search)
{
    const size_t k = search->call.k;
    if (k <= SORTED_UP_TO)
        return search->coded.terms ? FB_SPARE_KEYS : 0;
    return (search->call.question == FB_GRAPH ? 3 : 7) * k;
}

static size_t key_count(const fb_search *search)
{
    return search->call.k + spare_capacity(search);
}

static fb_neighbor *answers_of(const fb_search *search, const fb_contenders *list)
{
    return search->call.answers + list->place * search->call.k;
}

static uint64_t no_key(const fb_search *search)
{
    return fb_make_key(fb_no_limits(search->coding).score, FB_NO_ROW);
}

static void clear(const fb_search *search, fb_contenders *list)
{
    list->spare_count = 0;
    list->due = (uint32_t)search->call.k;
    for (size_t i = 0; i < search->call.k; i++)
        list->keys[i] = no_key(search);
}

static void limit_to_distance(const fb_search *search, fb_contenders *list, float distance)
{
    fb_limits_lower(&list->limits, fb_limits_of_distance(search->coding, list->terms, distance));
}

static void limit_to_score(const fb_search *search, fb_contenders *list, int32_t score)
{
    if (score < list->limits.score)
        fb_limits_lower(&list->limits, fb_limits_of_score(search->coding, list->terms, score));
}

static void start(const fb_search *search, fb_contenders *list)
{
    clear(search, list);
    if (search->resumes)
        limit_to_distance(search, list, answers_of(search, list)[search->call.k - 1].distance);
}

/* Puts `key` among the k best of a short list if it belongs there, with no branches, and returns
 * the key that is left out. */
static inline uint64_t push(uint64_t *best, size_t k, uint64_t key)
{
    const uint64_t worst = best[0];
    uint64_t held = worst;
    for (size_t i = 0; i + 1 < k; i++) {
        const uint64_t next = best[i + 1], lower = held < key ? held : key;
        best[i] = next > lower ? next : lower;
        held = next;
    }
    best[k - 1] = held < key ? held : key;
    return key < worst ? worst : key;
}

static void swap(uint64_t *a, uint64_t *b)
{
    const uint64_t held = *a;
    *a = *b;
    *b = held;
}

/* Quickselect on distinct keys: keys[rank] gets its sorted place, with the lesser ones before. The
 * greater ones wait in `room`, so that no step reads what the last one wrote. */
static void select_rank(uint64_t *keys, size_t count, size_t rank, fb_neighbor *room)
{
    for (uint64_t luck = count; count > 1;) {
        luck = luck * 6364136223846793005U + 1442695040888963407U;
        swap(&keys[(luck >> 32) * count >> 32], &keys[count - 1]);
        const uint64_t pivot = keys[count - 1];
        size_t below = 0;
        for (size_t i = 0; i + 1 < count; i++) {
            const uint64_t key = keys[i];
            keys[below] = key;
            memcpy(&room[i - below], &key, sizeof key);
            below += key < pivot;
        }
        keys[below] = pivot;
        memcpy(keys + below + 1, room, (count - below - 1) * sizeof *keys);
        if (rank == below)
            return;
        if (rank < below) {
            count = below;
        } else {
            keys += below + 1;
            count -= below + 1;
            rank -= below + 1;
        }
    }
}

/* Whether the k best keys are the answer as they stand. */
static bool scores_decide(const fb_contenders *list)
{
    return fb_score_is_exact(list->terms, fb_key_score(list->keys[0]));
}

/* Measures the rows of the keys into `entries`, and offers them to the heap `best`. */
static void offer_exactly(const fb_search *search, const fb_contenders *list, const uint64_t *keys,
                          size_t count, fb_neighbor *entries, fb_neighbor *best)
{
    fb_measure_keys(search, list, keys, count, entries);
    for (size_t i = 0; i < count; i++)
        fb_heap_offer(best, search->call.k, entries[i]);
}

/* Decides by exact distances, and keeps only the k best. */
static void thin_out(const fb_search *search, fb_contenders *list, fb_neighbor *scratch)
{
    const size_t k = search->call.k;
    uint64_t *keys = list->keys;
    const size_t count = fb_keep_within(keys, k + list->spare_count, list->limits.score);
    fb_neighbor *best = scratch, *entries = scratch + k;
    fb_heap_clear(best, k);
    offer_exactly(search, list, keys, count, entries, best);

    /* The winners keep their scores, and pass through `entries` on their way back to the list. */
    size_t winners = 0;
    for (size_t i = 0; i < count; i++) {
        if (fb_neighbor_key(entries[i]) <= fb_neighbor_key(*best))
            memcpy(&entries[winners++], &keys[i], sizeof *keys);
    }
    clear(search, list);
    for (size_t i = 0; i < winners; i++) {
        uint64_t key;
        memcpy(&key, &entries[i], sizeof key);
        if (k <= SORTED_UP_TO)
            push(keys, k, key);
        else
            keys[k + list->spare_count++] = key;
    }
    limit_to_distance(search, list, best->distance);
}

static void thin_out_if_full(const fb_search *search, fb_contenders *list, fb_neighbor *scratch)
{
    if (4 * (size_t)list->spare_count > 3 * spare_capacity(search))
        thin_out(search, list, scratch);
}

static void keep_runners_up(const fb_search *search, fb_contenders *list, const uint64_t *keys,
                            size_t count, fb_neighbor *scratch)
{
    uint64_t *spares = list->keys + search->call.k;
    for (size_t i = 0; i < count; i++) {
        spares[list->spare_count++] = keys[i];
        if (list->spare_count < FB_SPARE_KEYS)
            continue;
        list->spare_count = (uint32_t)fb_keep_within(spares, FB_SPARE_KEYS, list->limits.score);
        thin_out_if_full(search, list, scratch);
    }
}

/* Chooses a long list's k best anew, and drops the runners-up that they exclude. */
static void sort_out(const fb_search *search, fb_contenders *list, fb_neighbor *scratch)
{
    const size_t k = search->call.k;
    uint64_t *keys = list->keys;
    size_t count = fb_keep_within(keys, k + list->spare_count, list->limits.score);
    if (count >= k)
        select_rank(keys, count, k - 1, scratch);
    for (; count < k; count++)
        keys[count] = no_key(search);
    swap(&keys[0], &keys[k - 1]);
    limit_to_score(search, list, fb_key_score(keys[0]));
    list->spare_count =
        scores_decide(list) ? 0 : (uint32_t)fb_keep_within(keys + k, count - k, list->limits.score);
}

/* A long list only collects, until it has grown by half. A key then costs a few steps with no
 * branch, where a heap would take log k with one each. */
static void collect(const fb_search *search, fb_contenders *list, const int32_t *scores,
                    const uint32_t *rows, uint64_t lanes, fb_neighbor *scratch)
{
    const size_t k = search->call.k;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        list->keys[k + list->spare_count++] = fb_make_key(scores[lane], rows[lane]);
        if (list->spare_count < list->due)
            continue;
        sort_out(search, list, scratch);
        thin_out_if_full(search, list, scratch);
        list->due = (uint32_t)fb_min_size(list->spare_count + (k + list->spare_count) / 2,
                                          spare_capacity(search));
    }
}

static void offer(const fb_search *search, fb_contenders *list, const int32_t *scores, size_t panel,
                  uint64_t lanes, fb_neighbor *scratch)
{
    const fb_cpu_kernels *kernels = &search->call.index->kernels;
    const uint32_t *rows = search->part->coded.rows + panel * FB_PANEL;
    const size_t k = search->call.k;
    if (k > SORTED_UP_TO) {
        collect(search, list, scores, rows, lanes, scratch);
        return;
    }
    /* Many lanes exclude most of each other. */
    if (fb_more_lanes_than(lanes, k + 4)) {
        limit_to_score(search, list, kernels->bound_rank(scores, lanes, k));
        lanes &= kernels->at_most(scores, list->limits.score);
    }
    uint64_t left_out[FB_PANEL];
    size_t count = 0;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        left_out[count++] = push(list->keys, k, fb_make_key(scores[lane], rows[lane]));
    }
    limit_to_score(search, list, fb_key_score(list->keys[0]));
    if (!scores_decide(list))
        keep_runners_up(search, list, left_out, fb_keep_within(left_out, count, list->limits.score),
                        scratch);
}

static bool wins_ties(const fb_search *search, const fb_contenders *list, int32_t cost,
                      uint32_t row)
{
    (void)search, (void)cost;
    return list->keys[0] < fb_make_key(list->limits.score, row);
}

static fb_neighbor read_off(const fb_contenders *list, uint64_t key)
{
    return (fb_neighbor){(uint32_t)key, fb_exact_distance(list->terms, fb_key_score(key))};
}

/* A list that is sorted backwards is a heap. */
static void start_heap(const fb_search *search, fb_neighbor *answers)
{
    const size_t k = search->call.k;
    if (!search->resumes)
        fb_heap_clear(answers, k);
    for (size_t i = 0; search->resumes && i < k / 2; i++) {
        const fb_neighbor held = answers[i];
        answers[i] = answers[k - 1 - i];
        answers[k - 1 - i] = held;
    }
}

static void finish(const fb_search *search, fb_contenders *list, fb_neighbor *scratch)
{
    enum { ONE_BATCH = 8 };
    const size_t k = search->call.k;
    fb_neighbor *answers = answers_of(search, list);
    uint64_t *keys = list->keys;
    if (k > SORTED_UP_TO) {
        sort_out(search, list, scratch);
    } else if (scores_decide(list) && !search->resumes) {
        for (size_t i = 0; i < k; i++)
            answers[i] = read_off(list, keys[k - 1 - i]);
        return;
    }
    start_heap(search, answers);
    if (scores_decide(list)) {
        for (size_t i = 0; i < k; i++)
            fb_heap_offer(answers, k, read_off(list, keys[i]));
    } else {
        /* The likely winners go first: their distances exclude more than their scores could. */
        const size_t count = fb_keep_within(keys, k + list->spare_count, list->limits.score);
        const size_t likely = fb_min_size(count, fb_divide_up(k, ONE_BATCH) * ONE_BATCH);
        offer_exactly(search, list, keys, likely, scratch, answers);
        if (likely < count) {
            limit_to_distance(search, list, answers->distance);
            offer_exactly(search, list, keys + likely,
                          fb_keep_within(keys + likely, count - likely, list->limits.score),
                          scratch, answers);
        }
    }
    fb_heap_sort(answers, k);
}

const fb_candidate_keeper fb_shortlist = {key_count, start, offer, wins_ties, finish};
