/* The table of back ends, and the one way to build an index. */
#ifndef FB_BACKENDS_BACKENDS_H
#define FB_BACKENDS_BACKENDS_H

#include "index/backend.h"

/* Ends in NULL. */
extern const fb_backend *const fb_backends[];

/* Checks the rows, and indexes them: on every rank if the context has a group. */
fb_status fb_index_build(const fb_backend *backend, fb_matrix rows, const fb_index_options *options,
                         fb_index **index, fb_context *context, fb_error *error);

#endif
