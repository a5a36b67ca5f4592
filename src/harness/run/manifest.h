/* What goes into manifest.csv, and which results may share a folder. */
#ifndef FB_HARNESS_RUN_MANIFEST_H
#define FB_HARNESS_RUN_MANIFEST_H

#include "harness/plan/plan.h"
#include "harness/store/store.h"
#include "studies/shared_input.h"

/* The resolved config, the machine, the build, and warnings about the last two. */
fb_status fb_manifest_make(fb_table *manifest, const fb_plan *plan, fb_error *error);

void fb_manifest_add_data(fb_table *manifest, const char *dataset, const fb_shared_input *shared);

/* Refuses, saying what differs, if rows made under `manifest` cannot join those of `old`. */
fb_status fb_manifest_admits(const fb_store *old, const fb_table *manifest, fb_error *error);

/* Keeps what an earlier manifest says about rows that the newer one does not cover. */
void fb_manifest_inherit(fb_table *manifest, const fb_table *old);

#endif
