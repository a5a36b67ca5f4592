/* Method parameters. A new one is a field here and a row in params.c. */
#ifndef FB_METHODS_PARAMS_H
#define FB_METHODS_PARAMS_H

#include "core/parse/option.h"
#include "metric/metric.h"

typedef enum { FB_LAYOUT_PHASES, FB_LAYOUT_ROWS } fb_integral_layout;
typedef enum { FB_TABLES_IN_BUFFER, FB_TABLES_IN_IMAGE } fb_table_memory;

enum { FB_MOST_TREES = 4096 };

/* Plain data, so that it can be copied to a worker or a rank as it is. */
typedef struct fb_params {
    uint64_t k;
    fb_metric_id metric;
    uint64_t threads;
    char kernel[32];
    char route[64];

    uint64_t ranks;
    char hostfile[1024];
    char mpirun_args[1024];
    bool force_mpi;
    bool shard;

    uint64_t trees;
    uint64_t leaf_size;
    uint64_t explore;
    double recall; /* 0 if none is asked for */
    uint64_t seed;

    int learner;   /* its place in fb_learners */
    int algorithm; /* its place in fb_clustering_learners, from 1; 0 if the rows are classified */
    uint64_t k_max;
    double max_loss;
    double evaluation_percent, labelled_percent;
    double height;
    uint64_t min_cluster_size, min_samples;
    uint64_t clusters;

    fb_integral_layout layout;
    fb_table_memory tables;
    char device[64];
} fb_params;

/* A method takes the parameters of the groups that it names. */
enum {
    FB_PARAMS_K = 1 << 0,
    FB_PARAMS_THREADS = 1 << 1,
    FB_PARAMS_KERNEL = 1 << 2,
    FB_PARAMS_RANKS = 1 << 3,
    FB_PARAMS_SHARD = 1 << 4,
    FB_PARAMS_RSFK = 1 << 5,
    FB_PARAMS_LAYOUT = 1 << 6,
    FB_PARAMS_OPENCL = 1 << 7,
    FB_PARAMS_ROUTE = 1 << 8,
    FB_PARAMS_METRIC = 1 << 9,
    FB_PARAMS_LEARNER = 1 << 10,
    FB_PARAMS_CLUSTERING = 1 << 11,
    FB_PARAMS_SEED = 1 << 12,
    FB_PARAMS_FAMILY = FB_PARAMS_LEARNER | FB_PARAMS_CLUSTERING | FB_PARAMS_SEED,
};

extern const fb_option fb_param_table[];

/* The choices of `learner` and `algorithm`; NULL past the last. */
const char *fb_learner_name(size_t index);
const char *fb_clustering_name(size_t index);

fb_params fb_params_default(void);

/* Sets one parameter of the method of that name, which takes those `groups`. Refuses any other,
 * with the nearest that it does take. */
fb_status fb_params_set(const char *method, unsigned groups, fb_params *params, const char *name,
                        const char *value, fb_error *error);

/* Whether the results and models of a method that takes those `groups` state the parameter. Most
 * are stated only when they are not the default, so that a new parameter renames no earlier result.
 */
bool fb_param_is_named(const fb_option *param, unsigned groups, const fb_params *params);

#endif
