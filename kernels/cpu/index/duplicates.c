#include "cpu/index/duplicates.h"

enum { GRAIN = 2048 };

/* A hash table that all threads fill at once. A slot ends up with the lowest of its equal rows. */
typedef struct {
    fb_matrix rows;
    const uint32_t *hashes;
    uint32_t *table, *original, *members;
    size_t slots;
    bool repeats;
} row_table;

static bool same_row(const row_table *set, uint32_t a, uint32_t b)
{
    if (set->hashes[a] != set->hashes[b])
        return false;
    const float *x = fb_row(set->rows, a), *y = fb_row(set->rows, b);
    int same = 1;
    for (size_t f = 0; f < set->rows.features; f++)
        same &= x[f] == y[f];
    return same;
}

static void clear_table(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    memset(((row_table *)state)->table + first, 0xff, (end - first) * sizeof(uint32_t));
}

static size_t first_slot(const row_table *set, size_t row)
{
    return set->hashes[row] * set->slots >> 32;
}

/* Leaves each row's slot in `original`. */
static void insert_rows(void *state, size_t first, size_t end, int thread)
{
    enum { AHEAD = 24 };
    (void)thread;
    row_table *set = state;
    bool repeats = false;
    for (uint32_t row = (uint32_t)first; row < end; row++) {
        if (row + AHEAD < end) {
            __builtin_prefetch(&set->table[first_slot(set, row + AHEAD)], 1);
            const uint32_t soon =
                __atomic_load_n(&set->table[first_slot(set, row + AHEAD / 2)], __ATOMIC_RELAXED);
            __builtin_prefetch(&set->hashes[soon == FB_NO_ROW ? row : soon]);
        }
        size_t slot = first_slot(set, row);
        for (;;) {
            uint32_t held = __atomic_load_n(&set->table[slot], __ATOMIC_RELAXED);
            if (held != FB_NO_ROW && !same_row(set, held, row)) {
                slot = slot + 1 < set->slots ? slot + 1 : 0;
                continue;
            }
            repeats |= held != FB_NO_ROW;
            if (held < row || __atomic_compare_exchange_n(&set->table[slot], &held, row, false,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
                break;
        }
        set->original[row] = (uint32_t)slot;
        set->members[row] = row;
    }
    if (repeats)
        __atomic_store_n(&set->repeats, true, __ATOMIC_RELAXED);
}

static void read_originals(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const row_table *set = state;
    for (size_t row = first; row < end; row++)
        set->original[row] = set->table[set->original[row]];
}

static void keep_originals(row_table *set, fb_survey *survey, fb_threads threads)
{
    fb_parallel_for(threads, set->rows.rows, GRAIN, read_originals, set);
    survey->count = 0;
    for (uint32_t row = 0; row < set->rows.rows; row++) {
        set->members[survey->count] = row;
        survey->count += set->original[row] == row;
    }
}

static bool choose_distinct(const fb_cpu_build *build, fb_survey *survey, uint32_t *members,
                            const uint32_t **original)
{
    const size_t count = build->rows.rows, slots = fb_min_size(3 * count, UINT32_MAX);
    fb_arena scratch = {0};
    uint32_t *hashes = fb_arena_alloc(&scratch, count, sizeof *hashes);
    row_table set = {.rows = build->rows,
                     .hashes = hashes,
                     .table = fb_arena_alloc(&scratch, slots, sizeof(uint32_t)),
                     .original = fb_arena_alloc(build->arena, count, sizeof(uint32_t)),
                     .members = members,
                     .slots = slots};
    const bool done =
        !scratch.failed && !build->arena->failed && fb_survey_rows(build, survey, hashes);
    if (done) {
        fb_parallel_for(build->threads, slots, fb_grain(1), clear_table, &set);
        fb_parallel_for(build->threads, count, GRAIN, insert_rows, &set);
    }
    if (set.repeats) {
        keep_originals(&set, survey, build->threads);
        *original = set.original;
    }
    fb_arena_free(&scratch);
    return done;
}

bool fb_choose_members(const fb_cpu_build *build, bool distinct, fb_survey *survey,
                       const uint32_t **original)
{
    uint32_t *members = fb_arena_alloc(build->arena, build->rows.rows, sizeof *members);
    *survey = (fb_survey){.count = build->rows.rows};
    *original = NULL;
    for (uint32_t row = 0; members && !distinct && row < survey->count; row++)
        members[row] = row;
    const bool done = members && (distinct ? choose_distinct(build, survey, members, original)
                                           : fb_survey_rows(build, survey, NULL));
    survey->members = members;
    return done;
}
