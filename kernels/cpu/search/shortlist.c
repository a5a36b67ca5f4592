#include "cpu/search/shortlist.h"

#include "index/heap.h"

enum {
    SORTED_UP_TO = 16,        /* a short list is kept sorted; a long one is sorted out at times */
    EXACT_INTEGERS = 1 << 24, /* float32 adds whole numbers exactly below this */
};

/* Room saves exact distances. A graph gets less, since a sweep holds all of its lists at once. */
static size_t spare_capacity(const fb_search *search)
{
    return search->k <= SORTED_UP_TO ? 39 : (search->question == FB_GRAPH ? 3 : 7) * search->k;
}

size_t fb_shortlist_bytes(const fb_search *search)
{
    return sizeof(fb_shortlist) + (search->k + spare_capacity(search)) * sizeof(uint64_t);
}

size_t fb_shortlist_scratch(const fb_search *search)
{
    return fb_divide_up(2 * search->k + spare_capacity(search) + FB_PANEL, 512) * 512;
}

static int32_t score_of(uint64_t key)
{
    return (int32_t)(key >> 32);
}

static uint64_t make_key(int32_t score, uint32_t row)
{
    return (uint64_t)score << 32 | row;
}

void fb_shortlist_start(const fb_search *search, fb_shortlist *list, size_t query)
{
    list->query = (uint32_t)query;
    list->spare_count = 0;
    list->due = search->k;
    for (size_t i = 0; i < search->k; i++)
        list->keys[i] = make_key(search->index->coding.no_limit, FB_NO_ROW);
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

/* Quickselect on distinct keys: keys[rank] gets its sorted place, with the lesser ones before. */
static void select_rank(uint64_t *keys, size_t count, size_t rank)
{
    for (uint64_t luck = count; count > 1;) {
        luck = luck * 6364136223846793005U + 1442695040888963407U;
        swap(&keys[(luck >> 32) * count >> 32], &keys[count - 1]);
        const uint64_t pivot = keys[count - 1];
        size_t below = 0;
        for (size_t i = 0; i < count; i++) {
            const uint64_t key = keys[i];
            swap(&keys[i], &keys[below]);
            below += key < pivot;
        }
        /* The last swap put the pivot at `below`. */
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

static const fb_row_terms *terms_of(const fb_search *search, const fb_shortlist *list)
{
    return &search->queries.terms[list->query];
}

/* Whether the k best keys are the answer as they stand. */
static bool scores_decide(const fb_search *search, const fb_shortlist *list)
{
    return terms_of(search, list)->exact && !search->costs &&
           (search->index->coding.grid.format == FB_FLOAT32 ||
            score_of(list->keys[0]) < EXACT_INTEGERS);
}

/* The cost of the query itself, below which no answer lies. */
static float floor_of(const fb_search *search, const fb_shortlist *list)
{
    return search->question == FB_OUTSIDE && search->costs
               ? search->costs->head.costs[search->queries.rows[list->query]]
               : 0;
}

int32_t fb_shortlist_limit(const fb_search *search, const fb_shortlist *list, float distance)
{
    const fb_coding *coding = &search->index->coding;
    const fb_row_terms *terms = terms_of(search, list);
    const int32_t limit = fb_score_limit(coding, terms, distance);
    const int32_t cost = search->costs ? fb_cost_score(coding, distance) - terms->discount : 0;
    return cost > limit ? cost : limit;
}

static size_t keep_within(uint64_t *keys, size_t count, int32_t limit)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = keys[i];
        keys[kept] = key;
        kept += (score_of(key) <= limit) & ((uint32_t)key != FB_NO_ROW);
    }
    return kept;
}

/* Measures the rows of the keys into `entries`, and offers them to the heap `best`. */
static void offer_exactly(const fb_search *search, const fb_shortlist *list, const uint64_t *keys,
                          size_t count, fb_neighbor *entries, fb_neighbor *best)
{
    const fb_cpu_index *index = search->index;
    for (size_t i = 0; i < count; i++)
        entries[i].row = (uint32_t)keys[i];
    index->kernels->measure(fb_row(search->queries.matrix, search->queries.rows[list->query]),
                            index->head.rows, entries, count);
    for (size_t i = 0; i < count; i++) {
        fb_neighbor *entry = &entries[i];
        if (search->question == FB_OUTSIDE && search->costs)
            entry->distance = fmaxf(fmaxf(entry->distance, floor_of(search, list)),
                                    search->costs->head.costs[entry->row]);
        if (search->question == FB_CHEAPEST) {
            const float cost = search->costs->head.costs[entry->row];
            entry->distance = entry->distance > cost ? entry->distance : cost;
            if (entry->distance == best->distance && cost != search->costs->head.costs[best->row]) {
                *best = cost < search->costs->head.costs[best->row] ? *entry : *best;
                continue;
            }
        }
        fb_heap_offer(best, search->k, *entry);
    }
}

/* Decides by exact distances, and keeps only the k best. Returns the lowered limit. */
static int32_t thin_out(const fb_search *search, fb_shortlist *list, int32_t limit,
                        fb_neighbor *scratch)
{
    const size_t k = search->k;
    const size_t count = keep_within(list->keys, k + list->spare_count, limit);
    uint64_t *keys = list->keys;
    fb_neighbor *best = scratch, *entries = scratch + k;
    fb_heap_clear(best, k);
    offer_exactly(search, list, keys, count, entries, best);

    /* The winners keep their scores, and pass through `entries` on their way back to the list. */
    size_t winners = 0;
    for (size_t i = 0; i < count; i++) {
        const bool wins = search->question == FB_CHEAPEST
                              ? entries[i].row == best->row
                              : fb_neighbor_key(entries[i]) <= fb_neighbor_key(*best);
        if (wins)
            memcpy(&entries[winners++], &keys[i], sizeof *keys);
    }
    fb_shortlist_start(search, list, list->query);
    for (size_t i = 0; i < winners; i++) {
        uint64_t key;
        memcpy(&key, &entries[i], sizeof key);
        if (k <= SORTED_UP_TO)
            push(keys, k, key);
        else
            keys[k + list->spare_count++] = key;
    }
    const int32_t proven = fb_shortlist_limit(search, list, best->distance);
    return proven < limit ? proven : limit;
}

static int32_t thin_out_if_full(const fb_search *search, fb_shortlist *list, int32_t limit,
                                fb_neighbor *scratch)
{
    const bool full = 4 * (size_t)list->spare_count > 3 * spare_capacity(search);
    return full ? thin_out(search, list, limit, scratch) : limit;
}

static int32_t keep_runners_up(const fb_search *search, fb_shortlist *list, int32_t limit,
                               const uint64_t *keys, size_t count, fb_neighbor *scratch)
{
    const size_t capacity = spare_capacity(search);
    uint64_t *spares = list->keys + search->k;
    for (size_t i = 0; i < count; i++) {
        spares[list->spare_count++] = keys[i];
        if (list->spare_count < capacity)
            continue;
        list->spare_count = (uint32_t)keep_within(spares, capacity, limit);
        limit = thin_out_if_full(search, list, limit, scratch);
    }
    return limit;
}

/* The limit that the worst of the k best proves, if that is lower. */
static inline int32_t lower_limit(const fb_search *search, const fb_shortlist *list, int32_t limit)
{
    int32_t proven = score_of(list->keys[0]);
    if (!scores_decide(search, list))
        proven = fb_score_widen(&search->index->coding, terms_of(search, list), proven);
    if (floor_of(search, list) > 0) {
        const int32_t least = fb_shortlist_limit(search, list, floor_of(search, list));
        proven = proven > least ? proven : least;
    }
    return proven < limit ? proven : limit;
}

/* Chooses a long list's k best anew, and drops the runners-up that they exclude. */
static int32_t sort_out(const fb_search *search, fb_shortlist *list, int32_t limit)
{
    const size_t k = search->k;
    uint64_t *keys = list->keys;
    size_t count = keep_within(keys, k + list->spare_count, limit);
    if (count >= k)
        select_rank(keys, count, k - 1);
    for (; count < k; count++)
        keys[count] = make_key(search->index->coding.no_limit, FB_NO_ROW);
    swap(&keys[0], &keys[k - 1]);
    limit = lower_limit(search, list, limit);
    list->spare_count =
        scores_decide(search, list) ? 0 : (uint32_t)keep_within(keys + k, count - k, limit);
    return limit;
}

/* A long list only collects, until it has grown by half. A key then costs a few steps with no
 * branch, where a heap would take log k with one each. */
static int32_t collect(const fb_search *search, fb_shortlist *list, int32_t limit,
                       const int32_t *scores, const uint32_t *rows, uint64_t lanes,
                       fb_neighbor *scratch)
{
    const size_t k = search->k;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        list->keys[k + list->spare_count++] = make_key(scores[lane], rows[lane]);
        if (list->spare_count < list->due)
            continue;
        limit = thin_out_if_full(search, list, sort_out(search, list, limit), scratch);
        list->due =
            fb_min_size(list->spare_count + (k + list->spare_count) / 2, spare_capacity(search));
    }
    return limit;
}

