/* How near two rows are. A new metric is a header in formulas/, and a row in FB_METRICS.
 *
 * Every formula has one shape. The rows are prepared (form.h); a sum starts at 0 and takes in one
 * feature at a time, in order; and a last step finishes it. Each operation is one in float32, with
 * no fused multiply-add. A distance is symmetric, never negative, and 0 between equal rows. */
#ifndef FB_METRIC_METRIC_H
#define FB_METRIC_METRIC_H

#include "metric/form.h"
#include "metric/formulas/bray_curtis.h"
#include "metric/formulas/canberra.h"
#include "metric/formulas/chebyshev.h"
#include "metric/formulas/chi_square.h"
#include "metric/formulas/cosine.h"
#include "metric/formulas/euclidean.h"
#include "metric/formulas/hamming.h"
#include "metric/formulas/manhattan.h"
#include "metric/formulas/squared_chi_square.h"

enum {
    /* The lower bounds that are proven for it. With none, an engine measures every pair. */
    FB_BOUND_PRODUCT = 1 << 0, /* a rounded matrix product */
    FB_BOUND_BOX = 1 << 1,     /* the formula itself, to the nearest point of a bounding box */

    /* When it is the Euclidean distance of the prepared rows (index/prepared.h). */
    FB_REDUCES = 1 << 2,
    FB_REDUCES_TO_HALF = 1 << 3,
    FB_REDUCES_ON_BITS = 1 << 4,
    FB_ANY_REDUCTION = FB_REDUCES | FB_REDUCES_TO_HALF | FB_REDUCES_ON_BITS,

    FB_NO_NEGATIVES = 1 << 5,
    FB_NO_ZERO_ROWS = 1 << 6,
    FB_ADDS_VALUES = 1 << 7, /* of two rows, so that large ones overflow even when they are near */
    FB_DIVIDES = 1 << 8      /* each term, by such a sum */
};

/* ROW(identifier, name, form, add, finish, traits, summary). The last has no formula: its rows are
 * a square matrix of distances, and a query holds its distance to each row. */
#define FB_FORMULAS(ROW)                                                                           \
    ROW(euclidean, "euclidean", FB_AS_GIVEN, fb_add_square, fb_sum_alone,                          \
        FB_BOUND_PRODUCT | FB_BOUND_BOX, "the sum of squared differences")                         \
    ROW(cosine, "cosine", FB_UNIT_ROWS, fb_add_square, fb_finish_cosine, FB_REDUCES_TO_HALF,       \
        "one minus the cosine of the angle")                                                       \
    ROW(manhattan, "manhattan", FB_AS_GIVEN, fb_add_manhattan, fb_sum_alone, FB_BOUND_BOX,         \
        "the sum of absolute differences")                                                         \
    ROW(chebyshev, "chebyshev", FB_AS_GIVEN, fb_add_chebyshev, fb_sum_alone, FB_BOUND_BOX,         \
        "the largest absolute difference")                                                         \
    ROW(hamming, "hamming", FB_AS_GIVEN, fb_add_hamming, fb_sum_alone, FB_REDUCES_ON_BITS,         \
        "the number of features that differ")                                                      \
    ROW(chi_square, "chi-square", FB_WITH_SHARES, fb_add_chi_square, fb_finish_chi_square,         \
        FB_DIVIDES | FB_NO_NEGATIVES | FB_NO_ZERO_ROWS, "LibOPF's chi-square, for histograms")     \
    ROW(canberra, "canberra", FB_AS_GIVEN, fb_add_canberra, fb_sum_alone, FB_DIVIDES,              \
        "the sum of |a - b| / (|a| + |b|)")                                                        \
    ROW(squared_chord, "squared-chord", FB_ROOTS, fb_add_square, fb_sum_alone,                     \
        FB_REDUCES | FB_NO_NEGATIVES, "the sum of squared differences of square roots")            \
    ROW(squared_chi_square, "squared-chi-square", FB_AS_GIVEN, fb_add_squared_chi_square,          \
        fb_sum_alone, FB_DIVIDES | FB_NO_NEGATIVES, "the sum of (a - b)^2 / (a + b)")              \
    ROW(bray_curtis, "bray-curtis", FB_WITH_SUM, fb_add_manhattan, fb_finish_bray_curtis,          \
        FB_ADDS_VALUES | FB_NO_NEGATIVES, "the sum of |a - b|, over the sum of both rows")
