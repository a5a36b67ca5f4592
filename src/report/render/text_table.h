/* A table of finished text, and the formats that it is written in. */
#ifndef FB_REPORT_RENDER_TEXT_TABLE_H
#define FB_REPORT_RENDER_TEXT_TABLE_H

#include "core/error.h"
#include "report/render/wording.h"

typedef enum { FB_TEXT_TABLE_NAME, FB_TEXT_TABLE_NUMBER, FB_TEXT_TABLE_PROSE } fb_text_table_kind;

typedef struct {
    const char *heading;
    fb_text_table_kind kind;
} fb_text_table_column;

/* Starts with its arena, name and title. Add every column, then the cells row by row. */
typedef struct {
    fb_arena *arena;
    const char *name; /* of its files */
    const char *title;
    fb_text_table_column *columns;
    size_t column_count, column_capacity;
    size_t key_columns; /* the first columns, which every part of a divided table repeats */
    fb_strings cells;
    bool *bold; /* for the first `bold_capacity` cells */
    size_t bold_capacity;
    fb_strings notes;
    bool always_csv; /* its CSV file is written even if it has no rows */
} fb_text_table;

void fb_text_table_add_column(fb_text_table *table, const char *heading, fb_text_table_kind kind);
void fb_text_table_add_columns(fb_text_table *table, const fb_text_table_column *columns,
                               size_t count);

/* Columns for programs to read: STEM_WORD for each of the words, or WORD if the stem is empty. */
void fb_text_table_add_named_columns(fb_text_table *table, const char *stem, const char *words);

void fb_text_table_add(fb_text_table *table, const char *cell);

/* Sets the last cell in bold, in the formats that have it. */
void fb_text_table_embolden(fb_text_table *table);

/* Every digit that a program may want; nothing for NaN. */
void fb_text_table_add_value(fb_text_table *table, double value);

/* A note that the table has already is not repeated. */
void fb_text_table_note(fb_text_table *table, const char *note);

size_t fb_text_table_rows(const fb_text_table *table);
const char *fb_text_table_cell(const fb_text_table *table, size_t row, size_t column);

bool fb_text_table_is_bold(const fb_text_table *table, size_t row, size_t column);

/* The most characters in the column, heading included. */
size_t fb_text_table_width(const fb_text_table *table, size_t column);

void fb_text_table_csv(const fb_text_table *table, fb_text *out);
void fb_text_table_markdown(const fb_text_table *table, fb_text *out);
void fb_text_table_html(const fb_text_table *table, fb_text *out);
void fb_text_table_terminal(const fb_text_table *table, fb_text *out);

/* Captioned tables that need only booktabs: as many as it takes to fit the page. */
void fb_text_table_latex(const fb_text_table *table, fb_text *out);

#endif
