#include "data/formats/text/sniff.h"

#include "core/memory.h"
#include "core/number.h"

#include <stdlib.h>
#include <string.h>

/* A record's cells under one delimiter. */
typedef struct {
    size_t total;
    size_t first_filled, filled_end, filled, numeric;
} shape;

static bool is_number(fb_span text)
{
    float value;
    return fb_cell_to_float(text, '.', &value) || fb_cell_to_float(text, ',', &value);
}

static shape measure(fb_span line, const fb_dialect *dialect)
{
    shape s = {0};
    for (fb_csv_cell cell; fb_cell_next(&line, dialect, &cell); s.total++) {
        if (cell.text.begin == cell.text.end)
            continue;
        if (s.filled++ == 0)
            s.first_filled = s.total;
        s.filled_end = s.total + 1;
        s.numeric += is_number(cell.text);
    }
    return s;
}

/* Measures every record, and returns the commonest cell count; among equals, the larger. */
static size_t usual_total(const fb_record *records, size_t count, const fb_dialect *dialect,
                          shape *shapes, size_t *agreeing)
{
    size_t usual = 0;
    *agreeing = 0;
    for (size_t i = 0; i < count; i++) {
        shapes[i] = measure(records[i].text, dialect);
        size_t same = 0;
        for (size_t k = 0; k <= i; k++)
            same += shapes[k].total == shapes[i].total;
        const bool better = same > *agreeing || (same == *agreeing && shapes[i].total > usual);
        if (better && shapes[i].filled > 0) {
            *agreeing = same;
            usual = shapes[i].total;
        }
    }
    return usual;
}

static bool occurs_outside_quotes(fb_span line, char wanted)
{
    bool inside = false;
    for (const char *at = line.begin; at < line.end; at++) {
        if (!inside && (*at == wanted || (*at == '\t' && wanted == ' ')))
            return true;
        if (inside && *at == '"' && at[1] == '"')
            at++;
        else if (*at == '"')
            inside = !inside && (at == line.begin || strchr(",;|\t ", at[-1]));
    }
    return false;
}

/* The first that cuts half the records into the same number of cells, of which two are filled.
 * Commas come late, as they may be decimal marks. */
static char choose_delimiter(const fb_record *records, size_t count, shape *shapes)
{
    char fallback = ',';
    size_t fallback_agreeing = 0;
    for (const char *candidate = "\t;|, "; *candidate; candidate++) {
        size_t agreeing, cut = 0;
        const fb_dialect dialect = {.syntax.delimiter = *candidate};
        const size_t total = usual_total(records, count, &dialect, shapes, &agreeing);
        for (size_t i = 0; i < count; i++)
            cut += shapes[i].filled >= 2 && shapes[i].total == total &&
                   occurs_outside_quotes(records[i].text, *candidate);
        if (total >= 2 && 2 * cut >= count)
            return *candidate;
        if (total >= 2 && cut > fallback_agreeing) {
            fallback = *candidate;
            fallback_agreeing = cut;
        }
    }
    return fallback;
}

static bool is_title(shape s, size_t total)
{
    if (total < 2)
        return false;
    if (s.filled <= 1)
        return s.numeric == 0 && (s.total < total || total > 2 || s.first_filled == 0);
    /* Such as "Exported, 2024", or several words where blanks separate the cells. */
    return s.total + 1 != total && 2 * s.numeric <= s.filled &&
           (s.total < total || (s.total == total && 2 * s.filled < total && s.filled == 2));
}

bool fb_is_csv_comment(fb_span line, const fb_csv_layout *layout)
{
    if (line.begin == line.end || *line.begin != '#')
        return false;
    return strchr(" #", line.begin[1]) ||
           (layout->width > 0 && measure(line, &layout->dialect).total < layout->width);
}

