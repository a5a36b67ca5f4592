#include "data/scale.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

static void fit_zscore(fb_scaler *scaler, fb_matrix training)
{
    const size_t features = training.features;
    double *mean = scaler->shift, *deviation = scaler->spread;
    for (size_t i = 0; i < training.rows; i++) {
        for (size_t j = 0; j < features; j++)
            mean[j] += training.values[i * features + j];
    }
    for (size_t j = 0; j < features; j++)
        mean[j] /= (double)training.rows;
    for (size_t i = 0; i < training.rows; i++) {
        for (size_t j = 0; j < features; j++) {
            const double difference = training.values[i * features + j] - mean[j];
            deviation[j] += difference * difference;
        }
    }
    for (size_t j = 0; j < features; j++)
        deviation[j] = sqrt(deviation[j] / (double)training.rows);
}

static void fit_minmax(fb_scaler *scaler, fb_matrix training)
{
    const size_t features = training.features;
    double *least = scaler->shift, *most = scaler->spread;
    for (size_t j = 0; j < features; j++)
        least[j] = most[j] = training.values[j];
    for (size_t i = 1; i < training.rows; i++) {
        for (size_t j = 0; j < features; j++) {
            const double value = training.values[i * features + j];
            least[j] = value < least[j] ? value : least[j];
            most[j] = value > most[j] ? value : most[j];
        }
    }
    for (size_t j = 0; j < features; j++)
        scaler->spread[j] = most[j] - least[j];
}

fb_status fb_scaler_fit(fb_scaler *scaler, fb_scale kind, fb_matrix training, fb_error *error)
{
    *scaler = (fb_scaler){0};
    if (kind == FB_SCALE_NONE || training.rows == 0)
        return FB_OK;
    scaler->features = training.features;
    scaler->shift = fb_alloc_zero(training.features, sizeof(double));
    scaler->spread = fb_alloc_zero(training.features, sizeof(double));
    if (!scaler->shift || !scaler->spread) {
        fb_scaler_free(scaler);
        return FB_OUT_OF_MEMORY(error);
    }
    if (kind == FB_SCALE_ZSCORE)
        fit_zscore(scaler, training);
    else
        fit_minmax(scaler, training);
    for (size_t j = 0; j < training.features; j++) {
        if (scaler->spread[j] == 0)
            scaler->spread[j] = 1;
    }
    return FB_OK;
}

void fb_scaler_apply(const fb_scaler *scaler, float *values, size_t rows)
{
    for (size_t i = 0; i < rows; i++, values += scaler->features) {
        for (size_t j = 0; j < scaler->features; j++)
            values[j] = (float)((values[j] - scaler->shift[j]) / scaler->spread[j]);
    }
}

void fb_scaler_free(fb_scaler *scaler)
{
    free(scaler->shift);
    free(scaler->spread);
    *scaler = (fb_scaler){0};
}
