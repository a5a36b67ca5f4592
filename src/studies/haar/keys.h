/* The settings of the Viola-Jones study, which `forestbench detect` shares. */
#ifndef FB_STUDIES_HAAR_KEYS_H
#define FB_STUDIES_HAAR_KEYS_H

#include "haar/methods/detector.h"
#include "studies/common/own_methods.h"

enum {
    FB_HAAR_KEY_FRAMES,
    FB_HAAR_KEY_STITCH,
    FB_HAAR_KEY_EARLY_EXIT,
    /* The rest apply to a single image too. */
    FB_HAAR_KEY_STEP,
    FB_HAAR_KEY_SCALE_FACTOR,
    FB_HAAR_KEY_MIN_SIZE,
    FB_HAAR_KEY_MAX_SIZE,
    FB_HAAR_KEY_MIN_NEIGHBORS,
    FB_HAAR_KEY_STAGES,
    FB_HAAR_KEY_CASCADES,
    FB_HAAR_KEY_REJECTION,
    FB_HAAR_KEY_COUNT
};

extern const fb_key fb_haar_keys[FB_HAAR_KEY_COUNT];

/* Their options are an fb_haar_options. */
extern const fb_own_methods fb_haar_family;

/* In place of a cascade's file. */
#define FB_HAAR_GENERATED "generated"

/* All but the step, which is left at 0. */
fb_status fb_haar_search_read(const fb_section *section, fb_haar_search *search, fb_error *error);

/* Reads the cascade at `path`, or generates one for these frames. Free it even after a failure. */
fb_status fb_haar_cascade_load(const char *path, const fb_section *section, uint64_t seed,
                               fb_frames frames, fb_cascade *cascade, fb_error *error);

/* Looks for a cascade as for a data file, and then where OpenCV installs its own. */
fb_status fb_haar_cascade_locate(const char *name, const char *directory, char *path,
                                 fb_error *error);

#endif
