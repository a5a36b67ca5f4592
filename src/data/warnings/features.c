#include "data/warnings/warnings.h"

#include "core/memory.h"
#include "data/table/roles.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_FOR_EVIDENCE = 10, ROWS_TO_JUDGE = 512, MOST_WARNINGS = 3 };

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Differences far below the column's range, or at the end of a double's digits, are noise. */
static size_t count_merged(double *values, size_t count, double *example)
{
    size_t merged = 0;
    qsort(values, count, sizeof *values, compare_doubles);
    for (size_t i = 1; i < count; i++) {
        const double gap = values[i] - values[i - 1];
        if ((float)values[i] == (float)values[i - 1] &&
            gap > 1e-5 * (values[count - 1] - values[0]) && gap > 1e-13 * fabs(values[i]) &&
            merged++ == 0)
            memcpy(example, &values[i - 1], 2 * sizeof *example);
    }
    return merged;
}

void fb_warn_of_merged_values(fb_raw_table *raw)
{
    for (size_t j = 0, warned = 0; raw->exact && j < raw->width && warned < MOST_WARNINGS; j++) {
        double values[FB_EXACT_ROWS], example[2];
        size_t count = 0;
        bool rounded = false;
        for (size_t i = 0; i < fb_min_size(raw->rows, FB_EXACT_ROWS); i++) {
            const double exact = raw->exact[i * raw->width + j],
                         held = *fb_raw_table_cell(raw, i, j);
            rounded |= exact != 0 && exact != held;
            if (isfinite(held))
                values[count++] = exact != 0 && isfinite(exact) ? exact : held;
        }
        if (!rounded || raw->columns[j].role != FB_COLUMN_NUMBER ||
            count_merged(values, count, example) == 0)
            continue;
        fb_raw_table_warn(
            raw,
            "float32 merges distinct values of %s, such as %.15g and %.15g; subtract an "
            "offset from them in the file, or set drop = %s",
            fb_raw_table_title(raw, j).text, example[0], example[1],
            fb_raw_table_handle(raw, j).text);
        warned++;
    }
}

typedef struct {
    size_t rows, distinct;
    size_t rises, steps; /* from one row to the next: by anything, and by one */
    double least;
} run_facts;

static run_facts examine_first_rows(const fb_dataset *dataset, size_t feature, size_t most_rows)
{
    double values[ROWS_TO_JUDGE] = {0};
    run_facts facts = {.rows = fb_min_size(dataset->rows, most_rows), .distinct = 1};
    for (size_t i = 0; i < facts.rows; i++) {
        values[i] = dataset->values[i * dataset->features + feature];
        facts.rises += i > 0 && values[i] > values[i - 1];
        facts.steps += i > 0 && values[i] == values[i - 1] + 1;
    }
    qsort(values, facts.rows, sizeof *values, compare_doubles);
    for (size_t i = 1; i < facts.rows; i++)
        facts.distinct += values[i] != values[i - 1];
    facts.least = values[0];
    return facts;
}

/* Whether the values could be the row numbers in another order. */
static bool spans_the_rows(const fb_dataset *dataset, size_t feature)
{
    float least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < dataset->rows && !(most - least >= (float)dataset->rows); i++) {
        least = fminf(least, dataset->values[i * dataset->features + feature]);
        most = fmaxf(most, dataset->values[i * dataset->features + feature]);
    }
    return most - least + 1 == (float)dataset->rows;
}

/* Whether the header's names start after this column. */
static bool precedes_the_names(const fb_raw_table *raw, size_t j)
{
    enum { MOST_LEVELS = 4 };
    for (size_t k = 0; k < fb_min_size(raw->width, MOST_LEVELS + 1); k++) {
        if (raw->columns[k].name)
            return k > j && (k == 1 || k + 1 < raw->width);
    }
    return false;
}

/* What makes a column of whole numbers look like an identifier, or NULL. */
static const char *describe_identifier(const fb_raw_table *raw, const fb_dataset *dataset, size_t j,
                                       size_t feature)
{
    enum { GLANCE = 16, ROWS_FOR_ORDER = 20, LONG_NUMBER = 1000 };
    const char *name = raw->columns[j].name;
    const bool unnamed_first = j == 0 && !name;
    const bool named = name ? fb_is_usual_id_name(name) : precedes_the_names(raw, j);
    const run_facts first = examine_first_rows(dataset, feature, GLANCE);
    if (!named && 2 * first.distinct < first.rows)
        return NULL;
    const run_facts facts = examine_first_rows(dataset, feature, ROWS_TO_JUDGE);
    const bool distinct = facts.distinct == facts.rows,
               mostly = 10 * facts.distinct >= 9 * facts.rows;
    if (facts.steps + 1 == facts.rows || (distinct && spans_the_rows(dataset, feature)) ||
        (named && 4 * facts.steps >= 3 * facts.rows))
        return "counts the rows";
    if (named && 2 * facts.distinct > facts.rows)
        return "looks like an identifier";
    if (named && !name)
        return "has no name, like a level of an index";
    if (facts.rows >= ROWS_FOR_ORDER && facts.rises + 1 == facts.rows && j == 0)
        return "rises from row to row";
    /* As the sample numbers that lead UCI's files without a header. */
    if (unnamed_first && mostly && facts.rows >= ROWS_FOR_ORDER && facts.least >= LONG_NUMBER &&
        strcmp(raw->format, "csv") == 0)
        return "holds a long number that hardly repeats";
    return NULL;
}

/* In a file sorted by class, row numbers give the labels away. */
void fb_warn_of_identifiers(fb_raw_table *raw, const fb_dataset *dataset)
{
    if (dataset->rows < ROWS_FOR_EVIDENCE)
        return;
    for (size_t j = 0, feature = 0, warned = 0; j < raw->width && warned < MOST_WARNINGS; j++) {
        const fb_encoded_column *column = &dataset->encoding->columns[j];
        const char *sign = column->role == FB_COLUMN_NUMBER && !column->fractional
                               ? describe_identifier(raw, dataset, j, feature)
                               : NULL;
        if (raw->columns[j].free_text && 2 * column->categories.count > dataset->rows)
            sign = "holds a different text in most rows";
        if (sign)
            fb_raw_table_warn(raw, "%s %s, and is a feature; set drop = %zu if it is an identifier",
                              fb_raw_table_title(raw, j).text, sign, j + 1);
        warned += sign != NULL;
        feature += fb_column_features(column);
    }
}
