#include "cpu/search/passes.h"

#include "core/buckets.h"
#include "cpu/search/candidates.h"
#include "cpu/search/descend.h"
#include "cpu/search/sweep.h"

/* Queries go in batches, so that their codes and lists stay small beside the index. */
enum { BATCH_BYTES = 96 << 20, LEAST_BATCH = 1024, GRAIN = 2048 };

/* Queries for one part. */
typedef struct {
    fb_search search;
    const uint32_t *places; /* or NULL for those from `first_place` on */
    size_t first_place;
    bool own; /* they are its own rows, and coded already */
    uint32_t *rows, *homes;
    const uint32_t *order; /* by home, or NULL */
    fb_placed_query *queries;
    float *room;
    size_t room_floats;
} query_batch;

static uint32_t place_of(const query_batch *batch, size_t i)
{
    return batch->places ? batch->places[i] : (uint32_t)(batch->first_place + i);
}

static uint32_t own_slot(const query_batch *batch, size_t i)
{
    const fb_call_search *call = &batch->search.call;
    return call->index->slots[call->rows[place_of(batch, i)]] -
           (uint32_t)batch->search.part->first_slot;
}

static void find_slots(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const query_batch *batch = state;
    for (size_t i = first; i < end; i++)
        batch->rows[i] = own_slot(batch, i);
    for (size_t i = first; i < end; i++)
        batch->homes[i] = batch->rows[i] / FB_PANEL;
}

/* A blind query's home is told apart by adding the number of leaves. */
static void code_queries(void *state, size_t first, size_t end, int thread)
{
    const query_batch *batch = state;
    const fb_cpu_part *part = batch->search.part;
    const fb_coded *coded = &batch->search.coded;
    const fb_cpu_kernels *kernels = &batch->search.call.index->kernels;
    const size_t width = part->axes.basis.features;
    for (size_t i = first; i < end; i++)
        batch->rows[i] = fb_search_row(&batch->search.call, place_of(batch, i));
    float *points = batch->room + batch->room_floats * (size_t)thread,
          lengths[FB_PROJECTED_TOGETHER];
    const bool on_axes = part->axes.stages && coded->terms;
    if (on_axes)
        fb_axes_project(&part->axes, kernels, coded->matrix, batch->rows + first, end - first,
                        points + (end - first) * width, points, lengths);
    for (size_t i = first; i < end; i++) {
        const float *point = fb_coded_row(coded, i);
        if (coded->terms)
            fb_code_query(coded, i, &part->coding, kernels);
        if (on_axes) {
            float *projected = points + (i - first) * width;
            coded->terms[i].axis_residual =
                fb_axes_encode(&part->axes, projected, lengths[i - first],
                               coded->axis_words + i * fb_axes_row_words(&part->axes));
            for (size_t axis = 0; axis < width; axis++)
                projected[axis] *= part->axes.scale;
            point = projected;
        }
        const bool blind = coded->terms && coded->terms[i].blind;
        batch->homes[i] =
            fb_kdtree_find(&part->tree, point) + (blind ? (uint32_t)part->tree.leaf_count : 0);
    }
}

static bool code_batch(query_batch *batch, size_t count, fb_arena *arena)
{
    const fb_cpu_part *part = batch->search.part;
    const fb_call_search *call = &batch->search.call;
    fb_coded *coded = &batch->search.coded;
    *coded = (fb_coded){call->matrix, batch->rows, .count = count};
    if (part->coded.words) {
        coded->words = fb_arena_alloc(arena, count, part->coding.grid.words * sizeof(int32_t));
        coded->terms = fb_arena_alloc(arena, count, sizeof *coded->terms);
    }
    if (part->axes.stages) {
        coded->axis_words =
            fb_arena_alloc(arena, count, fb_axes_row_words(&part->axes) * sizeof(int32_t));
        batch->room_floats = fb_min_size(count, FB_PROJECTED_TOGETHER) *
                             (call->matrix.features + part->axes.basis.features);
    }
    batch->room =
        fb_arena_alloc(arena, batch->room_floats, (size_t)call->threads.count * sizeof(float));
    if (arena->failed)
        return false;
    fb_parallel_for(call->threads, count,
                    part->axes.stages ? FB_PROJECTED_TOGETHER
                                      : fb_grain(call->matrix.features + 128),
                    code_queries, batch);
    return true;
}

