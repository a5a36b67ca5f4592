/* The settings of the Viola-Jones study, which `forestbench detect` shares. */
#ifndef FB_STUDIES_HAAR_KEYS_H
#define FB_STUDIES_HAAR_KEYS_H

#include "haar/methods/detector.h"
#include "studies/settings.h"

/* The places in the table of the keys that take lists. */
enum { FB_HAAR_KEY_STITCH, FB_HAAR_KEY_EARLY_EXIT, FB_HAAR_KEY_STEP };

/* The group of the keys that apply to a single image too. */
enum { FB_HAAR_KEYS_OF_IMAGE = 1 };

extern const fb_option fb_haar_keys[];

/* The keys that take one value. */
typedef struct {
    uint64_t frames;
    double scale_factor;
    uint64_t min_size, max_size, min_neighbors;
    uint64_t stages, cascades;
    double rejection;
} fb_haar_settings;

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
