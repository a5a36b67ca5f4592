/* What is done to each row once, before any pair is measured. A prepared row holds a value for each
 * feature; then, in some forms, a share for each feature, or one last number, its tail. */
#ifndef FB_METRIC_FORM_H
#define FB_METRIC_FORM_H

#include "metric/rows.h"

typedef enum {
    FB_AS_GIVEN,
    FB_ROOTS,       /* the square roots */
    FB_UNIT_ROWS,   /* divided by the row's length; the tail is 1 for a row of zeros, or else 0 */
    FB_WITH_SHARES, /* a share is the value over the row's sum */
    FB_WITH_SUM     /* the tail is the row's sum */
} fb_form;

FB_FORMULA bool fb_has_tail(fb_form form)
{
    return form == FB_UNIT_ROWS || form == FB_WITH_SUM;
}

FB_FORMULA size_t fb_prepared_width(fb_form form, size_t features)
{
    return form == FB_WITH_SHARES ? 2 * features : features + fb_has_tail(form);
}

/* The features behind a prepared row of that width. */
FB_FORMULA size_t fb_term_count(fb_form form, size_t width)
{
    return form == FB_WITH_SHARES ? width / 2 : width - fb_has_tail(form);
}

/* The row's length or its sum, if the form needs either. Both are added up in feature order. */
FB_FORMULA double fb_row_total(fb_form form, const float *row, size_t features)
{
    double squares = 0;
    float sum = 0;
    for (size_t f = 0; form == FB_UNIT_ROWS && f < features; f++)
        squares += (double)row[f] * row[f];
    for (size_t f = 0; (form == FB_WITH_SHARES || form == FB_WITH_SUM) && f < features; f++)
        sum += row[f];
    return form == FB_UNIT_ROWS ? sqrt(squares) : sum;
}

FB_FORMULA fb_term fb_term_of(fb_form form, float given, double total)
{
    fb_term term = {given, 0};
    if (form == FB_ROOTS)
        term.value = sqrtf(given);
    if (form == FB_UNIT_ROWS)
        term.value = (float)(given / (total == 0 ? 1 : total));
    if (form == FB_WITH_SHARES)
        term.share = fb_quotient(given, (float)total);
    return term;
}

FB_FORMULA float fb_tail_of(fb_form form, double total)
{
    return form == FB_UNIT_ROWS ? (float)(total == 0) : (float)total;
}

FB_FORMULA void fb_prepare_row(fb_form form, const float *row, size_t features, float *prepared)
{
    const double total = fb_row_total(form, row, features);
    for (size_t f = 0; f < features; f++) {
        const fb_term term = fb_term_of(form, row[f], total);
        prepared[f] = term.value;
        if (form == FB_WITH_SHARES)
            prepared[features + f] = term.share;
    }
    if (fb_has_tail(form))
        prepared[features] = fb_tail_of(form, total);
}

FB_FORMULA fb_term fb_term_at(fb_form form, const float *prepared, size_t terms, size_t f)
{
    const fb_term term = {prepared[f], form == FB_WITH_SHARES ? prepared[terms + f] : 0};
    return term;
}

FB_FORMULA float fb_tail_at(fb_form form, const float *prepared, size_t terms)
{
    return fb_has_tail(form) ? prepared[terms] : 0;
}

#endif
