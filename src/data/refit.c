#include "data/refit.h"

#include "core/memory.h"

#include <stdlib.h>

/* What the training rows say of one feature. */
typedef struct {
    double sum;
    size_t count;     /* of the known numbers, or of the rows in the category */
    size_t commonest; /* among the categories of the feature's column */
    bool kept;
} tally;

static const uint8_t *marks_of(fb_marked_rows rows, size_t i)
{
    return rows.marks + (rows.numbers ? rows.numbers[i] : i) * rows.copy->features;
}

static void count_known(fb_marked_rows training, tally *tallies)
{
    const size_t features = training.copy->features;
    for (size_t i = 0; i < training.copy->rows; i++) {
        const uint8_t *marks = marks_of(training, i);
        for (size_t j = 0; j < features; j++) {
            if (marks[j] & FB_MARK_MISSING)
                continue;
            tallies[j].sum += training.copy->values[i * features + j];
            tallies[j].count += !(marks[j] & FB_MARK_CATEGORY) || marks[j] & FB_MARK_CHOSEN;
        }
    }
}

/* Returns how many features are kept. `marks` is any row's. */
static size_t choose_categories(const uint8_t *marks, size_t features, tally *tallies)
{
    size_t kept = 0;
    for (size_t first = 0, end; first < features; first = end) {
        size_t commonest = first;
        for (end = first + 1; end < features && marks[end] & FB_MARK_FURTHER; end++)
            commonest = tallies[end].count > tallies[commonest].count ? end : commonest;
        for (size_t j = first; j < end; j++) {
            tallies[j].commonest = commonest;
            tallies[j].kept = tallies[j].count > 0 || !(marks[j] & FB_MARK_CATEGORY) ||
                              marks[j] & FB_MARK_DECLARED;
            kept += tallies[j].kept;
        }
    }
    return kept;
}

/* A category is moved, not set, as `divide` may have changed its 1. */
static void fill_gaps(fb_marked_rows rows, const tally *tallies)
{
    const size_t features = rows.copy->features;
    for (size_t i = 0; rows.marks && i < rows.copy->rows; i++) {
        const uint8_t *marks = marks_of(rows, i);
        float *row = rows.copy->values + i * features;
        for (size_t j = 0; j < features; j++) {
            if (marks[j] == FB_MARK_MISSING) {
                row[j] = tallies[j].count ? (float)(tallies[j].sum / (double)tallies[j].count) : 0;
            } else if (marks[j] & FB_MARK_MISSING && marks[j] & FB_MARK_CHOSEN) {
                const float one = row[j];
                row[j] = row[tallies[j].commonest];
                row[tallies[j].commonest] = one;
            }
        }
    }
}

static void remove_features(fb_dataset *copy, const tally *tallies, size_t kept)
{
    float *to = copy->values;
    for (size_t i = 0; kept < copy->features && i < copy->rows; i++) {
        for (size_t j = 0; j < copy->features; j++) {
            if (tallies[j].kept)
                *to++ = copy->values[i * copy->features + j];
        }
    }
    copy->features = kept;
}

fb_status fb_refit(fb_marked_rows training, fb_marked_rows test, fb_error *error)
{
    if (!training.marks)
        return FB_OK;
    tally *tallies = fb_alloc_zero(training.copy->features, sizeof *tallies);
    if (!tallies)
        return FB_OUT_OF_MEMORY(error);
    count_known(training, tallies);
    const size_t kept = choose_categories(training.marks, training.copy->features, tallies);
    if (kept > 0) {
        fill_gaps(training, tallies);
        fill_gaps(test, tallies);
        remove_features(training.copy, tallies, kept);
        remove_features(test.copy, tallies, kept);
    }
    free(tallies);
    return kept > 0 ? FB_OK
                    : FB_FAIL(error, FB_INVALID,
                              "every value of the split's training rows is missing; train on more "
                              "rows, or set missing = drop");
}
