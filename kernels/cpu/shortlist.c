#include "cpu/shortlist.h"

#include "scan/heap.h"

enum {
    SORTED_UP_TO = 16,        /* a shorter heap is kept sorted, worst first, with no branches */
    EXACT_INTEGERS = 1 << 24, /* float32 adds whole numbers exactly below this */
};

static size_t spare_capacity(size_t k)
{
    return k <= SORTED_UP_TO ? 39 : 3 * k;
}

size_t fb_shortlist_bytes(size_t k)
{
    return sizeof(fb_shortlist) + (k + spare_capacity(k)) * sizeof(uint64_t);
}

size_t fb_shortlist_scratch(size_t k)
{
    return fb_divide_up(2 * k + spare_capacity(k) + FB_PANEL, 512) * 512;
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
    for (size_t i = 0; i < search->k; i++)
        list->keys[i] = make_key(search->index->coding.no_limit, FB_NO_ROW);
}

/* Puts `key` among the k best if it belongs there, and returns the key that is left out. */
static inline uint64_t push(uint64_t *best, size_t k, uint64_t key)
{
    const uint64_t worst = best[0];
    if (k <= SORTED_UP_TO) {
        uint64_t held = worst;
        for (size_t i = 0; i + 1 < k; i++) {
            const uint64_t next = best[i + 1], lower = held < key ? held : key;
            best[i] = next > lower ? next : lower;
            held = next;
        }
        best[k - 1] = held < key ? held : key;
    } else if (key < worst) {
        size_t at = 0;
        for (size_t child = 1; child < k; child = 2 * at + 1) {
            child += (child + 1 < k) & (best[child + 1] > best[child]);
            if (best[child] <= key)
                break;
            best[at] = best[child];
            at = child;
        }
        best[at] = key;
    }
    return key < worst ? worst : key;
}

static const fb_row_terms *terms_of(const fb_search *search, const fb_shortlist *list)
{
    return &search->queries.terms[list->query];
}

/* Whether the k best keys are the answer as they stand. */
static bool scores_decide(const fb_search *search, const fb_shortlist *list)
{
    return terms_of(search, list)->exact && search->question != FB_CHEAPEST &&
           (search->index->coding.grid.format == FB_FLOAT32 ||
            score_of(list->keys[0]) < EXACT_INTEGERS);
}

/* No row as good as `answer` scores more than this. */
static int32_t limit_of(const fb_search *search, const fb_shortlist *list, fb_neighbor answer)
{
    const fb_coding *coding = &search->index->coding;
    const fb_row_terms *terms = terms_of(search, list);
    const int32_t limit = fb_score_limit(coding, terms, answer.distance);
    const int32_t cost = search->question == FB_CHEAPEST
                             ? fb_cost_score(coding, answer.distance) - terms->discount
                             : 0;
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
        if (search->question == FB_CHEAPEST) {
            const float cost = index->costs[entry->row];
            entry->distance = entry->distance > cost ? entry->distance : cost;
            if (entry->distance == best->distance && cost != index->costs[best->row]) {
                *best = cost < index->costs[best->row] ? *entry : *best;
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

    /* The winners keep their scores, and pass through `entries` on their way back to the heap. */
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
        push(keys, k, key);
    }
    const int32_t proven = limit_of(search, list, *best);
    return proven < limit ? proven : limit;
}

static int32_t keep_runners_up(const fb_search *search, fb_shortlist *list, int32_t limit,
                               const uint64_t *keys, size_t count, fb_neighbor *scratch)
{
    const size_t k = search->k, capacity = spare_capacity(k);
    uint64_t *spares = list->keys + k;
    for (size_t i = 0; i < count; i++) {
        spares[list->spare_count++] = keys[i];
        if (list->spare_count < capacity)
            continue;
        list->spare_count = (uint32_t)keep_within(spares, capacity, limit);
        if (4 * (size_t)list->spare_count > 3 * capacity)
            limit = thin_out(search, list, limit, scratch);
    }
    return limit;
}

int32_t fb_shortlist_offer(const fb_search *search, fb_shortlist *list, int32_t limit,
                           const int32_t *scores, const uint32_t *rows, uint64_t lanes,
                           fb_neighbor *scratch)
{
    uint64_t left_out[FB_PANEL];
    size_t count = 0;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        left_out[count++] = push(list->keys, search->k, make_key(scores[lane], rows[lane]));
    }
    const int32_t worst = score_of(list->keys[0]);
    if (scores_decide(search, list))
        return worst < limit ? worst : limit;
    const int32_t widened = fb_score_widen(&search->index->coding, terms_of(search, list), worst);
    limit = widened < limit ? widened : limit;
    count = keep_within(left_out, count, limit);
    return count ? keep_runners_up(search, list, limit, left_out, count, scratch) : limit;
}

static void read_off_scores(const fb_search *search, const fb_shortlist *list, fb_neighbor *answers)
{
    for (size_t i = 0; i < search->k; i++) {
        const int32_t score = score_of(list->keys[i]);
        answers[i] = (fb_neighbor){(uint32_t)list->keys[i], (float)score};
        if (search->index->coding.grid.format == FB_FLOAT32)
            memcpy(&answers[i].distance, &score, sizeof score);
    }
}

fb_neighbor *fb_shortlist_finish(const fb_search *search, fb_shortlist *list, int32_t limit,
                                 fb_neighbor *scratch)
{
    enum { ONE_BATCH = 8 };
    const size_t k = search->k;
    fb_neighbor *answers = search->answers + search->queries.rows[list->query] * k;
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
        limit = limit_of(search, list, *answers);
        offer_exactly(search, list, keys + likely,
                      keep_within(keys + likely, count - likely, limit), scratch, answers);
    }
    fb_heap_sort(answers, k);
    return answers;
}
