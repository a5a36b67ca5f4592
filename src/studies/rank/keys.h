/* The settings of the ranking study, which `forestbench rank` shares. */
#ifndef FB_STUDIES_RANK_KEYS_H
#define FB_STUDIES_RANK_KEYS_H

#include "rank/methods/learn.h"
#include "studies/common/own_methods.h"

enum {
    /* Of generated data. */
    FB_RANK_KEY_QUERIES,
    FB_RANK_KEY_FACTORS,
    /* Of the algorithm. */
    FB_RANK_KEY_POPULATION,
    FB_RANK_KEY_GENERATIONS,
    FB_RANK_KEY_FITNESS,
    FB_RANK_KEY_CUTOFF,
    FB_RANK_KEY_TOURNAMENT,
    FB_RANK_KEY_MUTATION,
    FB_RANK_KEY_MIN_WEIGHT,
    FB_RANK_KEY_MAX_WEIGHT,
    FB_RANK_KEY_TARGET,
    FB_RANK_KEY_COUNT
};

extern const fb_key fb_rank_keys[FB_RANK_KEY_COUNT];

/* Their options are an fb_rank_options. */
extern const fb_own_methods fb_rank_family;

/* All but the seed, the population and the generations, which are left at 0. It does refuse an odd
 * population. The padding is zero, so the bytes can go into a checksum. */
fb_status fb_rank_settings_read(const fb_section *section, fb_rank_settings *settings,
                                fb_error *error);

#endif
