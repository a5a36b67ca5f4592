/* forestbench: exact Optimum-Path Forest classifiers and nearest-neighbour search. */
#ifndef FORESTBENCH_H
#define FORESTBENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    FB_OK = 0,
    FB_INVALID,     /* bad arguments or input */
    FB_UNAVAILABLE, /* this build or machine lacks what the method needs */
    FB_NO_MEMORY,
    FB_IO,    /* a file could not be written */
    FB_FAILED /* a device, a rank or a helper program failed */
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

#ifdef __cplusplus
}
#endif

#endif
