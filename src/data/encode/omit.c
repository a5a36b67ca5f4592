#include "data/encode/omit.h"

#include "core/memory.h"
#include "data/encode/classes.h"
#include "data/table/roles.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static bool is_empty(const fb_raw_table *raw, size_t j)
{
    const fb_raw_table_column *column = &raw->columns[j];
    if (column->role == FB_COLUMN_DROPPED)
        return column->empty;
    if (raw->rows < FB_ROWS_FOR_EMPTY)
        return false;
    return column->role == FB_COLUMN_LABEL && column->spelled ? raw->label_words.count == 0
                                                              : fb_raw_table_lacks_values(raw, j);
}

bool fb_drop_empty_columns(fb_raw_table *raw)
{
    for (size_t j = 0; j < raw->width; j++) {
        fb_raw_table_column *column = &raw->columns[j];
        column->empty = is_empty(raw, j);
        if (column->empty && fb_is_feature(column->role))
            fb_settle_column(column, FB_COLUMN_DROPPED);
    }
    return !raw->usual_label_end || raw->usual_label_end == fb_usual_label_column(raw) + 1;
}

static bool all_finite(const float *values, size_t count)
{
    int faults = 0;
    for (size_t j = 0; j < count; j++)
        faults |= !(fabsf(values[j]) <= FLT_MAX);
    return !faults;
}

static fb_status count_missing(fb_raw_table *raw, size_t row, size_t *count, fb_error *error)
{
    *count = 0;
    if (raw->options->distances || all_finite(fb_raw_table_cell(raw, row, 0), raw->width))
        return FB_OK;
    for (size_t j = 0; j < raw->width; j++) {
        const float value = *fb_raw_table_cell(raw, row, j);
        const fb_column_role role = raw->columns[j].role;
        if (isfinite(value) || role == FB_COLUMN_DROPPED || role == FB_COLUMN_LABEL)
            continue;
        if (isinf(value))
            return FB_FAIL(error, FB_INVALID,
                           "row %zu, %s: the value is infinite, or too large for float32", row + 1,
                           fb_raw_table_title(raw, j).text);
        if (fb_raw_table_missing_rule(raw) == FB_MISSING_REFUSE)
            return fb_raw_table_refuse_missing(raw, row, j, error);
        ++*count;
    }
    return FB_OK;
}

static fb_status refuse_unlabelled(const fb_raw_table *raw, size_t row, fb_error *error)
{
    size_t unlabelled = 0;
    for (size_t i = 0; i < raw->rows; i++)
        unlabelled += raw->labels[i] < 0;
    if (!*raw->missing_label && raw->usual_label_end && 2 * unlabelled > raw->rows)
        return FB_FAIL(
            error, FB_INVALID,
            "row %zu: the label is missing, as %s is empty in %zu of %zu rows; set drop "
            "= %zu and label to another column, or missing = drop to leave out such rows",
            row + 1, fb_raw_table_title(raw, raw->usual_label_end - 1).text, unlabelled, raw->rows,
            raw->usual_label_end);
    if (!*raw->missing_label)
        return FB_FAIL(error, FB_INVALID,
                       "row %zu: the label is missing; set missing = drop to leave out such rows",
                       row + 1);
    return FB_FAIL(
        error, FB_INVALID,
        "row %zu: the label is missing, and %zu row%s the label '%s', which stands for a "
        "missing one; set not_missing = %s if it is a class, or missing = drop to leave out "
        "such rows",
        row + 1, raw->missing_label_rows, raw->missing_label_rows == 1 ? " has" : "s have",
        raw->missing_label, raw->missing_label);
}

typedef struct {
    size_t imputed_values, incomplete_rows, unlabelled_rows;
} gap_counts;

static void note_gaps(fb_raw_table *raw, gap_counts gaps)
{
    if (gaps.imputed_values)
        fb_raw_table_note(raw, "imputed_values", "%zu", gaps.imputed_values);
    raw->imputed_values = gaps.imputed_values;
    if (gaps.incomplete_rows + gaps.unlabelled_rows)
        fb_raw_table_note(raw, "incomplete_rows_dropped", "%zu",
                          gaps.incomplete_rows + gaps.unlabelled_rows);
    if (gaps.incomplete_rows)
        fb_raw_table_leave_out(raw, "%zu row%s with missing values", gaps.incomplete_rows,
                               fb_plural(gaps.incomplete_rows));
    if (gaps.unlabelled_rows)
        fb_raw_table_leave_out(raw, "%zu row%s without a label", gaps.unlabelled_rows,
                               fb_plural(gaps.unlabelled_rows));
    if (gaps.unlabelled_rows && *raw->missing_label)
        fb_raw_table_warn(
            raw,
            "%zu row%s labelled '%s' %s left out, as that stands for a missing label; "
            "set not_missing = %s if it is a class",
            raw->missing_label_rows, fb_plural(raw->missing_label_rows), raw->missing_label,
            raw->missing_label_rows == 1 ? "was" : "were", raw->missing_label);
}

static fb_status mark_incomplete_rows(fb_raw_table *raw, bool *unwanted, fb_error *error)
{
    const fb_missing rule = fb_raw_table_missing_rule(raw);
    gap_counts gaps = {0};
    size_t listed = 0;
    for (size_t i = 0; i < raw->rows; i++) {
        size_t count;
        listed += unwanted[i];
        if (unwanted[i])
            continue;
        FB_TRY(count_missing(raw, i, &count, error));
        const bool unlabelled = raw->labels && raw->labels[i] < 0;
        if (unlabelled && rule == FB_MISSING_REFUSE)
            return refuse_unlabelled(raw, i, error);
        unwanted[i] = unlabelled || (count > 0 && rule == FB_MISSING_DROP);
        gaps.imputed_values += unwanted[i] ? 0 : count;
        gaps.unlabelled_rows += unlabelled;
        gaps.incomplete_rows += unwanted[i] && !unlabelled;
    }
    if (listed)
        fb_raw_table_leave_out(raw, "%zu row%s by drop_classes", listed, fb_plural(listed));
    note_gaps(raw, gaps);
    return FB_OK;
}

static void remove_rows(fb_raw_table *raw, const bool *unwanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < raw->rows; i++) {
        if (unwanted[i])
            continue;
        if (kept < i)
            memcpy(fb_raw_table_cell(raw, kept, 0), fb_raw_table_cell(raw, i, 0),
                   raw->width * sizeof(float));
        if (raw->labels)
            raw->labels[kept] = raw->labels[i];
        if (raw->queries)
            raw->queries[kept] = raw->queries[i];
        kept++;
    }
    raw->rows = kept;
}

fb_status fb_drop_rows(fb_raw_table *raw, fb_error *error)
{
    bool *unwanted = fb_alloc_zero(raw->rows, sizeof *unwanted);
    if (!unwanted)
        return FB_OUT_OF_MEMORY(error);
    fb_status status = fb_mark_dropped_classes(raw, unwanted, error);
    if (status == FB_OK)
        status = mark_incomplete_rows(raw, unwanted, error);
    if (status == FB_OK)
        remove_rows(raw, unwanted);
    free(unwanted);
    if (status == FB_OK && raw->rows == 0)
        return FB_FAIL(error, FB_INVALID, "no row is left after missing = drop and drop_classes");
    return status;
}
