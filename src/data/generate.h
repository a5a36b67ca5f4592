/* Synthetic data. Each row has its own random stream, so the bits are the same on every machine and
 * with any number of threads, and a longer set begins with the rows of a shorter one. */
#ifndef FB_DATA_GENERATE_H
#define FB_DATA_GENERATE_H

#include "data/dataset.h"
#include "data/options.h"

/* Uses `generate`, `rows`, `features`, `classes`, `separation`, `offset` and `seed`. fb_data_load
 * calls this when `generate` is set. */
fb_status fb_generate(const fb_data_options *options, fb_dataset *dataset, fb_error *error);

/* Adds Gaussian noise of standard deviation `deviation` to every value. */
void fb_add_noise(fb_dataset *dataset, double deviation, uint64_t seed);

#endif
