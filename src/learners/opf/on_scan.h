/* OPF on a scan back end. The scan is the method's state. */
#ifndef FB_LEARNERS_OPF_ON_SCAN_H
#define FB_LEARNERS_OPF_ON_SCAN_H

#include "methods/method.h"

/* Boruvka's tree, then costs propagated along it. */
fb_status fb_opf_train_on(const fb_scan_backend *backend, fb_trained *trained, fb_context *context,
                          fb_error *error);

/* Indexes the rows first, with the code path `kernel`, if training left no scan. */
fb_status fb_opf_search_on(const fb_scan_backend *backend, const char *kernel, fb_trained *trained,
                           fb_matrix queries, fb_neighbor *found, fb_context *context,
                           fb_error *error);

void fb_opf_release_scan(fb_trained *trained);

#endif
