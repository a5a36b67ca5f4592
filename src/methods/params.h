/* Method parameters. One table declares them, and drives config keys, options and help. */
#ifndef FB_METHODS_PARAMS_H
#define FB_METHODS_PARAMS_H

#include "core/error.h"

#include <stdbool.h>

/* Plain data, so that it can be copied to a worker or a rank as it is. */
typedef struct {
    uint64_t k;
    uint64_t threads;
    char kernel[32];
    uint64_t ranks;
    char hostfile[1024];
    char mpirun_args[1024];
    bool force_mpi;
    bool shard;
    uint64_t trees;
    uint64_t leaf_size;
    uint64_t explore;
    uint64_t seed;
} fb_params;

/* A method takes the parameters of the groups that it names. */
enum {
    FB_PARAMS_K = 1 << 0,
    FB_PARAMS_THREADS = 1 << 1,
    FB_PARAMS_KERNEL = 1 << 2,
    FB_PARAMS_RANKS = 1 << 3,
    FB_PARAMS_SHARD = 1 << 4,
    FB_PARAMS_RSFK = 1 << 5,
};

typedef enum { FB_PARAM_INTEGER, FB_PARAM_SWITCH, FB_PARAM_TEXT } fb_param_type;

typedef struct {
    const char *name; /* as in a config; an option spells '_' as '-' */
    unsigned group;
    fb_param_type type;
    size_t offset;        /* in fb_params */
    uint64_t least, most; /* an integer's range; `most` is a text's length limit */
    const char *preset;   /* the default, as text */
    bool shapes_result;   /* false if it changes only where or how fast the work is done */
    const char *help;
} fb_param;

extern const fb_param fb_param_table[];
extern const size_t fb_param_count;

fb_params fb_params_default(void);

/* NULL if there is none of that name. */
const fb_param *fb_param_find(const char *name);

fb_status fb_param_set(const fb_param *param, fb_params *params, const char *value,
                       fb_error *error);

/* Writes the value as fb_param_set reads it. */
void fb_param_format(const fb_param *param, const fb_params *params, char *text, size_t size);

#endif
