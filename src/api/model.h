/* A trained classifier that owns its rows and knows how its training file was read. The public
 * functions and the command line are both thin layers over this. */
#ifndef FB_API_MODEL_H
#define FB_API_MODEL_H

#include "data/dataset.h"
#include "methods/trained.h"

struct fb_model {
    fb_trained trained;  /* borrows `values` and `labels`, unless it chose its own */
    fb_error unusable;   /* why a model from a file has no index, such as a missing GPU */
    fb_metric_id metric; /* that it was trained under, whatever its parameters say now */
    float *values;
    int32_t *labels;       /* class numbers */
    fb_encoding *encoding; /* class names, columns and scaling */
    int32_t *label_values; /* per class, ascending: its name if all are integers, or its number */
};

/* One answer per query. `costs` and `margins` may be NULL, and must be unless the model has a
 * forest. `scores` may be NULL, or has room for each class of each query. */
typedef struct {
    int32_t *classes;
    float *costs, *margins, *scores;
} fb_predictions;

static inline size_t fb_model_classes(const fb_model *model)
{
    return model->encoding->classes.count;
}

static inline const char *fb_model_class_name(const fb_model *model, size_t class_number)
{
    return model->encoding->classes.words[class_number];
}

/* Whether the rows were divided or scaled after they were read. */
static inline bool fb_model_rescales(const fb_model *model)
{
    return model->encoding->divide != 1 || model->encoding->scaler.features > 0;
}

/* Checks the rows and trains. Takes over the values, labels and encoding of `dataset`, which the
 * caller still frees. */
fb_status fb_model_fit(fb_dataset *dataset, const fb_method *method, const fb_params *params,
                       fb_context *context, fb_model **model, fb_error *error);

/* The same with the extra rows of fb_trained_fit_with, whose classes the encoding must name. A
 * clustering ignores the labels, and its classes are the clusters. */
fb_status fb_model_fit_with(fb_dataset *dataset, const fb_extra_rows *extra,
                            const fb_method *method, const fb_params *params, fb_context *context,
                            fb_model **model, fb_error *error);

/* The step under both, for a model that has only its labels and encoding. It owns the rows if they
 * are its `values`, and otherwise borrows them. */
fb_status fb_model_train(fb_model *model, const fb_method *method, const fb_params *params,
                         fb_matrix rows, const fb_extra_rows *extra, fb_context *context,
                         fb_error *error);

/* For the readers of model files: a model with its arrays allocated, but no encoding. */
fb_status fb_model_new(const fb_method *method, const fb_params *params, size_t rows,
                       size_t features, fb_model **model, fb_error *error);

/* For the readers of model files: refuses contents that would mislead a method. */
fb_status fb_model_complete(fb_model *model, fb_error *error);

/* Replaces labels that are any integers by class numbers, and names the classes after them. */
fb_status fb_encode_integer_labels(int32_t *labels, size_t rows, size_t features,
                                   fb_encoding **encoding, fb_error *error);

/* Makes a model that was just read predict with another method that has its learner. */
fb_status fb_model_choose(fb_model *model, const char *method_name, fb_error *error);

/* Builds the index of a model that was just read, once its method and parameters are settled. */
fb_status fb_model_restore(fb_model *model, fb_context *context, fb_error *error);

/* Refuses a clustering that has no model, and parameters that now name another metric or kind of
 * learner. */
fb_status fb_model_check_params(const fb_model *model, fb_error *error);

/* Refuses a model that has no costs and margins to give. */
fb_status fb_model_check_costs(const fb_model *model, fb_error *error);

/* Checks the queries, which are already encoded and scaled, and classifies them. */
fb_status fb_model_predict(const fb_model *model, fb_matrix queries, fb_predictions predictions,
                           fb_context *context, fb_error *error);

#endif
