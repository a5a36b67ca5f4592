/* Whether numbers have a decimal point or a decimal comma. */
#include "data/formats/text/sniff.h"

#include "core/parse/number.h"

/* As 1,234 or 12.500: the mark could as well separate thousands. */
static bool could_be_thousands(fb_span text, char mark)
{
    text.begin += *text.begin == '-' || *text.begin == '+';
    const size_t length = fb_span_length(text);
    return length >= 5 && length <= 7 && *text.begin != '0' && text.end[-4] == mark &&
           fb_is_digit(text.end[-3]) && fb_is_digit(text.end[-2]);
}

typedef struct {
    size_t marked, clear; /* numbers with the mark, and those where it must be a decimal one */
    bool beside_whole;    /* a column mixes the others with whole numbers */
    fb_span example;
} mark_use;

static mark_use find_mark_use(fb_cell_grid grid, char mark)
{
    mark_use use = {0};
    for (size_t j = 0; j < grid.width; j++) {
        bool whole = false, doubtful = false;
        for (size_t i = 0; i < grid.rows; i++) {
            const fb_span text = grid.cells[i * grid.width + j].text;
            float value;
            if (!fb_cell_to_float(text, mark, &value))
                continue;
            if (!memchr(text.begin, mark, fb_span_length(text))) {
                whole = true;
                continue;
            }
            use.marked++;
            use.example = text;
            doubtful |= could_be_thousands(text, mark);
            use.clear += !could_be_thousands(text, mark);
        }
        use.beside_whole |= whole && doubtful;
    }
    return use;
}

fb_status fb_sniff_mark(const fb_raw_table *raw, fb_cell_grid grid, fb_csv_layout *layout,
                        fb_error *error)
{
    fb_dialect *dialect = &layout->dialect;
    dialect->mark = raw->options->decimal == FB_DECIMAL_COMMA ? ',' : '.';
    if (raw->options->decimal != FB_DECIMAL_AUTO)
        return FB_OK;
    const mark_use points = find_mark_use(grid, '.'), commas = find_mark_use(grid, ',');
    layout->mark_unknown = !points.marked && !commas.marked && dialect->syntax.delimiter != ',';
    if (commas.marked && (commas.clear > points.clear || !points.marked))
        dialect->mark = ',';
    /* Semicolons are what spreadsheets write where the comma is the decimal mark. */
    const bool semicolons = dialect->syntax.delimiter == ';';
    const mark_use use = dialect->mark == ',' ? commas : points;
    const bool doubtful = dialect->mark == ',' ? !semicolons : semicolons && use.beside_whole;
    if (use.marked && !use.clear && doubtful)
        return FB_FAIL(error, FB_INVALID,
                       "'%.*s' is ambiguous; set decimal = %s if it is a fraction, or else remove "
                       "the thousands separators",
                       FB_SPAN_SHOWN(use.example), dialect->mark == ',' ? "comma" : "point");
    return FB_OK;
}

fb_status fb_sniff_late_mark(const fb_raw_table *raw, fb_span record, fb_csv_layout *layout,
                             fb_error *error)
{
    if (!strpbrk(record.begin, ".,"))
        return FB_OK;
    fb_csv_cell cell;
    for (size_t j = 0; layout->mark_unknown && fb_cell_next(&record, &layout->dialect, &cell);
         j++) {
        const size_t column = j - layout->dialect.margin;
        if (column < raw->width && raw->columns[column].role == FB_COLUMN_NUMBER)
            FB_TRY(fb_sniff_mark(raw, (fb_cell_grid){&cell, 1, 1}, layout, error));
    }
    return FB_OK;
}
