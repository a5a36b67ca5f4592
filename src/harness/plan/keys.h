/* The keys of [experiment] that every study has, beside its own. */
#ifndef FB_HARNESS_PLAN_KEYS_H
#define FB_HARNESS_PLAN_KEYS_H

#include "studies/study.h"

/* Places in the table. */
enum {
    FB_KEY_STUDY,
    FB_KEY_SEED,
    FB_KEY_DATASETS,
    FB_KEY_BASELINE,
    FB_KEY_MEASURE,
    FB_KEY_FIGURE_WIDTH,
    FB_KEY_FIGURE_STYLE,
    FB_KEY_FONT_SIZE,
    /* A data set may override the keys from here on. */
    FB_KEY_METHODS,
};

/* The group of the keys that set how figures look. They are flags of `report` and `compare` too. */
enum { FB_KEYS_OF_LOOK = 1 };

enum { FB_MOST_REPEATS = 10000 };

/* How each cell is timed. */
typedef struct {
    double timeout; /* 0: none */
    double repeat_budget;
    uint64_t warmup, repeats;
    bool automatic;      /* the repeats end once every median is known to within the width */
    double repeat_width; /* in per cent */
} fb_timing;

/* The fields of the common keys. */
typedef struct {
    uint64_t rounds;
    fb_timing timing;
} fb_schedule;

extern const fb_option fb_common_keys[];

fb_status fb_schedule_read(const fb_section *experiment, fb_schedule *schedule, fb_error *error);

/* The common keys and then the study's; NULL past the last. */
const fb_option *fb_experiment_key(const fb_study *study, size_t index);

/* Refuses an unknown key, with the nearest valid spelling, and a number out of range. */
fb_status fb_experiment_check(const fb_study *study, const fb_section *experiment, fb_error *error);

/* Whether a key of [dataset.NAME] overrides the experiment's. */
bool fb_key_overrides(const fb_study *study, const char *name);

/* The names of all such keys, ending in NULL. NULL if memory is short. */
const char **fb_overriding_keys(const fb_study *study, fb_arena *arena);

#endif
