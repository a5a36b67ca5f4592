#include "cpu/rsfk/visit.h"

#include "core/memory.h"
#include "cpu/rsfk/tree.h"

#include <stdlib.h>

fb_rsfk_rows fb_rsfk_around_leaf(const fb_rsfk_search *search, size_t leaf)
{
    const fb_rsfk_lineup *first = &search->forest->trees[0].rows;
    const size_t rows = search->forest->rows.rows, size = fb_min_size(2 * search->length, rows);
    const size_t middle = ((size_t)first->begins[leaf] + first->begins[leaf + 1]) / 2;
    const size_t begin = fb_min_size(middle - fb_min_size(middle, size / 2), rows - size);
    return (fb_rsfk_rows){first->owners + begin, size};
}

static bool may_go_on(const fb_rsfk_search *search, const char *step, size_t done, size_t all)
{
    return fb_context_poll(search->context, step, (double)done / (double)all, search->stop) ==
           FB_OK;
}

bool fb_rsfk_visit_trees(const fb_rsfk_search *search, fb_rsfk_visitor *visitor, void *state)
{
    const fb_rsfk_forest *forest = search->forest;
    const size_t trees = forest->options.trees;
    bool ready = true;
    for (size_t done = 0; ready && done < trees; done++) {
        const size_t number = trees - 1 - done;
        const fb_rsfk_tree *tree = &forest->trees[number];
        fb_rsfk_lineup queries = {0};
        const fb_rsfk_lineup *owners = search->is_graph ? &tree->rows : &queries;
        ready = may_go_on(search, "comparing leaves", done, trees) &&
                (search->is_graph || fb_rsfk_send_down(forest, tree, search->owners, &queries));
        if (ready)
            visitor(state, number, owners);
        if (ready && number == 0)
            memcpy(search->order, owners->owners, search->owners.rows * sizeof *search->order);
        free(queries.owners);
        free(queries.begins);
    }
    return ready;
}

typedef struct {
    fb_loop_body *body;
    void *state;
    size_t start;
} stretch;

static void visit_stretch(void *state, size_t first, size_t end, int thread)
{
    const stretch *part = state;
    part->body(part->state, part->start + first, part->start + end, thread);
}

bool fb_rsfk_visit_owners(const fb_rsfk_search *search, const char *step, fb_loop_body *body,
                          void *state)
{
    enum { GRAIN = 16, OWNERS_PER_THREAD = 2048 };
    const fb_threads threads = search->forest->threads;
    const size_t count = search->owners.rows, each = OWNERS_PER_THREAD * (size_t)threads.count;
    for (size_t start = 0; start < count; start += each) {
        if (!may_go_on(search, step, start, count))
            return false;
        fb_parallel_for(threads, fb_min_size(each, count - start), GRAIN, visit_stretch,
                        &(stretch){body, state, start});
    }
    return true;
}
