#include "report/sheet.h"

#include "harness/table.h"
#include "report/escape.h"

#include <math.h>
#include <string.h>

/* Characters on a terminal. */
enum { NOTE_WIDTH = 96, NARROWEST_HEADING = 9 };

void fb_sheet_add_column(fb_sheet *sheet, const char *heading, fb_sheet_kind kind)
{
    if (fb_arena_reserve(sheet->arena, &sheet->columns, &sheet->column_capacity,
                         sheet->column_count + 1, sizeof *sheet->columns))
        sheet->columns[sheet->column_count++] = (fb_sheet_column){heading, kind};
}

void fb_sheet_add_columns(fb_sheet *sheet, const fb_sheet_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fb_sheet_add_column(sheet, columns[i].heading, columns[i].kind);
}

void fb_sheet_add_named_columns(fb_sheet *sheet, const char *stem, const char *words)
{
    const fb_strings list = fb_strings_split(sheet->arena, words, " ");
    for (size_t i = 0; i < list.count; i++)
        fb_sheet_add_column(sheet, fb_words_join(sheet->arena, stem, "_", list.items[i]),
                            FB_SHEET_NUMBER);
}

void fb_sheet_add(fb_sheet *sheet, const char *cell)
{
    fb_strings_add(sheet->arena, &sheet->cells, cell);
}

void fb_sheet_add_value(fb_sheet *sheet, double value)
{
    fb_sheet_add(sheet, isfinite(value) ? fb_words(sheet->arena, "%.10g", value) : "");
}

void fb_sheet_note(fb_sheet *sheet, const char *note)
{
    if (*note)
        fb_strings_include(sheet->arena, &sheet->notes, note);
}

size_t fb_sheet_rows(const fb_sheet *sheet)
{
    return sheet->column_count ? sheet->cells.count / sheet->column_count : 0;
}

const char *fb_sheet_cell(const fb_sheet *sheet, size_t row, size_t column)
{
    return sheet->cells.items[row * sheet->column_count + column];
}

/* Line 0 is the heading. */
static const char *line_cell(const fb_sheet *sheet, size_t line, size_t column)
{
    return line ? fb_sheet_cell(sheet, line - 1, column) : sheet->columns[column].heading;
}

size_t fb_sheet_width(const fb_sheet *sheet, size_t column)
{
    size_t width = 0;
    for (size_t line = 0; line <= fb_sheet_rows(sheet); line++)
        width = fb_max_size(width, fb_words_width(line_cell(sheet, line, column)));
    return width;
}

void fb_sheet_csv(const fb_sheet *sheet, fb_text *out)
{
    for (size_t line = 0; line <= fb_sheet_rows(sheet); line++) {
        for (size_t column = 0; column < sheet->column_count; column++) {
            fb_text_add(out, column ? "," : "");
            fb_csv_field(out, line_cell(sheet, line, column));
        }
        fb_text_add(out, "\n");
    }
}

static void markdown_line(const fb_sheet *sheet, size_t line, fb_text *out)
{
    for (size_t column = 0; column < sheet->column_count; column++) {
        fb_text_add(out, "| ");
        fb_escape_markdown(out, line_cell(sheet, line, column));
        fb_text_add(out, " ");
    }
    fb_text_add(out, "|\n");
}

void fb_sheet_markdown(const fb_sheet *sheet, fb_text *out)
{
    fb_text_add(out, "### ");
    fb_escape_markdown(out, sheet->title);
    fb_text_add(out, "\n\n");
    markdown_line(sheet, 0, out);
    for (size_t column = 0; column < sheet->column_count; column++)
        fb_text_add(out, sheet->columns[column].kind == FB_SHEET_NUMBER ? "|--:" : "|:--");
    fb_text_add(out, "|\n");
    for (size_t line = 1; line <= fb_sheet_rows(sheet); line++)
        markdown_line(sheet, line, out);
    for (size_t i = 0; i < sheet->notes.count; i++) {
        fb_text_add(out, "\n");
        fb_escape_markdown(out, sheet->notes.items[i]);
        fb_text_add(out, "\n");
    }
}