static void list_queries(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const query_batch *batch = state;
    const uint32_t leaves = (uint32_t)batch->search.part->tree.leaf_count;
    for (size_t at = first; at < end; at++) {
        const uint32_t i = batch->order ? batch->order[at] : (uint32_t)at, home = batch->homes[i];
        batch->queries[at] =
            (fb_placed_query){batch->own ? batch->rows[i] : i, home < leaves ? home : home - leaves,
                              place_of(batch, i)};
    }
}

/* Puts near queries together, and the blind ones last. Returns how many are not blind. */
static size_t order_batch(query_batch *batch, size_t count, fb_arena *arena)
{
    const size_t leaves = batch->search.part->tree.leaf_count;
    const fb_threads threads = batch->search.call.threads;
    size_t steps_back = 0, blind = batch->homes[0] >= leaves;
    for (size_t i = 1; i < count; i++) {
        steps_back += batch->homes[i] < batch->homes[i - 1];
        blind += batch->homes[i] >= leaves;
    }
    if ((blind > 0 && blind < count) || (count > FB_PANEL && steps_back > count / 256)) {
        uint32_t *order = fb_arena_alloc(arena, count + 2 * leaves + 1, sizeof *order);
        if (order)
            fb_sort_into_buckets(batch->homes, count, blind ? 2 * leaves : leaves, order,
                                 order + count, threads);
        batch->order = order;
    }
    fb_parallel_for(threads, count, GRAIN, list_queries, batch);
    return count - blind;
}

static bool run(fb_search search, bool descends, const fb_arena *arena)
{
    search.scratch = fb_arena_beside(arena);
    const bool done = search.count == 0 || (descends ? fb_descend(&search) : fb_sweep(&search));
    fb_arena_free(&search.scratch);
    return done;
}

static bool run_batch(query_batch batch, size_t count, fb_arena *arena)
{
    fb_search *search = &batch.search;
    const fb_cpu_part *part = search->part;
    batch.rows = fb_arena_alloc(arena, count, sizeof *batch.rows);
    batch.homes = fb_arena_alloc(arena, count, sizeof *batch.homes);
    search->queries = batch.queries = fb_arena_alloc(arena, count, sizeof *batch.queries);
    if (arena->failed || !(batch.own || code_batch(&batch, count, arena)))
        return false;
    if (batch.own)
        fb_parallel_for(search->call.threads, count, GRAIN, find_slots, &batch);
    search->count = order_batch(&batch, count, arena);
    if (arena->failed || !run(*search, part->queries_descend, arena))
        return false;
    const fb_coding exact = {.grid = {FB_FLOAT32, search->coded.matrix.features,
                                      .words = search->coded.matrix.features}};
    search->coding = &exact;
    search->coded = (fb_coded){search->coded.matrix, search->coded.rows, .count = count};
    search->queries += search->count;
    search->count = count - search->count;
    return run(*search, true, arena);
}

static fb_search pass_over(const fb_call_search *call, const fb_cpu_part *part)
{
    return (fb_search){*call, part, &part->coding, part->coded, .count = part->coded.count};
}

/* A pass accounts for its queries' share of `total`. */
static void begin_pass(fb_watch *watch, size_t count, size_t total)
{
    watch->from += watch->span;
    watch->span = fmin((double)count / (double)total, 1 - watch->from);
}

static bool run_places(query_batch batch, size_t count, size_t total, const fb_arena *scratch)
{
    const fb_cpu_part *part = batch.search.part;
    const size_t code_bytes =
        batch.own ? 0 : 4 * (part->coding.grid.words + fb_axes_row_words(&part->axes));
    const size_t list_bytes = part->queries_descend ? 0 : fb_candidates_bytes(&batch.search);
    const size_t most = fb_max_size(BATCH_BYTES / (code_bytes + list_bytes + 32), LEAST_BATCH);
    bool done = true;
    batch.search.call.share = (fb_share){0, 1};
    for (size_t left = count; done && left > 0 && !batch.search.call.watch->cancelled;) {
        const size_t some = fb_min_size(most, left);
        fb_arena arena = fb_arena_beside(scratch);
        begin_pass(batch.search.call.watch, some, total);
        done = run_batch(batch, some, &arena);
        fb_arena_free(&arena);
        batch.places = batch.places ? batch.places + some : NULL;
        batch.first_place += some;
        left -= some;
    }
    return done;
}

/* The distance to the part's box, which no row in it is nearer than. Parts are Euclidean. */
static float distance_to(const fb_cpu_part *part, const float *point)
{
    const fb_coding *coding = &part->coding;
    float sum = 0;
    for (size_t f = 0; f < coding->grid.features; f++) {
        const float raised = point[f] < coding->low[f] ? coding->low[f] : point[f];
        sum = fb_euclidean_add(sum, point[f], raised > coding->high[f] ? coding->high[f] : raised);
    }
    return sum;
}

