/* Cutting a line of delimited text into cells, and quoting a cell. */
#ifndef FB_CORE_PARSE_CSV_H
#define FB_CORE_PARSE_CSV_H

#include "core/parse/span.h"
#include "core/text.h"

typedef struct {
    char delimiter;     /* ' ' stands for any run of blanks and tabs */
    bool single_quotes; /* they quote too, with backslash escapes */
    bool arff;          /* backslashes escape in both kinds of quotes, and doubling does not */
    bool verbatim;      /* blanks belong to the cells, as in the files that we write ourselves */
} fb_csv_syntax;

typedef struct {
    fb_span text; /* inside its quotes, but still escaped */
    char quote;   /* 0 unless the whole of it was in quotes */
} fb_csv_cell;

/* Takes a cell off `rest`, whose `begin` is NULL after the last. False if there is none left. */
bool fb_csv_next(fb_span *rest, const fb_csv_syntax *syntax, fb_csv_cell *cell);

/* The cell's text without its escapes or fb_csv_field's apostrophe. It may live in `scratch`, which
 * is cleared first. */
fb_span fb_csv_unescape(const fb_csv_syntax *syntax, const fb_csv_cell *cell, fb_text *scratch);

/* Appends one cell, in quotes if it needs them. Text that a spreadsheet would take for a formula
 * gets an apostrophe in front. */
void fb_csv_field(fb_text *line, const char *text);

/* The same, always in quotes. */
void fb_csv_quoted_field(fb_text *line, const char *text);

#endif
