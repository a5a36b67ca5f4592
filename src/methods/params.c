#include "methods/params.h"

#include <string.h>

#define FIELD(field, group) FB_FIELD(fb_params, field), .groups = (group)

/* Released results state these at any value. A new row takes FB_OPTION_SHAPES_RESULT alone. */
enum { ALWAYS_SHAPES = FB_OPTION_SHAPES_RESULT | FB_OPTION_ALWAYS_NAMED };

const fb_option fb_param_table[] = {
    {"k", "number of neighbours", FB_INTEGER(1, INT32_MAX), FIELD(k, FB_PARAMS_K), .preset = "1",
     .flags = ALWAYS_SHAPES},
    {"metric", "the distance between two rows", FB_CHOICE_FROM(fb_metric_name),
     FIELD(metric, FB_PARAMS_METRIC), .preset = "euclidean", .flags = FB_OPTION_SHAPES_RESULT},
    {"threads", "threads per process; 0 uses every core", FB_INTEGER(0, 1024),
     FIELD(threads, FB_PARAMS_THREADS), .preset = "0"},
    {"kernel", "force a code path; `forestbench info` lists them", FB_TEXT("NAME"),
     FIELD(kernel, FB_PARAMS_KERNEL)},
    {"route", "force ways of searching, joined by +; the result stays the same", FB_TEXT("NAMES"),
     FIELD(route, FB_PARAMS_ROUTE)},

    {"ranks", "MPI processes; above 1, they are started with mpirun", FB_INTEGER(1, 65536),
     FIELD(ranks, FB_PARAMS_RANKS), .preset = "1"},
    {"hostfile", "MPI host file for the ranks", FB_PATH("FILE"), FIELD(hostfile, FB_PARAMS_RANKS)},
    {"mpirun_args", "further arguments for mpirun", FB_TEXT("TEXT"),
     FIELD(mpirun_args, FB_PARAMS_RANKS), .flags = FB_OPTION_WHOLE},
    {"force_mpi", "start even a single rank with mpirun, to measure what MPI costs", FB_SWITCH,
     FIELD(force_mpi, FB_PARAMS_RANKS), .preset = "no"},
    {"shard", "divide the base rows among the ranks in place of copying them", FB_SWITCH,
     FIELD(shard, FB_PARAMS_SHARD), .preset = "no"},

    {"trees", "trees in the forest", FB_INTEGER(1, FB_MOST_TREES), FIELD(trees, FB_PARAMS_RSFK),
     .preset = "16", .flags = ALWAYS_SHAPES},
    {"leaf_size", "most rows in a leaf", FB_INTEGER(2, 1024), FIELD(leaf_size, FB_PARAMS_RSFK),
     .preset = "256", .flags = ALWAYS_SHAPES},
    {"explore", "passes that offer each row its neighbours' neighbours", FB_INTEGER(0, 64),
     FIELD(explore, FB_PARAMS_RSFK), .preset = "1", .flags = ALWAYS_SHAPES},
    {"recall", "add trees and exploring until this share of the true neighbours is found",
     FB_REAL(0.01, 1), FIELD(recall, FB_PARAMS_RSFK), .flags = FB_OPTION_SHAPES_RESULT},
    {"seed", "seed of RSFK's splits, or of a learner's draws", FB_INTEGER(0, UINT64_MAX),
     FIELD(seed, FB_PARAMS_RSFK | FB_PARAMS_SEED), .preset = "1", .flags = ALWAYS_SHAPES},

    {"learner", "which classifier of the OPF family to train", FB_CHOICE_FROM(fb_learner_name),
     FIELD(learner, FB_PARAMS_LEARNER), .preset = "supervised", .flags = FB_OPTION_SHAPES_RESULT},
    {"algorithm", "how to cluster", FB_CHOICE_FROM(fb_clustering_name), .least = 1,
     FIELD(algorithm, FB_PARAMS_CLUSTERING), .flags = FB_OPTION_SHAPES_RESULT},
    {"k_max", "knn and opf: the most neighbours to try (default: 20, or all other rows)",
     FB_INTEGER(1, INT32_MAX), FIELD(k_max, FB_PARAMS_LEARNER | FB_PARAMS_CLUSTERING),
     .flags = FB_OPTION_SHAPES_RESULT},
    {"max_loss", "prune: the most accuracy to give up, as a fraction", FB_REAL(0, 1),
     FIELD(max_loss, FB_PARAMS_LEARNER), .preset = "0.01", .flags = FB_OPTION_SHAPES_RESULT},
    {"evaluation_percent", "set this share of the training rows aside as evaluation rows",
     FB_PERCENT(0.01, 99.99), FIELD(evaluation_percent, FB_PARAMS_LEARNER),
     .flags = FB_OPTION_SHAPES_RESULT},
    {"labelled_percent", "use the labels of only this share of the training rows",
     FB_PERCENT(0.0001, 100), FIELD(labelled_percent, FB_PARAMS_LEARNER),
     .flags = FB_OPTION_SHAPES_RESULT},
    {"height", "opf: merge peaks lower than this share of the range of densities", FB_REAL(0, 1),
     FIELD(height, FB_PARAMS_CLUSTERING), .preset = "0", .flags = FB_OPTION_SHAPES_RESULT},
    {"min_cluster_size", "hdbscan: the fewest rows in a cluster", FB_INTEGER(2, INT32_MAX),
     FIELD(min_cluster_size, FB_PARAMS_CLUSTERING), .preset = "5",
     .flags = FB_OPTION_SHAPES_RESULT},
    {"min_samples",
     "hdbscan: the rows that make a dense place, itself included (default: min_cluster_size)",
     FB_INTEGER(1, INT32_MAX), FIELD(min_samples, FB_PARAMS_CLUSTERING),
     .flags = FB_OPTION_SHAPES_RESULT},
    {"clusters", "single: the number of clusters", FB_INTEGER(1, INT32_MAX),
     FIELD(clusters, FB_PARAMS_CLUSTERING), .flags = FB_OPTION_SHAPES_RESULT},

    {"layout", "the layout of haar-fast's integral images", FB_CHOICE("phases|rows"),
     FIELD(layout, FB_PARAMS_LAYOUT), .preset = "phases"},
    {"tables", "where OpenCL keeps the weak classifiers' tables", FB_CHOICE("buffer|image"),
     FIELD(tables, FB_PARAMS_OPENCL), .preset = "buffer"},
    {"device", "for OpenCL: gpu, cpu, or part of a name; auto prefers a GPU", FB_TEXT("NAME"),
     FIELD(device, FB_PARAMS_OPENCL), .preset = "auto"},
    {0},
};

fb_params fb_params_default(void)
{
    fb_params params;
    memset(&params, 0, sizeof params);
    fb_options_preset(fb_param_table, &params);
    return params;
}

fb_status fb_params_set(const char *method, unsigned groups, fb_params *params, const char *name,
                        const char *value, fb_error *error)
{
    const fb_option *param = fb_option_find(fb_param_table, name);
    if (param && (param->groups & groups))
        return fb_option_set(param, params, value, error);
    if (param || !groups)
        return FB_FAIL(error, FB_INVALID, "%s takes no parameter '%s'", method, name);
    fb_speller speller = {.typed = name};
    fb_options_offer(fb_param_table, groups, &speller);
    return FB_FAIL(error, FB_INVALID, "%s takes no parameter '%s'; did you mean '%s'?", method,
                   name, speller.nearest);
}

bool fb_param_is_named(const fb_option *param, unsigned groups, const fb_params *params)
{
    const unsigned shared = param->groups & groups;
    const fb_params defaults = fb_params_default();
    /* Released results state RSFK's seed, and no learner's. */
    if (param->flags & FB_OPTION_ALWAYS_NAMED && shared != FB_PARAMS_SEED)
        return shared != 0;
    return shared && !fb_option_same(param, params, &defaults);
}
