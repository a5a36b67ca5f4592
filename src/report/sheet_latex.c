/* A sheet as LaTeX. One that is too wide or too tall for a page is divided. The parts do not
 * float, since LaTeX gives up on dozens of floats in a row; a user can wrap one in a `table`. */
#include "report/escape.h"
#include "report/sheet.h"

/* Characters and lines of \footnotesize type, on a page with a text width of 15 cm. */
enum { PAGE_WIDTH = 96, PAGE_LINES = 40, COLUMN_GAP = 2, PROSE_WIDTH = 20 };

typedef struct {
    size_t first_row, end_row;
    size_t first_column, end_column; /* besides the key columns */
} table_part;

static bool wraps(const fb_sheet *sheet, size_t column)
{
    return sheet->columns[column].kind == FB_SHEET_PROSE &&
           fb_sheet_width(sheet, column) > PROSE_WIDTH;
}

static size_t printed_width(const fb_sheet *sheet, size_t column)
{
    return COLUMN_GAP + (wraps(sheet, column) ? PROSE_WIDTH : fb_sheet_width(sheet, column));
}

static size_t printed_lines(const fb_sheet *sheet, size_t row)
{
    size_t lines = 1;
    for (size_t column = 0; column < sheet->column_count; column++) {
        const size_t width = fb_words_width(fb_sheet_cell(sheet, row, column));
        if (sheet->columns[column].kind == FB_SHEET_PROSE)
            lines = fb_max_size(lines, fb_divide_up(width, PROSE_WIDTH - 4));
    }
    return lines;
}

static size_t end_of_columns(const fb_sheet *sheet, size_t first)
{
    size_t width = printed_width(sheet, first), end = first + 1;
    for (size_t column = 0; column < sheet->key_columns; column++)
        width += printed_width(sheet, column);
    for (; end < sheet->column_count; end++) {
        width += printed_width(sheet, end);
        if (width > PAGE_WIDTH)
            break;
    }
    return end;
}

static size_t end_of_rows(const fb_sheet *sheet, size_t first)
{
    size_t lines = 0, end = first;
    for (; end < fb_sheet_rows(sheet); end++) {
        lines += printed_lines(sheet, end);
        if (lines > PAGE_LINES && end > first)
            break;
    }
    return end;
}

static bool shows(const fb_sheet *sheet, const table_part *part, size_t column)
{
    return column < sheet->key_columns ||
           (column >= part->first_column && column < part->end_column);
}

static void write_alignment(const fb_sheet *sheet, const table_part *part, fb_text *out)
{
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (!shows(sheet, part, column))
            continue;
        if (wraps(sheet, column))
            fb_text_printf(out, "p{%dem}", PROSE_WIDTH / 2);
        else
            fb_text_add(out, sheet->columns[column].kind == FB_SHEET_NUMBER ? "r" : "l");
    }
}

/* `row` is NULL for the heading. */
static void write_row(const fb_sheet *sheet, const table_part *part, const size_t *row,
                      fb_text *out)
{
    const char *separator = "";
    bool ragged = false;
    for (size_t column = 0; column < sheet->column_count; column++) {
        if (!shows(sheet, part, column))
            continue;
        ragged = wraps(sheet, column);
        fb_text_printf(out, "%s%s", separator, ragged ? "\\raggedright " : "");
        fb_escape_latex(out,
                        row ? fb_sheet_cell(sheet, *row, column) : sheet->columns[column].heading);
        separator = " & ";
    }
    /* \raggedright takes \\ for itself. */
    fb_text_add(out, ragged ? " \\tabularnewline\n" : " \\\\\n");
}

static void write_part(const fb_sheet *sheet, const table_part *part, fb_text *out)
{
    const bool first = part->first_row == 0 && part->first_column == sheet->key_columns;
    const bool last =
        part->end_row == fb_sheet_rows(sheet) && part->end_column == sheet->column_count;
    fb_text_add(out, "\\par\\medskip\\noindent\\begin{minipage}{\\linewidth}\n"
                     "\\expandafter\\def\\csname @captype\\endcsname{table}\n"
                     "\\setlength{\\belowcaptionskip}{4pt}\n\\centering\n\\caption{");
    fb_escape_latex(out, sheet->title);
    if (first)
        fb_text_printf(out, "}\n\\label{tab:%s}\n", sheet->name);
    else
        fb_text_add(out, " (continued)}\n");
    fb_text_add(out, "\\footnotesize\n\\setlength{\\tabcolsep}{4pt}\n\\begin{tabular}{");
    write_alignment(sheet, part, out);
    fb_text_add(out, "}\n\\toprule\n");
    write_row(sheet, part, NULL, out);
    fb_text_add(out, "\\midrule\n");
    for (size_t row = part->first_row; row < part->end_row; row++)
        write_row(sheet, part, &row, out);
    fb_text_add(out, "\\bottomrule\n\\end{tabular}\n");
    for (size_t i = 0; last && i < sheet->notes.count; i++) {
        fb_text_add(out, "\\par\\smallskip\\parbox{\\linewidth}{\\scriptsize ");
        fb_escape_latex(out, sheet->notes.items[i]);
        fb_text_add(out, "}\n");
    }
    fb_text_add(out, "\\end{minipage}\\par\\medskip\n");
}

void fb_sheet_latex(const fb_sheet *sheet, fb_text *out)
{
    fb_text_add(out, "% Needs \\usepackage{booktabs}\n");
    table_part part = {0};
    do {
        part.first_row = part.end_row;
        part.end_row = end_of_rows(sheet, part.first_row);
        part.end_column = sheet->key_columns;
        while (part.end_column < sheet->column_count) {
            part.first_column = part.end_column;
            part.end_column = end_of_columns(sheet, part.first_column);
            write_part(sheet, &part, out);
        }
    } while (part.end_row < fb_sheet_rows(sheet));
}
