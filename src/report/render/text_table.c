#include "report/render/text_table.h"

#include "harness/store/table.h"
#include "report/render/escape.h"

#include <math.h>
#include <string.h>

/* Characters on a terminal. */
enum { NOTE_WIDTH = 96, NARROWEST_HEADING = 9 };

void fb_listing_add_column(fb_listing *listing, const char *heading, fb_listing_kind kind)
{
    if (fb_arena_reserve(listing->arena, &listing->columns, &listing->column_capacity,
                         listing->column_count + 1, sizeof *listing->columns))
        listing->columns[listing->column_count++] = (fb_listing_column){heading, kind};
}

void fb_listing_add_columns(fb_listing *listing, const fb_listing_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fb_listing_add_column(listing, columns[i].heading, columns[i].kind);
}

void fb_listing_add_named_columns(fb_listing *listing, const char *stem, const char *words)
{
    const fb_strings list = fb_strings_split(listing->arena, words, " ");
    for (size_t i = 0; i < list.count; i++)
        fb_listing_add_column(listing, fb_words_join(listing->arena, stem, "_", list.items[i]),
                              FB_LISTING_NUMBER);
}

void fb_listing_add(fb_listing *listing, const char *cell)
{
    fb_strings_add(listing->arena, &listing->cells, cell);
}

void fb_listing_add_value(fb_listing *listing, double value)
{
    fb_listing_add(listing, isfinite(value) ? fb_words(listing->arena, "%.10g", value) : "");
}

void fb_listing_note(fb_listing *listing, const char *note)
{
    if (*note)
        fb_strings_include(listing->arena, &listing->notes, note);
}

size_t fb_listing_rows(const fb_listing *listing)
{
    return listing->column_count ? listing->cells.count / listing->column_count : 0;
}

const char *fb_listing_cell(const fb_listing *listing, size_t row, size_t column)
{
    return listing->cells.items[row * listing->column_count + column];
}

/* Line 0 is the heading. */
static const char *line_cell(const fb_listing *listing, size_t line, size_t column)
{
    return line ? fb_listing_cell(listing, line - 1, column) : listing->columns[column].heading;
}

size_t fb_listing_width(const fb_listing *listing, size_t column)
{
    size_t width = 0;
    for (size_t line = 0; line <= fb_listing_rows(listing); line++)
        width = fb_max_size(width, fb_words_width(line_cell(listing, line, column)));
    return width;
}

void fb_listing_csv(const fb_listing *listing, fb_text *out)
{
    for (size_t line = 0; line <= fb_listing_rows(listing); line++) {
        for (size_t column = 0; column < listing->column_count; column++) {
            fb_text_add(out, column ? "," : "");
            fb_csv_field(out, line_cell(listing, line, column));
        }
        fb_text_add(out, "\n");
    }
}

static void markdown_line(const fb_listing *listing, size_t line, fb_text *out)
{
    for (size_t column = 0; column < listing->column_count; column++) {
        fb_text_add(out, "| ");
        fb_escape_markdown(out, line_cell(listing, line, column));
        fb_text_add(out, " ");
    }
    fb_text_add(out, "|\n");
}

void fb_listing_markdown(const fb_listing *listing, fb_text *out)
{
    fb_text_add(out, "### ");
    fb_escape_markdown(out, listing->title);
    fb_text_add(out, "\n\n");
    markdown_line(listing, 0, out);
    for (size_t column = 0; column < listing->column_count; column++)
        fb_text_add(out, listing->columns[column].kind == FB_LISTING_NUMBER ? "|--:" : "|:--");
    fb_text_add(out, "|\n");
    for (size_t line = 1; line <= fb_listing_rows(listing); line++)
        markdown_line(listing, line, out);
    for (size_t i = 0; i < listing->notes.count; i++) {
        fb_text_add(out, "\n");
        fb_escape_markdown(out, listing->notes.items[i]);
        fb_text_add(out, "\n");
    }
}

