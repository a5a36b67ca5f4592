/* A data set of the Viola-Jones study: a video, a cascade and what to search. */
#ifndef FB_STUDIES_HAAR_INPUTS_H
#define FB_STUDIES_HAAR_INPUTS_H

#include "haar/plan.h"
#include "studies/study.h"

/* Checks the section's keys; it touches no file. */
fb_status fb_haar_inputs_check(const fb_source *source, fb_error *error);

/* An fb_study's `locate` and `load`. */
fb_status fb_haar_inputs_locate(const fb_source *source, fb_error *error);
fb_status fb_haar_inputs_load(const fb_source *source, fb_shared_input *shared, fb_error *error);

/* A read-only view of a shared input. Do not free it. */
typedef struct {
    fb_frames frames;
    fb_cascade cascade;
    fb_haar_search search;
} fb_haar_inputs;

fb_haar_inputs fb_haar_inputs_view(const fb_part *parts);

#endif
