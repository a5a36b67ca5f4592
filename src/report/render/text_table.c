#include "report/render/text_table.h"

#include "harness/store/table.h"
#include "report/render/escape.h"

#include <math.h>
#include <string.h>

/* Characters on a terminal. */
enum { NOTE_WIDTH = 96, NARROWEST_HEADING = 9 };

void fb_text_table_add_column(fb_text_table *table, const char *heading, fb_text_table_kind kind)
{
    if (fb_arena_reserve(table->arena, &table->columns, &table->column_capacity,
                         table->column_count + 1, sizeof *table->columns))
        table->columns[table->column_count++] = (fb_text_table_column){heading, kind};
}

void fb_text_table_add_columns(fb_text_table *table, const fb_text_table_column *columns,
                               size_t count)
{
    for (size_t i = 0; i < count; i++)
        fb_text_table_add_column(table, columns[i].heading, columns[i].kind);
}

void fb_text_table_add_named_columns(fb_text_table *table, const char *stem, const char *words)
{
    const fb_strings list = fb_strings_split(table->arena, words, " ");
    for (size_t i = 0; i < list.count; i++)
        fb_text_table_add_column(table, fb_words_join(table->arena, stem, "_", list.items[i]),
                                 FB_TEXT_TABLE_NUMBER);
}

void fb_text_table_add(fb_text_table *table, const char *cell)
{
    fb_strings_add(table->arena, &table->cells, cell);
}

void fb_text_table_embolden(fb_text_table *table)
{
    const size_t count = table->cells.count;
    if (count && fb_arena_reserve(table->arena, &table->bold, &table->bold_capacity, count, 1))
        table->bold[count - 1] = true;
}

bool fb_text_table_is_bold(const fb_text_table *table, size_t row, size_t column)
{
    const size_t cell = row * table->column_count + column;
    return cell < table->bold_capacity && table->bold[cell];
}

void fb_text_table_add_value(fb_text_table *table, double value)
{
    fb_text_table_add(table, isfinite(value) ? fb_words(table->arena, "%.10g", value) : "");
}

void fb_text_table_note(fb_text_table *table, const char *note)
{
    if (*note)
        fb_strings_include(table->arena, &table->notes, note);
}

size_t fb_text_table_rows(const fb_text_table *table)
{
    return table->column_count ? table->cells.count / table->column_count : 0;
}

const char *fb_text_table_cell(const fb_text_table *table, size_t row, size_t column)
{
    return table->cells.items[row * table->column_count + column];
}

/* Line 0 is the heading. */
static const char *line_cell(const fb_text_table *table, size_t line, size_t column)
{
    return line ? fb_text_table_cell(table, line - 1, column) : table->columns[column].heading;
}

size_t fb_text_table_width(const fb_text_table *table, size_t column)
{
    size_t width = 0;
    for (size_t line = 0; line <= fb_text_table_rows(table); line++)
        width = fb_max_size(width, fb_words_width(line_cell(table, line, column)));
    return width;
}

void fb_text_table_csv(const fb_text_table *table, fb_text *out)
{
    for (size_t line = 0; line <= fb_text_table_rows(table); line++) {
        for (size_t column = 0; column < table->column_count; column++) {
            fb_text_add(out, column ? "," : "");
            fb_csv_field(out, line_cell(table, line, column));
        }
        fb_text_add(out, "\n");
    }
}

static void markdown_line(const fb_text_table *table, size_t line, fb_text *out)
{
    for (size_t column = 0; column < table->column_count; column++) {
        const bool bold = line && fb_text_table_is_bold(table, line - 1, column);
        fb_text_add(out, bold ? "| **" : "| ");
        fb_escape_markdown(out, line_cell(table, line, column));
        fb_text_add(out, bold ? "** " : " ");
    }
    fb_text_add(out, "|\n");
}

void fb_text_table_markdown(const fb_text_table *table, fb_text *out)
{
    fb_text_add(out, "### ");
    fb_escape_markdown(out, table->title);
    fb_text_add(out, "\n\n");
    markdown_line(table, 0, out);
    for (size_t column = 0; column < table->column_count; column++)
        fb_text_add(out, table->columns[column].kind == FB_TEXT_TABLE_NUMBER ? "|--:" : "|:--");
    fb_text_add(out, "|\n");
    for (size_t line = 1; line <= fb_text_table_rows(table); line++)
        markdown_line(table, line, out);
    for (size_t i = 0; i < table->notes.count; i++) {
        fb_text_add(out, "\n");
        fb_escape_markdown(out, table->notes.items[i]);
        fb_text_add(out, "\n");
    }
}

