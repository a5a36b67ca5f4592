/* Learned weights as an INI file (docs/ranking.md). */
#ifndef FB_RANK_WEIGHTS_FILE_H
#define FB_RANK_WEIGHTS_FILE_H

#include "core/error.h"

#include <stdbool.h>

typedef struct {
    size_t factors;
    bool from_zero; /* the data's indices count from 0, not 1 */
    float *weights;
} fb_rank_weights;

/* `remark` is one line, which becomes a comment. */
fb_status fb_rank_weights_save(const fb_rank_weights *weights, const char *remark, const char *path,
                               fb_error *error);

/* Free `weights->weights`, even after a failure. */
fb_status fb_rank_weights_load(const char *path, fb_rank_weights *weights, fb_error *error);

#endif
