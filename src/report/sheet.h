/* A table of finished text, and the formats that it is written in. */
#ifndef FB_REPORT_SHEET_H
#define FB_REPORT_SHEET_H

#include "core/error.h"
#include "report/words.h"

typedef enum { FB_SHEET_NAME, FB_SHEET_NUMBER, FB_SHEET_PROSE } fb_sheet_kind;

typedef struct {
    const char *heading;
    fb_sheet_kind kind;
} fb_sheet_column;

/* Starts with its arena, name and title. Add every column, then the cells row by row. */
typedef struct {
    fb_arena *arena;
    const char *name; /* of its files */
    const char *title;
    fb_sheet_column *columns;
    size_t column_count, column_capacity;
    size_t key_columns; /* the first columns, which every part of a divided table repeats */
    fb_strings cells;
    fb_strings notes;
} fb_sheet;

void fb_sheet_add_column(fb_sheet *sheet, const char *heading, fb_sheet_kind kind);
void fb_sheet_add_columns(fb_sheet *sheet, const fb_sheet_column *columns, size_t count);

/* Columns for programs to read: STEM_WORD for each of the words, or WORD if the stem is empty. */
void fb_sheet_add_named_columns(fb_sheet *sheet, const char *stem, const char *words);

void fb_sheet_add(fb_sheet *sheet, const char *cell);

/* Every digit that a program may want; nothing for NaN. */
void fb_sheet_add_value(fb_sheet *sheet, double value);

/* A note that the sheet has already is not repeated. */
void fb_sheet_note(fb_sheet *sheet, const char *note);

size_t fb_sheet_rows(const fb_sheet *sheet);
const char *fb_sheet_cell(const fb_sheet *sheet, size_t row, size_t column);

/* The most characters in the column, heading included. */
size_t fb_sheet_width(const fb_sheet *sheet, size_t column);

void fb_sheet_csv(const fb_sheet *sheet, fb_text *out);
void fb_sheet_markdown(const fb_sheet *sheet, fb_text *out);
void fb_sheet_html(const fb_sheet *sheet, fb_text *out);
void fb_sheet_terminal(const fb_sheet *sheet, fb_text *out);

/* Captioned tables that need only booktabs: as many as it takes to fit the page. */
void fb_sheet_latex(const fb_sheet *sheet, fb_text *out);

#endif
