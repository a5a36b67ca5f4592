/* forestbench: exact Optimum-Path Forest classifiers, nearest-neighbour search and clustering.
 *
 * Build with `pkg-config --cflags --libs forestbench`. The library never prints or exits: a call
 * that fails returns its status and fills in `error`, which may be NULL. Models and indexes are
 * only read once they are made, so any number of threads may use one at once.
 *
 * `method` is a name that `forestbench info` lists, such as "opf-fast" or "knn-cuda-fast".
 * `params` is NULL, or the method's parameters separated by spaces, such as "k=5 metric=cosine" or
 * "learner=prune threads=2". Euclidean distances and costs are squared.
 *
 * With a GPU method, any array of rows, labels or answers may be in GPU memory. */
#ifndef FORESTBENCH_H
#define FORESTBENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FB_API __attribute__((visibility("default")))

typedef enum {
    FB_OK = 0,
    FB_INVALID,     /* bad arguments or input */
    FB_UNAVAILABLE, /* this build or machine lacks what the method needs */
    FB_NO_MEMORY,
    FB_IO,       /* a file could not be written */
    FB_FAILED,   /* a device, a rank or a helper program failed */
    FB_CANCELLED /* the caller asked for the work to stop */
} fb_status;

/* Filled in by a call that fails. */
typedef struct {
    fb_status status;
    char message[1024];
} fb_error;

/* Row-major float32 rows. The matrix does not own them. NaN, infinity and values whose distances
 * could overflow are refused. */
typedef struct {
    const float *values;
    size_t rows;
    size_t features;
} fb_matrix;

/* Borrowed rows are used in place, and must not change or go before their model or index does. */
typedef enum { FB_COPY_ROWS, FB_BORROW_ROWS } fb_keeping;

/* "MAJOR.MINOR.PATCH" */
FB_API const char *fb_version(void);

/* ---- Contexts ---- */

/* Holds threads, GPU memory and a callback, and serves one call at a time. Wherever a context is
 * NULL or is not asked for, the calling thread has one of its own. */
typedef struct fb_context fb_context;

/* Hears, in the calling thread, how far a step has come, from 0 to 1. To cancel, return false. */
typedef bool fb_progress_callback(void *user, const char *step, double done);

FB_API fb_context *fb_context_new(void); /* NULL without memory */
FB_API void fb_context_set_progress(fb_context *context, fb_progress_callback *progress,
                                    void *user);

/* Work goes on this cudaStream_t (NULL: the context's own), and is complete when a call returns. */
FB_API void fb_context_set_gpu(fb_context *context, size_t device, void *stream);
FB_API void fb_context_free(fb_context *context);

/* Optional. Starts what the method runs on; FB_UNAVAILABLE, with the reason, if it cannot run. */
FB_API fb_status fb_start(const char *method, fb_context *context, fb_error *error);

/* ---- Classifiers ---- */

typedef struct fb_model fb_model;

/* Only `rows` and `labels` are needed; leave the rest zero unless you use it. */
typedef struct {
    fb_matrix rows;
    const int32_t *labels; /* any integers, one a row */
    fb_keeping keeping;
    const char *const *class_names;   /* ends in NULL; the labels then number these from 0 */
    const char *const *feature_names; /* one a feature, for the model's file */
    fb_matrix evaluation;             /* for the learners knn, agglomerative, learn and prune */
    const int32_t *evaluation_labels;
    fb_matrix unlabelled; /* for semi and semi-anchored */
} fb_training;

/* One entry a query, but for `scores`. Any array may be NULL. */
typedef struct {
    int32_t *labels;  /* as given or named; class numbers if the names are not ascending integers */
    int32_t *classes; /* class numbers, from 0 */
    float *scores;    /* queries x classes; each query's sum to 1, but are not calibrated */
    float *costs;     /* OPF only: the winning cost */
    float *margins;   /* OPF only: how much more the cheapest other class would have cost */
} fb_answers;

FB_API fb_status fb_fit(const char *method, const char *params, const fb_training *data,
                        fb_model **model, fb_context *context, fb_error *error);

/* A model that was trained with scaling scales a copy of the queries. */
FB_API fb_status fb_classify(const fb_model *model, fb_matrix queries, const fb_answers *answers,
                             fb_context *context, fb_error *error);

/* Short forms of those two. fb_train copies the rows. */
FB_API fb_status fb_train(const char *method, const char *params, fb_matrix rows,
                          const int32_t *labels, fb_model **model, fb_error *error);
