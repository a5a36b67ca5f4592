#include "harness/workers/repeats.h"

#include <math.h>
#include <string.h>

void fb_repeats_begin(fb_repeats *repeats, const fb_study *study, const fb_timing *timing)
{
    repeats->study = study;
    repeats->timing = *timing;
    repeats->count = 0;
    repeats->seconds = 0;
    for (size_t i = 0; study->columns[i].name; i++) {
        const fb_measure *measure = study->presentation->measures;
        while (measure->column && strcmp(measure->column, study->columns[i].name) != 0)
            measure++;
        repeats->gated[i] = measure->gated;
    }
}

void fb_repeats_add(fb_repeats *repeats, const fb_outcome *outcome, double seconds)
{
    for (size_t i = 0; repeats->study->columns[i].name; i++) {
        double *samples = repeats->samples[i];
        size_t place = repeats->count;
        for (; place > 0 && samples[place - 1] > outcome->values[i]; place--)
            samples[place] = samples[place - 1];
        samples[place] = outcome->values[i];
    }
    repeats->count++;
    repeats->seconds += seconds;
}

/* The number of values below the median is binomial, with a chance of one half. */
size_t fb_median_interval_place(size_t count)
{
    double log_chance = -(double)count * M_LN2, tail = 0;
    size_t place = 0;
    while ((tail += exp(log_chance)) <= 0.025) {
        place++;
        log_chance += log((double)(count - place + 1) / (double)place);
    }
    return place;
}

static double median(const double *sorted, size_t count)
{
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* The widest interval among the times that `compare` judges, as a fraction of its median. */
static double widest_interval(const fb_repeats *repeats)
{
    const size_t count = repeats->count, place = fb_median_interval_place(count);
    double widest = place ? 0 : NAN;
    for (size_t i = 0; place && repeats->study->columns[i].name; i++) {
        const double *sorted = repeats->samples[i];
        if (repeats->gated[i])
            widest =
                fmax(widest, (sorted[count - place] - sorted[place - 1]) / median(sorted, count));
    }
    return widest;
}

/* NULL while the runs go on. */
static const char *reason_to_end(const fb_repeats *repeats)
{
    const fb_timing *timing = &repeats->timing;
    if (repeats->count == 0)
        return NULL;
    if (timing->automatic && widest_interval(repeats) <= timing->repeat_width / 100)
        return "width";
    if (repeats->seconds >=
        fmin(timing->repeat_budget, timing->timeout ? timing->timeout : INFINITY))
        return "budget";
    return repeats->count >= timing->repeats ? "limit" : NULL;
}

bool fb_repeats_suffice(const fb_repeats *repeats)
{
    return reason_to_end(repeats) != NULL;
}

static double standard_deviation(const double *samples, size_t count)
{
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += samples[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    return count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
}

void fb_repeats_finish(const fb_repeats *repeats, fb_measurement *result)
{
    result->repeats = repeats->count;
    for (size_t i = 0; repeats->study->columns[i].name; i++) {
        const fb_column *column = &repeats->study->columns[i];
        result->deviations[i] = standard_deviation(repeats->samples[i], repeats->count);
        if (column->kind == FB_MEDIAN || column->kind == FB_MEDIAN_AND_SD)
            result->outcome.values[i] = median(repeats->samples[i], repeats->count);
    }
    if (repeats->timing.automatic) {
        fb_add_word(result->repeats_ended, sizeof result->repeats_ended, "%s",
                    reason_to_end(repeats));
        result->median_width = widest_interval(repeats);
    }
}
