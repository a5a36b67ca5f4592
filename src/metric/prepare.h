/* Whole matrices in the form that their metric's formula reads (form.h). */
#ifndef FB_METRIC_PREPARE_H
#define FB_METRIC_PREPARE_H

#include "core/threads.h"
#include "metric/metric.h"

typedef struct {
    fb_matrix rows; /* those given, if the form changes nothing */
    float *copy;    /* or NULL; release it with free() */
    bool ordinary;  /* every value is (fb_is_ordinary) */
} fb_prepared;

/* The rows must have passed fb_check_rows. */
fb_status fb_prepare(const fb_metric *metric, fb_matrix rows, fb_threads threads,
                     fb_prepared *prepared, fb_error *error);

/* Whether halving the squared distances from any query to these unit rows keeps their order. It
 * does unless two of the rows differ only in tiny values. False, too, without memory. */
bool fb_halving_keeps_order(fb_matrix unit_rows);

#endif