/* Finds where the table starts, and which of its columns are ever filled. */
static void find_extent(const fb_raw_table *raw, const shape *shapes, size_t count, size_t total,
                        fb_csv_layout *layout)
{
    while (layout->first + 1 < count && !raw->options->skip_lines &&
           is_title(shapes[layout->first], total))
        layout->first++;
    size_t margin = SIZE_MAX, end = 0;
    for (size_t i = layout->first; i < count; i++) {
        if (shapes[i].filled > 0 && shapes[i].total == total) {
            margin = fb_min_size(margin, shapes[i].first_filled);
            end = fb_max_size(end, shapes[i].filled_end);
        }
    }
    layout->dialect.margin = end ? margin : 0;
    layout->width = end ? end - margin : total;
    const shape top = shapes[layout->first];
    layout->row_names = layout->first + 1 < count && top.total + 1 == total && top.numeric == 0 &&
                        end == total && margin == 0 && raw->options->header != FB_HEADER_NO;
}

static void cut_record(fb_span line, const fb_dialect *dialect, fb_csv_cell *cells, size_t count)
{
    fb_csv_cell cell;
    for (size_t j = 0; j < dialect->margin + count; j++) {
        if (!fb_cell_next(&line, dialect, &cell))
            cell = (fb_csv_cell){{line.end, line.end}, 0};
        if (j >= dialect->margin)
            cells[j - dialect->margin] = cell;
    }
}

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

static fb_status choose_mark(const fb_raw_table *raw, fb_cell_grid grid, fb_dialect *dialect,
                             fb_error *error)
{
    dialect->mark = raw->options->decimal == FB_DECIMAL_COMMA ? ',' : '.';
    if (raw->options->decimal != FB_DECIMAL_AUTO)
        return FB_OK;
    const mark_use points = find_mark_use(grid, '.'), commas = find_mark_use(grid, ',');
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

static fb_status examine_cells(fb_raw_table *raw, fb_cell_grid grid, fb_csv_layout *layout,
                               fb_error *error)
{
    layout->header = layout->row_names || raw->options->header == FB_HEADER_YES;
    if (!layout->header && raw->options->header == FB_HEADER_AUTO)
        FB_TRY(fb_sniff_header(raw, grid, &layout->header, error));
    raw->line = 0;
    if (layout->header) {
        grid.cells += grid.width;
        grid.rows--;
    }
    FB_TRY(choose_mark(raw, grid, &layout->dialect, error));
    for (size_t i = 1; i <= grid.rows; i++) {
        float value;
        layout->last_fractional |=
            fb_cell_to_float(grid.cells[i * grid.width - 1].text, layout->dialect.mark, &value) &&
            !fb_is_whole(value);
    }
    return FB_OK;
}

static fb_status sniff(fb_raw_table *raw, const fb_record *records, size_t count, fb_arena *arena,
                       fb_csv_layout *layout, fb_error *error)
{
    shape *shapes = fb_arena_zero(arena, count, sizeof *shapes);
    if (!shapes)
        return FB_OUT_OF_MEMORY(error);
    if (!layout->dialect.syntax.delimiter)
        layout->dialect.syntax.delimiter = choose_delimiter(records, count, shapes);
    size_t agreeing;
    const size_t total = usual_total(records, count, &layout->dialect, shapes, &agreeing);
    find_extent(raw, shapes, count, total, layout);
    FB_TRY(fb_raw_table_set_width(raw, layout->width, error));

    fb_csv_cell *cells = fb_arena_alloc(arena, count, layout->width * sizeof *cells);
    if (!cells)
        return FB_OUT_OF_MEMORY(error);
    fb_cell_grid grid = {cells, 0, layout->width};
    for (size_t i = layout->first; i < count; i++) {
        if (i == layout->first || shapes[i].total == total)
            cut_record(records[i].text, &layout->dialect, cells + grid.rows++ * grid.width,
                       grid.width);
    }
    raw->line = records[layout->first].line;
    return examine_cells(raw, grid, layout, error);
}

fb_status fb_sniff_csv(fb_raw_table *raw, const fb_record *records, size_t count,
                       fb_csv_layout *layout, fb_error *error)
{
    fb_arena arena = {0};
    const fb_status status = sniff(raw, records, count, &arena, layout, error);
    fb_arena_free(&arena);
    return status;
}
