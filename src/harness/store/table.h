/* A table of named text columns, kept as CSV with one line per row. */
#ifndef FB_HARNESS_STORE_TABLE_H
#define FB_HARNESS_STORE_TABLE_H

#include "core/error.h"
#include "core/memory.h"
#include "core/parse/csv.h"
#include "core/text.h"

#define FB_NO_COLUMN SIZE_MAX

/* Starts as {0}. The table owns all its text. */
typedef struct {
    size_t columns, rows;
    const char **names;
    const char **cells; /* row-major */
    size_t capacity;
    fb_arena strings;
} fb_table;

fb_status fb_table_init(fb_table *table, const char *const *names, size_t columns, fb_error *error);
void fb_table_free(fb_table *table);

/* Reads CSV text; `path` is for messages. A last line that a crash cut short is left out. */
fb_status fb_table_parse(fb_table *table, const char *text, size_t length, const char *path,
                         fb_error *error);
fb_status fb_table_read(fb_table *table, const char *path, fb_error *error);

/* Replaces the file atomically. */
fb_status fb_table_write(const fb_table *table, const char *path, fb_error *error);

/* FB_NO_COLUMN if there is none of that name. */
size_t fb_table_column(const fb_table *table, const char *name);

/* "" if there is no such column. */
const char *fb_table_text(const fb_table *table, size_t row, const char *column);

/* NaN if the cell is empty, is no number, or there is no such column. */
double fb_table_number(const fb_table *table, size_t row, const char *column);

/* Appends a row of empty cells. */
fb_status fb_table_add_row(fb_table *table, fb_error *error);

/* Appends a copy of a row of another table, matching the columns by name. */
fb_status fb_table_copy_row(fb_table *table, const fb_table *from, size_t row, fb_error *error);

/* Control characters become spaces. Running out of memory shows in `strings.failed`, which
 * fb_table_write checks. The column must exist. */
void fb_table_set(fb_table *table, size_t row, const char *column, const char *text);

/* Appends one row as a line of CSV. */
void fb_table_format_row(const fb_table *table, size_t row, fb_text *line);

#endif