static void html_line(const fb_listing *listing, size_t line, fb_text *out)
{
    static const char *const classes[] = {[FB_LISTING_NAME] = "",
                                          [FB_LISTING_NUMBER] = " class=\"number\"",
                                          [FB_LISTING_PROSE] = " class=\"prose\""};
    const char *tag = line ? "td" : "th";
    fb_text_add(out, "<tr>");
    for (size_t column = 0; column < listing->column_count; column++) {
        fb_text_printf(out, "<%s%s>", tag, classes[listing->columns[column].kind]);
        fb_escape_html(out, line_cell(listing, line, column));
        fb_text_printf(out, "</%s>", tag);
    }
    fb_text_add(out, "</tr>\n");
}

void fb_listing_html(const fb_listing *listing, fb_text *out)
{
    fb_text_add(out, "<h3>");
    fb_escape_html(out, listing->title);
    fb_text_add(out, "</h3>\n<div class=\"listing\" tabindex=\"0\"><table>\n<thead>");
    html_line(listing, 0, out);
    fb_text_add(out, "</thead>\n<tbody>\n");
    for (size_t line = 1; line <= fb_listing_rows(listing); line++)
        html_line(listing, line, out);
    fb_text_add(out, "</tbody></table></div>\n");
    for (size_t i = 0; i < listing->notes.count; i++) {
        fb_text_add(out, "<p class=\"note\">");
        fb_escape_html(out, listing->notes.items[i]);
        fb_text_add(out, "</p>\n");
    }
}

typedef struct {
    size_t width;
    fb_strings heading; /* in lines that are no wider than the cells need */
} terminal_column;

static terminal_column measure_column(const fb_listing *listing, size_t column)
{
    terminal_column measured = {0};
    for (size_t row = 0; row < fb_listing_rows(listing); row++)
        measured.width =
            fb_max_size(measured.width, fb_words_width(fb_listing_cell(listing, row, column)));
    fb_strings_wrap(listing->arena, &measured.heading, listing->columns[column].heading,
                    fb_max_size(measured.width, NARROWEST_HEADING));
    for (size_t i = 0; i < measured.heading.count; i++)
        measured.width = fb_max_size(measured.width, fb_words_width(measured.heading.items[i]));
    return measured;
}

/* The rows are the lines from 0, and the headings those below 0. */
static void terminal_line(const fb_listing *listing, const terminal_column *columns, ptrdiff_t line,
                          fb_text *out)
{
    /* Spaces are held back until something follows them. */
    size_t spaces = 0;
    for (size_t column = 0; column < listing->column_count; column++) {
        const fb_strings *heading = &columns[column].heading;
        const char *cell = line >= 0 ? fb_listing_cell(listing, (size_t)line, column) : "";
        if (line < 0 && (size_t)-line <= heading->count)
            cell = heading->items[heading->count - (size_t)-line];
        const size_t padding = columns[column].width - fb_words_width(cell);
        const bool right = listing->columns[column].kind == FB_LISTING_NUMBER;
        spaces += right ? padding : 0;
        if (*cell) {
            fb_text_printf(out, "%*s", (int)spaces, "");
            fb_escape_terminal(out, cell);
            spaces = 0;
        }
        spaces += (right ? 0 : padding) + 2;
    }
    fb_text_add(out, "\n");
}

void fb_listing_terminal(const fb_listing *listing, fb_text *out)
{
    terminal_column *columns =
        fb_arena_alloc(listing->arena, listing->column_count, sizeof *columns);
    if (!columns)
        return;
    size_t heading_lines = 0;
    for (size_t column = 0; column < listing->column_count; column++) {
        columns[column] = measure_column(listing, column);
        heading_lines = fb_max_size(heading_lines, columns[column].heading.count);
    }
    fb_escape_terminal(out, listing->title);
    fb_text_add(out, "\n");
    for (ptrdiff_t line = -(ptrdiff_t)heading_lines; line < (ptrdiff_t)fb_listing_rows(listing);
         line++)
        terminal_line(listing, columns, line, out);
    fb_strings lines = {0};
    for (size_t i = 0; i < listing->notes.count; i++)
        fb_strings_wrap(listing->arena, &lines, listing->notes.items[i], NOTE_WIDTH);
    for (size_t i = 0; i < lines.count; i++) {
        fb_text_add(out, "  ");
        fb_escape_terminal(out, lines.items[i]);
        fb_text_add(out, "\n");
    }
    fb_text_add(out, "\n");
}
