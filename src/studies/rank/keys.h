/* The settings of the ranking study, which `forestbench rank` shares. */
#ifndef FB_STUDIES_RANK_KEYS_H
#define FB_STUDIES_RANK_KEYS_H

#include "rank/methods/learn.h"
#include "studies/settings.h"

/* The places in the table of the keys that take lists. */
enum { FB_RANK_KEY_QUERIES, FB_RANK_KEY_FACTORS, FB_RANK_KEY_POPULATION, FB_RANK_KEY_GENERATIONS };

/* The group of the keys that steer the algorithm. The others describe generated data. */
enum { FB_RANK_KEYS_OF_LEARNING = 1 };

extern const fb_option fb_rank_keys[];

/* All but the seed, the population and the generations, which are left at 0. It does refuse an odd
 * population. The padding is zero, so the bytes can go into a checksum. */
fb_status fb_rank_settings_read(const fb_section *section, fb_rank_settings *settings,
                                fb_error *error);

#endif
