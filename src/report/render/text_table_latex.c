/* A table as LaTeX. One that is too wide or too tall for a page is divided. The parts do not
 * float, since LaTeX gives up on dozens of floats in a row; a user can wrap one in a `table`. */
#include "report/render/escape.h"
#include "report/render/text_table.h"

#include <string.h>

/* Characters and lines of \footnotesize type, on a page with a text width of 15 cm. */
enum { PAGE_WIDTH = 96, PAGE_LINES = 40, COLUMN_GAP = 2, PROSE_WIDTH = 20 };

typedef struct {
    const size_t *widths; /* of every column's text */
    size_t first_row, end_row;
    size_t first_column, end_column; /* besides the key columns */
} table_part;

static bool wraps(const fb_text_table *table, const table_part *part, size_t column)
{
    return table->columns[column].kind == FB_TEXT_TABLE_PROSE && part->widths[column] > PROSE_WIDTH;
}

static size_t printed_width(const fb_text_table *table, const table_part *part, size_t column)
{
    return COLUMN_GAP + (wraps(table, part, column) ? PROSE_WIDTH : part->widths[column]);
}

static size_t printed_lines(const fb_text_table *table, size_t row)
{
    size_t lines = 1;
    for (size_t column = 0; column < table->column_count; column++) {
        const size_t width = fb_words_width(fb_text_table_cell(table, row, column));
        if (table->columns[column].kind == FB_TEXT_TABLE_PROSE)
            lines = fb_max_size(lines, fb_divide_up(width, PROSE_WIDTH - 4));
    }
    return lines;
}

static size_t end_of_columns(const fb_text_table *table, const table_part *part)
{
    const size_t first = part->first_column;
    size_t width = printed_width(table, part, first), end = first + 1;
    for (size_t column = 0; column < table->key_columns; column++)
        width += printed_width(table, part, column);
    for (; end < table->column_count; end++) {
        width += printed_width(table, part, end);
        if (width > PAGE_WIDTH)
            break;
    }
    return end;
}

static size_t end_of_rows(const fb_text_table *table, size_t first)
{
    size_t lines = 0, end = first;
    for (; end < fb_text_table_rows(table); end++) {
        lines += printed_lines(table, end);
        if (lines > PAGE_LINES && end > first)
            break;
    }
    return end;
}

static bool shows(const fb_text_table *table, const table_part *part, size_t column)
{
    return column < table->key_columns ||
           (column >= part->first_column && column < part->end_column);
}

static void write_alignment(const fb_text_table *table, const table_part *part, fb_text *out)
{
    for (size_t column = 0; column < table->column_count; column++) {
        if (!shows(table, part, column))
            continue;
        if (wraps(table, part, column))
            fb_text_printf(out, "p{%dem}", PROSE_WIDTH / 2);
        else
            fb_text_add(out, table->columns[column].kind == FB_TEXT_TABLE_NUMBER ? "r" : "l");
    }
}

/* TeX cannot hyphenate a path or a checksum, so a long word may break every few characters. */
static void write_prose(fb_arena *arena, const char *text, fb_text *out)
{
    while (*text) {
        const size_t word = fb_max_size(strcspn(text, " "), 1);
        for (const char *end = text + word; text < end;) {
            const size_t piece = word < PROSE_WIDTH ? word : fb_words_fitting(text, 4);
            const int length = (int)fb_min_size((size_t)(end - text), piece);
            fb_escape_latex(out, fb_words(arena, "%.*s", length, text));
            text += length;
            if (text < end)
                fb_text_add(out, "\\hspace{0pt}");
        }
    }
}

/* `row` is NULL for the heading. */
static void write_row(const fb_text_table *table, const table_part *part, const size_t *row,
                      fb_text *out)
{
    const char *separator = "";
    bool ragged = false;
    for (size_t column = 0; column < table->column_count; column++) {
        if (!shows(table, part, column))
            continue;
        ragged = wraps(table, part, column);
        fb_text_printf(out, "%s%s", separator, ragged ? "\\raggedright " : "");
        const char *text =
            row ? fb_text_table_cell(table, *row, column) : table->columns[column].heading;
        const bool bold = row && fb_text_table_is_bold(table, *row, column);
        fb_text_add(out, bold ? "\\textbf{" : "");
        if (ragged)
            write_prose(table->arena, text, out);
        else
            fb_escape_latex(out, text);
        fb_text_add(out, bold ? "}" : "");
        separator = " & ";
    }
    /* \raggedright takes \\ for itself. */
    fb_text_add(out, ragged ? " \\tabularnewline\n" : " \\\\\n");
}

static void write_part(const fb_text_table *table, const table_part *part, fb_text *out)
{
    const bool first = part->first_row == 0 && part->first_column == table->key_columns;
    const bool last =
        part->end_row == fb_text_table_rows(table) && part->end_column == table->column_count;
    fb_text_add(out, "\\par\\medskip\\noindent\\begin{minipage}{\\linewidth}\n"
                     "\\expandafter\\def\\csname @captype\\endcsname{table}\n"
                     "\\setlength{\\belowcaptionskip}{4pt}\n\\centering\n\\caption{");
    fb_escape_latex(out, table->title);
    if (first)
        fb_text_printf(out, "}\n\\label{tab:%s}\n", table->name);
    else
        fb_text_add(out, " (continued)}\n");
    fb_text_add(out, "\\footnotesize\n\\setlength{\\tabcolsep}{4pt}\n\\begin{tabular}{");
    write_alignment(table, part, out);
    fb_text_add(out, "}\n\\toprule\n");
    write_row(table, part, NULL, out);
    fb_text_add(out, "\\midrule\n");
    for (size_t row = part->first_row; row < part->end_row; row++)
        write_row(table, part, &row, out);
    fb_text_add(out, "\\bottomrule\n\\end{tabular}\n");
    for (size_t i = 0; last && i < table->notes.count; i++) {
        fb_text_add(out, "\\par\\smallskip\\parbox{\\linewidth}{\\scriptsize ");
        fb_escape_latex(out, table->notes.items[i]);
        fb_text_add(out, "}\n");
    }
    fb_text_add(out, "\\end{minipage}\\par\\medskip\n");
}

void fb_text_table_latex(const fb_text_table *table, fb_text *out)
{
    fb_text_add(out, "% Needs \\usepackage{booktabs}\n");
    size_t *widths = fb_arena_alloc(table->arena, table->column_count, sizeof *widths);
    if (!widths)
        return;
    for (size_t column = 0; column < table->column_count; column++)
        widths[column] = fb_text_table_width(table, column);
    table_part part = {.widths = widths};
    do {
        part.first_row = part.end_row;
        part.end_row = end_of_rows(table, part.first_row);
        part.end_column = table->key_columns;
        while (part.end_column < table->column_count) {
            part.first_column = part.end_column;
            part.end_column = end_of_columns(table, &part);
            write_part(table, &part, out);
        }
    } while (part.end_row < fb_text_table_rows(table));
}
