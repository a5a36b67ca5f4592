#include "metric/precomputed.h"

#include "core/memory.h"

#include <float.h>
#include <math.h>

enum { BLOCK = 64 };

static fb_status refuse_entry(const char *what, size_t row, size_t column, float value,
                              fb_error *error)
{
    if (isfinite(value))
        return FB_FAIL(error, FB_INVALID,
                       "%s %zu, column %zu is %g; a precomputed distance cannot be negative", what,
                       row + 1, column + 1, value);
    return FB_FAIL(error, FB_INVALID,
                   "%s %zu, column %zu is %s; a precomputed distance must be finite", what, row + 1,
                   column + 1, isnan(value) ? "NaN" : "infinite");
}

static fb_status check_entries(fb_matrix matrix, bool square, float *largest, fb_error *error)
{
    float most = 0;
    for (size_t row = 0; row < matrix.rows; row++) {
        const float *values = fb_row(matrix, row);
        for (size_t column = 0; column < matrix.features; column++) {
            const float value = values[column];
            if ((value >= 0 && value <= most) || (square && column == row))
                continue;
            if (!(value >= 0 && value <= FLT_MAX))
                return refuse_entry(square ? "row" : "query row", row, column, value, error);
            most = value;
        }
    }
    *largest = most;
    return FB_OK;
}

/* The first cell above the diagonal, in a band of rows, that is too far from its mirror image; or
 * SIZE_MAX. A band's mirror images share cache lines. */
static size_t find_asymmetry(fb_matrix matrix, size_t first_row, double tolerance)
{
    const size_t n = matrix.rows;
    size_t first = SIZE_MAX;
    for (size_t column = first_row + 1; column < n; column++) {
        for (size_t row = first_row; row < fb_min_size(first_row + BLOCK, column); row++) {
            if (fabs((double)matrix.values[row * n + column] - matrix.values[column * n + row]) >
                tolerance)
                first = fb_min_size(first, row * n + column);
        }
    }
    return first;
}

fb_status fb_check_distance_matrix(fb_matrix matrix, fb_error *error)
{
    const size_t n = matrix.rows;
    if (matrix.features != n)
        return FB_FAIL(error, FB_INVALID,
                       "a precomputed matrix must be square, but this has %zu rows and %zu columns",
                       n, matrix.features);
    float largest;
    FB_TRY(check_entries(matrix, true, &largest, error));
    for (size_t first_row = 0; first_row < n; first_row += BLOCK) {
        const size_t cell = find_asymmetry(matrix, first_row, 1e-4 * largest);
        if (cell != SIZE_MAX)
            return FB_FAIL(error, FB_INVALID,
                           "row %zu, column %zu is %g, but row %zu, column %zu is %g; a "
                           "precomputed matrix must be symmetric, to 1e-4 of its largest entry",
                           cell / n + 1, cell % n + 1, matrix.values[cell], cell % n + 1,
                           cell / n + 1, matrix.values[cell % n * n + cell / n]);
    }
    return FB_OK;
}

fb_status fb_check_distance_queries(fb_matrix queries, size_t rows, fb_error *error)
{
    if (queries.features != rows)
        return FB_FAIL(error, FB_INVALID,
                       "the queries have %zu columns, but precomputed queries need one for each of "
                       "the %zu training rows",
                       queries.features, rows);
    float largest;
    return check_entries(queries, false, &largest, error);
}
