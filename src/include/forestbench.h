/* forestbench: exact Optimum-Path Forest classifiers and nearest-neighbour search.
 *
 * Build with `pkg-config --cflags --libs forestbench`. The library never prints or exits: a call
 * that fails returns its status and fills in `error`, which may be NULL. Use a model from one
 * thread at a time; the methods bring their own threads.
 *
 * `method` is a name that `forestbench info` lists, such as "opf-fast" or "knn-cuda-fast".
 * `params` is NULL, or the method's parameters separated by spaces, such as "k=5 threads=2". */
#ifndef FORESTBENCH_H
#define FORESTBENCH_H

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

/* Row-major float32 rows. The matrix does not own them. */
typedef struct {
    const float *values;
    size_t rows;
    size_t features;
} fb_matrix;

/* A zero-based row number and its squared Euclidean distance. */
typedef struct {
    uint32_t row;
    float distance;
} fb_neighbor;

/* A trained classifier. */
typedef struct fb_model fb_model;

/* "MAJOR.MINOR.PATCH" */
FB_API const char *fb_version(void);

/* Trains on `rows`, which have one label each. Labels are any integers. The model keeps a copy of
 * both. NaN, infinity and values whose distances could overflow are refused. */
FB_API fb_status fb_train(const char *method, const char *params, fb_matrix rows,
                          const int32_t *labels, fb_model **model, fb_error *error);

/* Writes one label per query. A model that was trained with scaling scales a copy of the queries.
 * If it was trained on a file whose labels are not all integers, the labels number its classes
 * from 0, and fb_model_label_name spells them. */
FB_API fb_status fb_predict(fb_model *model, fb_matrix queries, int32_t *labels, fb_error *error);

/* As fb_predict, for OPF models. Also writes each query's winning cost (a squared distance), and
 * how much more the cheapest other class would have cost. Either array may be NULL. */
FB_API fb_status fb_predict_costs(fb_model *model, fb_matrix queries, int32_t *labels, float *costs,
                                  float *margins, fb_error *error);

/* Writes the k nearest rows of `base` for each query, nearest first, into queries->rows * k
 * entries of `found`. With NULL queries, writes the kNN graph of `base`: base.rows * k entries. */
FB_API fb_status fb_neighbors(const char *method, const char *params, fb_matrix base,
                              const fb_matrix *queries, size_t k, fb_neighbor *found,
                              fb_error *error);

/* Writes the file that `forestbench train` writes. An older file is replaced atomically. */
FB_API fb_status fb_model_save(const fb_model *model, const char *path, fb_error *error);

/* Reads a saved model, or LibOPF's classifier.opf. It will predict with `method`, which must be of
 * the same family (OPF or neighbours), or with NULL by the method that trained it. */
FB_API fb_status fb_model_load(const char *path, const char *method, const char *params,
                               fb_model **model, fb_error *error);

/* The number of features that a query must have. */
FB_API size_t fb_model_features(const fb_model *model);

/* A predicted label as the training file spelled it; NULL if the model has no such label. */
FB_API const char *fb_model_label_name(const fb_model *model, int32_t label);

/* Accepts NULL. */
FB_API void fb_model_free(fb_model *model);

#ifdef __cplusplus
}
#endif

#endif
