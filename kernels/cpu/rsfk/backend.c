/* rsfk-cpu: the back end that the method sees. */
#include "cpu/rsfk/stages.h"

#include "core/clock.h"
#include "core/threads.h"
#include "cpu/isa/isa_choice.h"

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
    fb_rsfk_forest forest;
    fb_rsfk_search graph; /* made when first needed */
} cpu_index;

static void clear_search(fb_rsfk_search *search)
{
    free(search->lists);
    free(search->order);
    free(search->links);
    search->lists = NULL;
    search->order = search->links = NULL;
}

static bool make_lists(fb_rsfk_search *search, const fb_rsfk_search *graph, fb_trace *trace)
{
    const double began = fb_now();
    bool done = fb_rsfk_compare_leaves(search);
    const double compared = fb_trace_phase(trace, "leaves", began);
    if (done && search->forest->options.explore) {
        done = fb_rsfk_explore(search, graph);
        fb_trace_phase(trace, "explore", compared);
    }
    if (!done)
        clear_search(search);
    return done;
}

static void copy_lists(const fb_rsfk_search *search, fb_neighbor *found)
{
    const size_t k = search->forest->options.k;
#pragma omp parallel for num_threads(search->forest->threads)
    for (size_t owner = 0; owner < search->owners.rows; owner++)
        memcpy(found + owner * k, fb_rsfk_list(search, owner), k * sizeof *found);
}

static void release(void *built)
{
    cpu_index *index = built;
    if (!index)
        return;
    clear_search(&index->graph);
    fb_rsfk_free_trees(&index->forest);
    fb_rsfk_free_codes(&index->forest.codes);
    free(index->forest.grid.origin);
    free(index);
}

static fb_status build(fb_matrix rows, const fb_rsfk_options *options, void **built,
                       fb_trace *trace, fb_error *error)
{
    *built = NULL;
    const fb_rsfk_kernels *kernels;
    FB_TRY(fb_rsfk_choose_kernels(options->kernel, &kernels, error));
    fb_trace_path(trace, "%s", kernels->name);
    cpu_index *index = malloc(sizeof *index);
    if (!index)
        return FB_OUT_OF_MEMORY(error);
    index->forest = (fb_rsfk_forest){.rows = rows,
                                     .options = *options,
                                     .threads = fb_thread_count(options->threads),
                                     .kernels = kernels};
    index->graph = (fb_rsfk_search){.forest = &index->forest, .owners = rows, .is_graph = true};

    const double began = fb_now();
    const bool coded = fb_rsfk_code_rows(&index->forest);
    const double converted = fb_trace_phase(trace, "convert", began);
    const bool grown = coded && fb_rsfk_grow_trees(&index->forest);
    fb_trace_phase(trace, "trees", converted);
    /* Queries explore along the graph, which makes it part of the index. */
    if (!grown || (options->explore && !make_lists(&index->graph, &index->graph, trace))) {
        release(index);
        return FB_OUT_OF_MEMORY(error);
    }
    *built = index;
    return FB_OK;
}

static fb_status search(void *built, const fb_matrix *queries, fb_neighbor *found, fb_trace *trace,
                        fb_error *error)
{
    cpu_index *index = built;
    fb_trace_path(trace, "%s", index->forest.kernels->name);
    if (queries && queries->rows >= FB_NO_ROW)
        return FB_FAIL(error, FB_INVALID, "too many queries for one call; ask in batches");
    fb_rsfk_search asked = {.forest = &index->forest};
    if (queries)
        asked.owners = *queries;
    fb_rsfk_search *wanted = queries ? &asked : &index->graph;
    if (!wanted->lists && !make_lists(wanted, &index->graph, trace))
        return FB_OUT_OF_MEMORY(error);
    copy_lists(wanted, found);
    clear_search(&asked);
    return FB_OK;
}

const fb_rsfk_backend fb_rsfk_cpu_backend = {build, search, release};