FB_API fb_status fb_predict(fb_model *model, fb_matrix queries, int32_t *labels, fb_error *error);
FB_API fb_status fb_predict_costs(fb_model *model, fb_matrix queries, int32_t *labels, float *costs,
                                  float *margins, fb_error *error);

/* ---- Neighbours ---- */

typedef struct fb_knn_index fb_knn_index;

/* A zero-based row number and its distance. */
typedef struct {
    uint32_t row;
    float distance;
} fb_neighbor;

/* An exact index serves any k, and RSFK's only the k in `params`. */
FB_API fb_status fb_knn_build(const char *method, const char *params, fb_matrix rows,
                              fb_keeping keeping, fb_knn_index **index, fb_context *context,
                              fb_error *error);

/* Writes each query's k nearest rows, nearest first, into queries->rows * k entries of `found`.
 * With NULL queries, writes the kNN graph: each indexed row's k nearest other rows. */
FB_API fb_status fb_knn_search(const fb_knn_index *index, const fb_matrix *queries, size_t k,
                               fb_neighbor *found, fb_context *context, fb_error *error);
FB_API fb_matrix fb_knn_rows(const fb_knn_index *index);
FB_API void fb_knn_free(fb_knn_index *index);

/* Builds, searches and frees. */
FB_API fb_status fb_neighbors(const char *method, const char *params, fb_matrix base,
                              const fb_matrix *queries, size_t k, fb_neighbor *found,
                              fb_error *error);

/* ---- Clusters and trees ---- */

/* `params` names the algorithm: "algorithm=opf k_max=50", "algorithm=hdbscan min_cluster_size=25"
 * or "algorithm=single clusters=3". Writes each row's cluster, from 0, or -1 for noise. `model` may
 * be NULL. Any model can be described, and that of "opf" can be saved and classifies new rows. */
FB_API fb_status fb_cluster(const char *method, const char *params, fb_matrix rows,
                            fb_keeping keeping, int32_t *clusters, fb_model **model,
                            fb_context *context, fb_error *error);

typedef struct {
    float distance;
    uint32_t low, high; /* the two rows; low < high */
} fb_edge;

/* Writes the rows.rows - 1 edges of the minimum spanning tree, lightest first, and SciPy's linkage
 * matrix of as many rows by 4, whose distances are not squared. Either array may be NULL. */
FB_API fb_status fb_tree(const char *method, const char *params, fb_matrix rows, fb_edge *edges,
                         double *linkage, fb_context *context, fb_error *error);

/* ---- Model files and descriptions ---- */

/* Writes the file that `forestbench train` writes. An older file is replaced atomically. */
FB_API fb_status fb_model_save(const fb_model *model, const char *path, fb_error *error);

/* Reads a saved model, or LibOPF's classifier.opf. It will predict with `method`, which must be of
 * the same family (OPF or neighbours), or with NULL by the method that trained it. */
FB_API fb_status fb_model_load(const char *path, const char *method, const char *params,
                               fb_model **model, fb_error *error);

/* The same in memory. `length` holds the room in `bytes`, and gets the length of the model; with
 * NULL bytes, nothing else is done. */
FB_API fb_status fb_model_to_bytes(const fb_model *model, void *bytes, size_t *length,
                                   fb_error *error);
FB_API fb_status fb_model_from_bytes(const void *bytes, size_t length, const char *method,
                                     const char *params, fb_model **model, fb_context *context,
                                     fb_error *error);

/* Its pointers last as long as the model. */
typedef struct {
    const char *method;
    char params[512]; /* those that shape results, such as "k=5 metric=cosine" */
    fb_matrix rows;   /* that the model kept */
    size_t classes;
    const int32_t *labels;      /* of each class */
    const int32_t *row_classes; /* of each row that it kept */
    const float *strengths;     /* hdbscan: how firmly each row is in its cluster, from 0 to 1 */
    size_t chosen_k;            /* by training, or 0 */
    const char *warning;        /* about its training, or "" */
} fb_model_info;

FB_API fb_model_info fb_model_describe(const fb_model *model);

/* The number of features that a query must have. */
FB_API size_t fb_model_features(const fb_model *model);

/* The name of a feature, from 0; NULL if it has none, or is one category of a column. */
FB_API const char *fb_model_feature_name(const fb_model *model, size_t feature);

/* A predicted label as the training file spelled it; NULL if the model has no such label. */
FB_API const char *fb_model_label_name(const fb_model *model, int32_t label);

/* The index inside a kNN or RSFK model; NULL for any other. */
FB_API const fb_knn_index *fb_model_index(const fb_model *model);

/* Like the other functions that free, accepts NULL. */
FB_API void fb_model_free(fb_model *model);

#ifdef __cplusplus
}
#endif

#endif