static void html_line(const fb_sheet *sheet, size_t line, fb_text *out)
{
    static const char *const classes[] = {[FB_SHEET_NAME] = "",
                                          [FB_SHEET_NUMBER] = " class=\"number\"",
                                          [FB_SHEET_PROSE] = " class=\"prose\""};
    const char *tag = line ? "td" : "th";
    fb_text_add(out, "<tr>");
    for (size_t column = 0; column < sheet->column_count; column++) {
        fb_text_printf(out, "<%s%s>", tag, classes[sheet->columns[column].kind]);
        fb_escape_html(out, line_cell(sheet, line, column));
        fb_text_printf(out, "</%s>", tag);
    }
    fb_text_add(out, "</tr>\n");
}

void fb_sheet_html(const fb_sheet *sheet, fb_text *out)
{
    fb_text_add(out, "<h3>");
    fb_escape_html(out, sheet->title);
    fb_text_add(out, "</h3>\n<div class=\"sheet\" tabindex=\"0\"><table>\n<thead>");
    html_line(sheet, 0, out);
    fb_text_add(out, "</thead>\n<tbody>\n");
    for (size_t line = 1; line <= fb_sheet_rows(sheet); line++)
        html_line(sheet, line, out);
    fb_text_add(out, "</tbody></table></div>\n");
    for (size_t i = 0; i < sheet->notes.count; i++) {
        fb_text_add(out, "<p class=\"note\">");
        fb_escape_html(out, sheet->notes.items[i]);
        fb_text_add(out, "</p>\n");
    }
}

typedef struct {
    size_t width;
    fb_strings heading; /* in lines that are no wider than the cells need */
} terminal_column;

static terminal_column measure_column(const fb_sheet *sheet, size_t column)
{
    terminal_column measured = {0};
    for (size_t row = 0; row < fb_sheet_rows(sheet); row++)
        measured.width =
            fb_max_size(measured.width, fb_words_width(fb_sheet_cell(sheet, row, column)));
    fb_strings_wrap(sheet->arena, &measured.heading, sheet->columns[column].heading,
                    fb_max_size(measured.width, NARROWEST_HEADING));
    for (size_t i = 0; i < measured.heading.count; i++)
        measured.width = fb_max_size(measured.width, fb_words_width(measured.heading.items[i]));
    return measured;
}

/* The rows are the lines from 0, and the headings those below 0. */
static void terminal_line(const fb_sheet *sheet, const terminal_column *columns, ptrdiff_t line,
                          fb_text *out)
{
    /* Spaces are held back until something follows them. */
    size_t spaces = 0;
    for (size_t column = 0; column < sheet->column_count; column++) {
        const fb_strings *heading = &columns[column].heading;
        const char *cell = line >= 0 ? fb_sheet_cell(sheet, (size_t)line, column) : "";
        if (line < 0 && (size_t)-line <= heading->count)
            cell = heading->items[heading->count - (size_t)-line];
        const size_t padding = columns[column].width - fb_words_width(cell);
        const bool right = sheet->columns[column].kind == FB_SHEET_NUMBER;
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

void fb_sheet_terminal(const fb_sheet *sheet, fb_text *out)
{
    terminal_column *columns = fb_arena_alloc(sheet->arena, sheet->column_count, sizeof *columns);
    if (!columns)
        return;
    size_t heading_lines = 0;
    for (size_t column = 0; column < sheet->column_count; column++) {
        columns[column] = measure_column(sheet, column);
        heading_lines = fb_max_size(heading_lines, columns[column].heading.count);
    }
    fb_escape_terminal(out, sheet->title);
    fb_text_add(out, "\n");
    for (ptrdiff_t line = -(ptrdiff_t)heading_lines; line < (ptrdiff_t)fb_sheet_rows(sheet); line++)
        terminal_line(sheet, columns, line, out);
    fb_strings lines = {0};
    for (size_t i = 0; i < sheet->notes.count; i++)
        fb_strings_wrap(sheet->arena, &lines, sheet->notes.items[i], NOTE_WIDTH);
    for (size_t i = 0; i < lines.count; i++) {
        fb_text_add(out, "  ");
        fb_escape_terminal(out, lines.items[i]);
        fb_text_add(out, "\n");
    }
    fb_text_add(out, "\n");
}