#define FB_METRICS(ROW)                                                                            \
    FB_FORMULAS(ROW)                                                                               \
    ROW(precomputed, "precomputed", FB_AS_GIVEN, , , FB_NO_NEGATIVES,                              \
        "the data is a square matrix of distances")

#define FB_METRIC_ID(id, ...) FB_METRIC_##id,
typedef enum { FB_METRICS(FB_METRIC_ID) FB_METRIC_COUNT } fb_metric_id;

typedef struct {
    fb_metric_id id; /* a kernel takes it as a constant, never as a call per pair */
    const char *name;
    fb_form form;
    unsigned traits;
    const char *summary;
} fb_metric;

extern const fb_metric fb_metrics[FB_METRIC_COUNT];

/* NULL past the last. */
const char *fb_metric_name(size_t id);

#define FB_EUCLIDEAN (&fb_metrics[FB_METRIC_euclidean])
#define FB_PRECOMPUTED (&fb_metrics[FB_METRIC_precomputed])

#define FB_FORM_IF(id, name, form, ...) metric == FB_METRIC_##id ? (form):
#define FB_ADD_IF(id, name, form, add, ...) metric == FB_METRIC_##id ? add(sum, a, b):
#define FB_FINISH_IF(id, name, form, add, finish, ...)                                             \
    metric == FB_METRIC_##id ? finish(sum, tail_a, tail_b):

/* The three parts of a formula. With a constant metric, each compiles to that part alone. */
FB_FORMULA fb_form fb_form_of(fb_metric_id metric)
{
    return FB_FORMULAS(FB_FORM_IF) FB_AS_GIVEN;
}

FB_FORMULA float fb_add(fb_metric_id metric, float sum, fb_term a, fb_term b)
{
    return FB_FORMULAS(FB_ADD_IF) sum;
}

FB_FORMULA float fb_finish(fb_metric_id metric, float sum, float tail_a, float tail_b)
{
    return FB_FORMULAS(FB_FINISH_IF) sum;
}

/* The distance of two prepared rows of that width. */
FB_FORMULA float fb_prepared_distance(fb_metric_id metric, const float *a, const float *b,
                                      size_t width)
{
    const fb_form form = fb_form_of(metric);
    const size_t terms = fb_term_count(form, width);
    float sum = 0;
    for (size_t f = 0; f < terms; f++)
        sum = fb_add(metric, sum, fb_term_at(form, a, terms, f), fb_term_at(form, b, terms, f));
    return fb_finish(metric, sum, fb_tail_at(form, a, terms), fb_tail_at(form, b, terms));
}

/* Whether a value, given and prepared, needs no second look before its metric is reduced to the
 * Euclidean one: it is defined, far from overflow, and safe to halve or a bit if that matters. */
#define FB_ORDINARY_MOST 0x1p40F
#define FB_ORDINARY_LEAST_UNIT 0x1p-36F
FB_FORMULA bool fb_is_ordinary(unsigned traits, float given, float prepared)
{
    const bool negative = given < 0, bit = (given == 0) | (given == 1);
    const bool tiny = (prepared != 0) & (fabsf(prepared) < FB_ORDINARY_LEAST_UNIT);
    const unsigned broken = (negative ? FB_NO_NEGATIVES : 0) | (bit ? 0 : FB_REDUCES_ON_BITS) |
                            (tiny ? FB_REDUCES_TO_HALF : 0);
    return (fabsf(given) <= FB_ORDINARY_MOST) & !(traits & broken);
}

#endif
