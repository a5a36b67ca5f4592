/* Feature scaling, fitted on the training rows alone. */
#ifndef FB_DATA_SCALE_H
#define FB_DATA_SCALE_H

#include "data/options.h"

/* x becomes (x - shift) / spread, computed in double. {0} leaves the rows as they are. */
typedef struct {
    size_t features;
    double *shift, *spread;
} fb_scaler;

/* Z-scores use the population's standard deviation. A constant feature gets a spread of 1. */
fb_status fb_scaler_fit(fb_scaler *scaler, fb_scale kind, fb_matrix training, fb_error *error);
void fb_scaler_apply(const fb_scaler *scaler, float *values, size_t rows);
void fb_scaler_free(fb_scaler *scaler);

#endif