int32_t fb_shortlist_offer(const fb_search *search, fb_shortlist *list, int32_t limit,
                           const int32_t *scores, const uint32_t *rows, uint64_t lanes,
                           fb_neighbor *scratch)
{
    if (search->k > SORTED_UP_TO)
        return collect(search, list, limit, scores, rows, lanes, scratch);
    uint64_t left_out[FB_PANEL];
    size_t count = 0;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        left_out[count++] = push(list->keys, search->k, make_key(scores[lane], rows[lane]));
    }
    limit = lower_limit(search, list, limit);
    if (scores_decide(search, list))
        return limit;
    count = keep_within(left_out, count, limit);
    return count ? keep_runners_up(search, list, limit, left_out, count, scratch) : limit;
}

/* Makes `answers` a heap, which a short list is already. */
static void read_off_scores(const fb_search *search, const fb_shortlist *list, fb_neighbor *answers)
{
    const size_t k = search->k;
    if (k > SORTED_UP_TO)
        fb_heap_clear(answers, k);
    for (size_t i = 0; i < k; i++) {
        const int32_t score = score_of(list->keys[i]);
        fb_neighbor answer = {(uint32_t)list->keys[i], (float)score};
        if (search->index->coding.grid.format == FB_FLOAT32)
            memcpy(&answer.distance, &score, sizeof score);
        if (k > SORTED_UP_TO)
            fb_heap_offer(answers, k, answer);
        else
            answers[i] = answer;
    }
}

fb_neighbor *fb_shortlist_finish(const fb_search *search, fb_shortlist *list, int32_t limit,
                                 fb_neighbor *scratch)
{
    enum { ONE_BATCH = 8 };
    const size_t k = search->k;
    fb_neighbor *answers = search->answers + search->queries.rows[list->query] * k;
    if (k > SORTED_UP_TO)
        limit = sort_out(search, list, limit);
    if (scores_decide(search, list)) {
        read_off_scores(search, list, answers);
        fb_heap_sort(answers, k);
        return answers;
    }
    /* The likely winners go first: their distances exclude more than their scores could. */
    uint64_t *keys = list->keys;
    const size_t count = keep_within(keys, k + list->spare_count, limit);
    const size_t likely = fb_min_size(count, fb_divide_up(k, ONE_BATCH) * ONE_BATCH);
    fb_heap_clear(answers, k);
    offer_exactly(search, list, keys, likely, scratch, answers);
    if (likely < count) {
        limit = fb_shortlist_limit(search, list, answers->distance);
        offer_exactly(search, list, keys + likely,
                      keep_within(keys + likely, count - likely, limit), scratch, answers);
    }
    fb_heap_sort(answers, k);
    return answers;
}
