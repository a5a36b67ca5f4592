#include "harness/store/table.h"

#include "core/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1024 };
#define LONGEST_FILE ((size_t)1 << 31)

static const char *keep_text(fb_table *table, const char *text)
{
    char *copy = *text ? fb_arena_string(&table->strings, text) : NULL;
    if (!copy)
        return "";
    for (char *c = copy; *c; c++) {
        if ((unsigned char)*c < ' ')
            *c = ' ';
    }
    return copy;
}

fb_status fb_table_init(fb_table *table, const char *const *names, size_t columns, fb_error *error)
{
    *table = (fb_table){.columns = columns};
    table->names = fb_arena_alloc(&table->strings, columns, sizeof *table->names);
    for (size_t i = 0; table->names && i < columns; i++)
        table->names[i] = keep_text(table, names[i]);
    if (!table->strings.failed)
        return FB_OK;
    fb_table_free(table);
    return FB_OUT_OF_MEMORY(error);
}

void fb_table_free(fb_table *table)
{
    free(table->cells);
    fb_arena_free(&table->strings);
    *table = (fb_table){0};
}

size_t fb_table_column(const fb_table *table, const char *name)
{
    for (size_t i = 0; i < table->columns; i++) {
        if (table->names[i][0] == name[0] && strcmp(table->names[i], name) == 0)
            return i;
    }
    return FB_NO_COLUMN;
}

const char *fb_table_text(const fb_table *table, size_t row, const char *column)
{
    const size_t index = fb_table_column(table, column);
    return index == FB_NO_COLUMN ? "" : table->cells[row * table->columns + index];
}

static double parse_number(const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    return end != text && !*end && isfinite(value) ? value : NAN;
}

double fb_table_number(const fb_table *table, size_t row, const char *column)
{
    return parse_number(fb_table_text(table, row, column));
}

fb_status fb_table_add_row(fb_table *table, fb_error *error)
{
    const size_t used = table->rows * table->columns;
    if (!fb_reserve(&table->cells, &table->capacity, used + table->columns, sizeof *table->cells))
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < table->columns; i++)
        table->cells[used + i] = "";
    table->rows++;
    return FB_OK;
}

fb_status fb_table_copy_row(fb_table *table, const fb_table *from, size_t row, fb_error *error)
{
    FB_TRY(fb_table_add_row(table, error));
    const char **cells = table->cells + (table->rows - 1) * table->columns;
    for (size_t i = 0; i < table->columns; i++)
        cells[i] = keep_text(table, fb_table_text(from, row, table->names[i]));
    return table->strings.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

void fb_table_set(fb_table *table, size_t row, const char *column, const char *text)
{
    const size_t index = fb_table_column(table, column);
    if (index != FB_NO_COLUMN)
        table->cells[row * table->columns + index] = keep_text(table, text);
}

static void format_line(const char *const *cells, size_t count, fb_text *line)
{
    for (size_t i = 0; i < count; i++) {
        fb_csv_field(line, cells[i]);
        fb_text_add(line, i + 1 < count ? "," : "\n");
    }
}

void fb_table_format_row(const fb_table *table, size_t row, fb_text *line)
{
    format_line(table->cells + row * table->columns, table->columns, line);
}

fb_status fb_table_write(const fb_table *table, const char *path, fb_error *error)
{
    fb_text text = {0};
    format_line(table->names, table->columns, &text);
    for (size_t row = 0; row < table->rows; row++)
        fb_table_format_row(table, row, &text);
    const fb_status status = text.failed || table->strings.failed
                                 ? FB_OUT_OF_MEMORY(error)
                                 : fb_file_write(path, text.data, text.length, error);
    fb_text_free(&text);
    return status;
}

/* Cuts a line into fields in place. Returns their number, or 0 if it is not CSV. */
static size_t split_line(char *line, const char **fields, fb_text *scratch)
{
    static const fb_csv_syntax syntax = {.delimiter = ',', .verbatim = true};
    fb_span rest = fb_span_of(line);
    size_t count = 0;
    for (fb_csv_cell cell; fb_csv_next(&rest, &syntax, &cell);) {
        if (count == MOST_COLUMNS || (!cell.quote && fb_span_starts_with(cell.text, "\"")))
            return 0;
        const fb_span text = fb_csv_unescape(&syntax, &cell, scratch);
        char *field = line + (cell.text.begin - line);
        memmove(field, text.begin, fb_span_length(text));
        field[fb_span_length(text)] = '\0';
        fields[count++] = field;
    }
    return count;
}

static fb_status take_line(fb_table *table, char *line, bool last, fb_error *error)
{
    const char *fields[MOST_COLUMNS];
    fb_text scratch = {0};
    const size_t count = split_line(line, fields, &scratch);
    const bool failed = scratch.failed;
    fb_text_free(&scratch);
    if (failed)
        return FB_OUT_OF_MEMORY(error);
    if (table->columns == 0 && count > 0) {
        table->names = fb_arena_alloc(&table->strings, count, sizeof *fields);
        if (!table->names)
            return FB_OUT_OF_MEMORY(error);
        memcpy(table->names, fields, count * sizeof *fields);
        table->columns = count;
        return FB_OK;
    }
    if (last && count < table->columns)
        return FB_OK;
    if (count == 0)
        return FB_FAIL(error, FB_INVALID, "broken quotes, or too many fields");
    if (count != table->columns)
        return FB_FAIL(error, FB_INVALID, "%zu fields, but the header has %zu", count,
                       table->columns);
    FB_TRY(fb_table_add_row(table, error));
    memcpy(table->cells + (table->rows - 1) * count, fields, count * sizeof *fields);
    return FB_OK;
}

static fb_status take_lines(fb_table *table, char *text, size_t length, const char *path,
                            fb_error *error)
{
    const char *const end = text + length;
    char *newline;
    for (size_t line = 1; (newline = memchr(text, '\n', (size_t)(end - text))); line++) {
        char *line_end = newline > text && newline[-1] == '\r' ? newline - 1 : newline;
        for (char *c = text; c < line_end; c++) {
            if ((unsigned char)*c < ' ')
                *c = ' ';
        }
        *line_end = '\0';
        const fb_status status = *text ? take_line(table, text, newline + 1 == end, error) : FB_OK;
        if (status != FB_OK) {
            fb_error_prefix(error, "%s:%zu", path, line);
            return status;
        }
        text = newline + 1;
    }
    return table->columns ? FB_OK : FB_FAIL(error, FB_INVALID, "%s has no header line", path);
}

fb_status fb_table_parse(fb_table *table, const char *text, size_t length, const char *path,
                         fb_error *error)
{
    *table = (fb_table){0};
    const size_t mark = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    char *copy = fb_arena_alloc(&table->strings, length - mark, 1);
    if (copy)
        memcpy(copy, text + mark, length - mark);
    const fb_status status =
        copy ? take_lines(table, copy, length - mark, path, error) : FB_OUT_OF_MEMORY(error);
    if (status != FB_OK)
        fb_table_free(table);
    return status;
}

fb_status fb_table_read(fb_table *table, const char *path, fb_error *error)
{
    *table = (fb_table){0};
    fb_text text = {0};
    fb_status status = fb_file_read(path, LONGEST_FILE, &text, error);
    if (status == FB_OK)
        status = fb_table_parse(table, fb_text_string(&text), text.length, path, error);
    fb_text_free(&text);
    return status;
}