typedef struct {
    const fb_call_search *call;
    uint8_t *nearest; /* by place: the part that it tries first; FB_MOST_PARTS for no query */
    bool *wanted;
    size_t part;
} part_choice;

static void find_nearest_parts(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const part_choice *choice = state;
    const fb_call_search *call = choice->call;
    const fb_cpu_index *index = call->index;
    for (size_t place = first; place < end; place++) {
        float least = INFINITY;
        choice->nearest[place] = 0;
        for (size_t i = 0; i < index->part_count && least > 0; i++) {
            const fb_cpu_part *part = &index->parts[i];
            const float distance =
                !call->rows ? distance_to(part, fb_row(call->matrix, place))
                : index->slots[call->rows[place]] - part->first_slot < part->coded.count ? 0
                                                                                         : INFINITY;
            choice->nearest[place] = distance < least ? (uint8_t)i : choice->nearest[place];
            least = distance < least ? distance : least;
        }
    }
}

static void find_wanted(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const part_choice *choice = state;
    const fb_call_search *call = choice->call;
    for (size_t place = first; place < end; place++) {
        const float *query = fb_row(call->matrix, fb_search_row(call, (uint32_t)place));
        choice->wanted[place] = choice->nearest[place] != choice->part &&
                                choice->nearest[place] != FB_MOST_PARTS &&
                                distance_to(&call->index->parts[choice->part], query) <=
                                    call->answers[(place + 1) * call->k - 1].distance;
    }
}

/* Runs each place through its nearest part or, if it `resumes`, through the others. The last
 * part goes first: it surrounds the cores, and so tends to rule them out. */
static bool run_parts(part_choice choice, size_t count, bool resumes, fb_arena *scratch)
{
    const fb_call_search *call = choice.call;
    uint32_t *places = fb_arena_alloc(scratch, count, sizeof *places);
    choice.wanted = fb_arena_alloc(scratch, count, sizeof *choice.wanted);
    bool done = !scratch->failed;
    for (choice.part = call->index->part_count;
         done && !call->watch->cancelled && choice.part-- > 0;) {
        if (resumes)
            fb_parallel_for(call->threads, count, fb_grain(4 * call->matrix.features), find_wanted,
                            &choice);
        size_t chosen = 0;
        for (size_t place = 0; place < count; place++) {
            places[chosen] = (uint32_t)place;
            chosen += resumes ? choice.wanted[place] : choice.nearest[place] == choice.part;
        }
        query_batch batch = {pass_over(call, &call->index->parts[choice.part]), places,
                             .own = call->rows && !resumes};
        batch.search.resumes = resumes;
        done = run_places(batch, chosen, count, scratch);
    }
    return done;
}

bool fb_answer_queries(const fb_call_search *call, size_t count, fb_arena *scratch)
{
    if (call->index->part_count == 1)
        return run_places((query_batch){pass_over(call, call->index->parts), .own = call->rows},
                          count, count, scratch);
    part_choice choice = {call, .nearest = fb_arena_alloc(scratch, count, sizeof(uint8_t))};
    if (!choice.nearest)
        return false;
    fb_parallel_for(call->threads, count, fb_grain(4 * call->matrix.features), find_nearest_parts,
                    &choice);
    return run_parts(choice, count, false, scratch) && run_parts(choice, count, true, scratch);
}

bool fb_answer_graph(const fb_call_search *call, fb_arena *scratch)
{
    const fb_cpu_index *index = call->index;
    for (const fb_cpu_part *part = index->parts; part < index->parts + index->part_count; part++) {
        begin_pass(call->watch, part->coded.count, index->slot_count);
        if (!run(pass_over(call, part), part->graph_descends, scratch))
            return false;
    }
    if (index->part_count == 1)
        return true;
    const size_t rows = index->head.rows.rows;
    part_choice choice = {call, .nearest = fb_arena_alloc(scratch, rows, sizeof(uint8_t))};
    if (!choice.nearest)
        return false;
    memset(choice.nearest, FB_MOST_PARTS, rows);
    for (size_t i = 0; i < index->part_count; i++) {
        const fb_coded *coded = &index->parts[i].coded;
        for (size_t slot = 0; slot < coded->count; slot++) {
            if (coded->rows[slot] != FB_NO_ROW &&
                slot / FB_PANEL % call->share.count == call->share.index)
                choice.nearest[coded->rows[slot]] = (uint8_t)i;
        }
    }
    return run_parts(choice, rows, true, scratch);
}
