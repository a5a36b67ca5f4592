/* rsfk-cpu: the back end that the method sees. */
#include "core/clock.h"
#include "core/threads.h"
#include "cpu/isa/isa_choice.h"
#include "cpu/rsfk/codes.h"
#include "cpu/rsfk/explore.h"
#include "cpu/rsfk/leaves.h"
#include "cpu/rsfk/tree.h"
#include "interface/cpu.h"

#include <stdlib.h>

FB_CPU_BUILDS(fb_rsfk_kernels, fb_rsfk);

fb_status fb_rsfk_choose_kernels(const char *name, const fb_rsfk_kernels **kernels, fb_error *error)
{
    size_t build;
    FB_TRY(fb_cpu_build_choose("rsfk-cpu", name, &build, error));
    *kernels = fb_rsfk_builds[build];
    return FB_OK;
}

typedef struct {
    fb_index head;
    fb_rsfk_forest forest;
    fb_rsfk_search graph; /* has lists only if it was explored */
} cpu_index;

/* Tiles measure pairs faster, but insert them one at a time, which a long list makes slow. */
static bool prefers_gathering(const fb_index_options *options)
{
    enum { LONGEST_TILED_LIST = 192 };
    return *options->route ? fb_route_has(options->route, "gather")
                           : options->k > LONGEST_TILED_LIST;
}

static void record_path(const fb_rsfk_forest *forest, fb_trace *trace)
{
    fb_trace_path(trace, "%s %s", forest->kernels->name, forest->gathers ? "gather" : "tiles");
}

static void clear_search(fb_rsfk_search *search)
{
    free(search->lists);
    free(search->order);
    free(search->links);
    search->lists = NULL;
    search->order = search->links = NULL;
}

static fb_status make_lists(fb_rsfk_search *search, const fb_rsfk_search *graph,
                            fb_context *context, fb_error *error)
{
    fb_trace *trace = &context->trace;
    fb_error stop = {FB_NO_MEMORY, "out of memory"};
    search->context = context;
    search->stop = &stop;
    const double began = fb_now();
    bool done = fb_rsfk_compare_leaves(search);
    const double compared = fb_trace_phase(trace, "leaves", began);
    if (done && search->forest->options.explore) {
        done = fb_rsfk_explore(search, graph);
        fb_trace_phase(trace, "explore", compared);
    }
    search->context = NULL;
    search->stop = NULL;
    if (done)
        return FB_OK;
    clear_search(search);
    return FB_FAIL(error, stop.status, "%s", stop.message);
}

typedef struct {
    const fb_rsfk_search *search;
    fb_neighbor *found;
} list_copy;

static void copy_lists(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const list_copy *copy = state;
    const size_t k = copy->search->forest->options.k;
    for (size_t owner = first; owner < end; owner++)
        memcpy(copy->found + owner * k, fb_rsfk_list(copy->search, owner), k * sizeof *copy->found);
}

static void release(fb_index *head)
{
    cpu_index *index = (cpu_index *)head;
    clear_search(&index->graph);
    fb_rsfk_free_trees(&index->forest);
    fb_rsfk_free_codes(&index->forest.codes);
    free(index->forest.grid.origin);
    free(index);
}

/* With NULL queries, the graph. */
static fb_status search(const cpu_index *index, const fb_matrix *queries, fb_neighbor *found,
                        fb_context *context, fb_error *error)
{
    fb_rsfk_forest forest = index->forest;
    forest.threads = fb_context_threads(context);
    record_path(&forest, &context->trace);
    const bool made = !queries && index->graph.lists;
    fb_rsfk_search asked = {&forest, queries ? *queries : forest.rows, .is_graph = !queries};
    if (made) {
        asked.lists = index->graph.lists;
        asked.length = index->graph.length;
    } else {
        FB_TRY(make_lists(&asked, &index->graph, context, error));
    }
    fb_parallel_for(forest.threads, asked.owners.rows, fb_grain(forest.options.k), copy_lists,
                    &(list_copy){&asked, found});
    if (!made)
        clear_search(&asked);
    return FB_OK;
}

static fb_status nearest(const fb_index *index, fb_matrix queries, size_t k, fb_neighbor *lists,
                         fb_context *context, fb_error *error)
{
    FB_TRY(fb_rsfk_check_k(&((const cpu_index *)index)->forest.options, k, error));
    return search((const cpu_index *)index, &queries, lists, context, error);
}

/* The whole graph is a valid answer for any share. */
static fb_status graph(const fb_index *index, size_t k, fb_share share, fb_neighbor *lists,
                       fb_context *context, fb_error *error)
{
    (void)share;
    FB_TRY(fb_rsfk_check_k(&((const cpu_index *)index)->forest.options, k, error));
    return search((const cpu_index *)index, NULL, lists, context, error);
}

static const fb_index_ops ops = {.free = release, .nearest = nearest, .graph = graph};

static fb_status build(fb_matrix rows, const fb_index_options *options, fb_index **built,
                       fb_context *context, fb_error *error)
{
    fb_trace *trace = &context->trace;
    const fb_rsfk_kernels *kernels;
    FB_TRY(fb_rsfk_choose_kernels(options->kernel, &kernels, error));
    cpu_index *index = malloc(sizeof *index);
    if (!index)
        return FB_OUT_OF_MEMORY(error);
    index->head = (fb_index){&ops, &fb_metrics[options->metric], .rows = rows};
    index->forest = (fb_rsfk_forest){.rows = rows,
                                     .options = *options,
                                     .threads = fb_context_threads(context),
                                     .kernels = kernels,
                                     .gathers = prefers_gathering(options)};
    record_path(&index->forest, trace);
    index->graph = (fb_rsfk_search){.forest = &index->forest, .owners = rows, .is_graph = true};

    const double began = fb_now();
    const bool coded = fb_rsfk_code_rows(&index->forest);
    const double converted = fb_trace_phase(trace, "convert", began);
    fb_error stop = {FB_NO_MEMORY, "out of memory"};
    const bool grown = coded && fb_rsfk_grow_trees(&index->forest, context, &stop);
    fb_trace_phase(trace, "trees", converted);
    fb_status status = grown ? FB_OK : FB_FAIL(error, stop.status, "%s", stop.message);
    /* Queries explore along the graph, which makes it part of the index. */
    if (status == FB_OK && options->explore)
        status = make_lists(&index->graph, &index->graph, context, error);
    if (status != FB_OK) {
        release(&index->head);
        return status;
    }
    *built = &index->head;
    return FB_OK;
}

static fb_status check(const fb_index_options *options, fb_error *error)
{
    FB_TRY(fb_check_route((const char *const[]){"tiles", "gather", NULL}, options->route, error));
    const fb_rsfk_kernels *kernels;
    const fb_status status = fb_rsfk_choose_kernels(options->kernel, &kernels, error);
    /* A kernel that this processor lacks is for `build` to report, as a reason to skip. */
    return status == FB_UNAVAILABLE ? FB_OK : status;
}

const fb_backend fb_backend_rsfk_cpu = {.name = "rsfk-cpu",
                                        .prefers_euclidean = true,
                                        .only_euclidean = true,
                                        .check = check,
                                        .build = build};