static void html_line(const fb_text_table *table, size_t line, fb_text *out)
{
    static const char *const classes[] = {[FB_TEXT_TABLE_NAME] = "",
                                          [FB_TEXT_TABLE_NUMBER] = " class=\"number\"",
                                          [FB_TEXT_TABLE_PROSE] = " class=\"prose\""};
    const char *tag = line ? "td" : "th";
    fb_text_add(out, "<tr>");
    for (size_t column = 0; column < table->column_count; column++) {
        const bool bold = line && fb_text_table_is_bold(table, line - 1, column);
        fb_text_printf(out, "<%s%s>%s", tag, classes[table->columns[column].kind],
                       bold ? "<b>" : "");
        fb_escape_html(out, line_cell(table, line, column));
        fb_text_printf(out, "%s</%s>", bold ? "</b>" : "", tag);
    }
    fb_text_add(out, "</tr>\n");
}

void fb_text_table_html(const fb_text_table *table, fb_text *out)
{
    fb_text_add(out, "<h3>");
    fb_escape_html(out, table->title);
    fb_text_add(out, "</h3>\n<div class=\"scrolls\" tabindex=\"0\"><table>\n<thead>");
    html_line(table, 0, out);
    fb_text_add(out, "</thead>\n<tbody>\n");
    for (size_t line = 1; line <= fb_text_table_rows(table); line++)
        html_line(table, line, out);
    fb_text_add(out, "</tbody></table></div>\n");
    for (size_t i = 0; i < table->notes.count; i++) {
        fb_text_add(out, "<p class=\"note\">");
        fb_escape_html(out, table->notes.items[i]);
        fb_text_add(out, "</p>\n");
    }
}

typedef struct {
    size_t width;
    fb_strings heading; /* in lines that are no wider than the cells need */
} terminal_column;

static terminal_column measure_column(const fb_text_table *table, size_t column)
{
    terminal_column measured = {0};
    for (size_t row = 0; row < fb_text_table_rows(table); row++)
        measured.width =
            fb_max_size(measured.width, fb_words_width(fb_text_table_cell(table, row, column)));
    fb_strings_wrap(table->arena, &measured.heading, table->columns[column].heading,
                    fb_max_size(measured.width, NARROWEST_HEADING));
    for (size_t i = 0; i < measured.heading.count; i++)
        measured.width = fb_max_size(measured.width, fb_words_width(measured.heading.items[i]));
    return measured;
}

/* The rows are the lines from 0, and the headings those below 0. */
static void terminal_line(const fb_text_table *table, const terminal_column *columns,
                          ptrdiff_t line, fb_text *out)
{
    /* Spaces are held back until something follows them. */
    size_t spaces = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        const fb_strings *heading = &columns[column].heading;
        const char *cell = line >= 0 ? fb_text_table_cell(table, (size_t)line, column) : "";
        if (line < 0 && (size_t)-line <= heading->count)
            cell = heading->items[heading->count - (size_t)-line];
        const size_t padding = columns[column].width - fb_words_width(cell);
        const bool right = table->columns[column].kind == FB_TEXT_TABLE_NUMBER;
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

void fb_text_table_terminal(const fb_text_table *table, fb_text *out)
{
    terminal_column *columns = fb_arena_alloc(table->arena, table->column_count, sizeof *columns);
    if (!columns)
        return;
    size_t heading_lines = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        columns[column] = measure_column(table, column);
        heading_lines = fb_max_size(heading_lines, columns[column].heading.count);
    }
    fb_escape_terminal(out, table->title);
    fb_text_add(out, "\n");
    for (ptrdiff_t line = -(ptrdiff_t)heading_lines; line < (ptrdiff_t)fb_text_table_rows(table);
         line++)
        terminal_line(table, columns, line, out);
    fb_strings lines = {0};
    for (size_t i = 0; i < table->notes.count; i++)
        fb_strings_wrap(table->arena, &lines, table->notes.items[i], NOTE_WIDTH);
    for (size_t i = 0; i < lines.count; i++) {
        fb_text_add(out, "  ");
        fb_escape_terminal(out, lines.items[i]);
        fb_text_add(out, "\n");
    }
    fb_text_add(out, "\n");
}
