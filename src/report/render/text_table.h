/* A table of finished text, and the formats that it is written in. */
#ifndef FB_REPORT_RENDER_TEXT_TABLE_H
#define FB_REPORT_RENDER_TEXT_TABLE_H

#include "core/error.h"
#include "report/render/wording.h"

typedef enum { FB_LISTING_NAME, FB_LISTING_NUMBER, FB_LISTING_PROSE } fb_listing_kind;

typedef struct {
    const char *heading;
    fb_listing_kind kind;
} fb_listing_column;

/* Starts with its arena, name and title. Add every column, then the cells row by row. */
typedef struct {
    fb_arena *arena;
    const char *name; /* of its files */
    const char *title;
    fb_listing_column *columns;
    size_t column_count, column_capacity;
    size_t key_columns; /* the first columns, which every part of a divided table repeats */
    fb_strings cells;
    fb_strings notes;
} fb_listing;

void fb_listing_add_column(fb_listing *listing, const char *heading, fb_listing_kind kind);
void fb_listing_add_columns(fb_listing *listing, const fb_listing_column *columns, size_t count);

/* Columns for programs to read: STEM_WORD for each of the words, or WORD if the stem is empty. */
void fb_listing_add_named_columns(fb_listing *listing, const char *stem, const char *words);

void fb_listing_add(fb_listing *listing, const char *cell);

/* Every digit that a program may want; nothing for NaN. */
void fb_listing_add_value(fb_listing *listing, double value);

/* A note that the listing has already is not repeated. */
void fb_listing_note(fb_listing *listing, const char *note);

size_t fb_listing_rows(const fb_listing *listing);
const char *fb_listing_cell(const fb_listing *listing, size_t row, size_t column);

/* The most characters in the column, heading included. */
size_t fb_listing_width(const fb_listing *listing, size_t column);

void fb_listing_csv(const fb_listing *listing, fb_text *out);
void fb_listing_markdown(const fb_listing *listing, fb_text *out);
void fb_listing_html(const fb_listing *listing, fb_text *out);
void fb_listing_terminal(const fb_listing *listing, fb_text *out);

/* Captioned tables that need only booktabs: as many as it takes to fit the page. */
void fb_listing_latex(const fb_listing *listing, fb_text *out);

#endif
