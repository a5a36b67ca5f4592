#include "data/formats/text/sniff.h"

#include "core/memory.h"
#include "core/parse/number.h"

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

/* How one syntax cuts the records. */
typedef struct {
    size_t total, agreeing;
    size_t cut; /* records with the usual number of cells, of which two are filled */
    size_t numbers;
    bool cuts_first;
} trial;

static trial try_syntax(const fb_record *records, size_t count, fb_csv_syntax syntax, shape *shapes)
{
    trial t = {0};
    t.total = usual_total(records, count, &(fb_dialect){.syntax = syntax}, shapes, &t.agreeing);
    for (size_t i = 0; t.total >= 2 && i < count; i++) {
        t.cut += shapes[i].filled >= 2 && shapes[i].total == t.total &&
                 occurs_outside_quotes(records[i].text, syntax.delimiter);
        t.numbers += shapes[i].numeric;
    }
    t.cuts_first = shapes[0].total >= 2;
    return t;
}

/* Models of an earlier release keep the single quotes as part of their words. */
static bool keeps_single_quotes(const fb_encoding *model)
{
    for (size_t k = 0; model && k <= model->column_count; k++) {
        const fb_dictionary *words =
            k < model->column_count ? &model->columns[k].categories : &model->classes;
        for (size_t w = 0; w < words->count; w++) {
            const char *word = words->words[w], *end = word + strlen(word);
            if (end - word > 1 && strchr("'-+", *word) && end[-1] == '\'')
                return true;
        }
        if (k < model->column_count && model->columns[k].name && *model->columns[k].name == '\'')
            return true;
    }
    return false;
}

/* Single quotes count unless the records agree better without them, as with '80s and kids'. */
static trial try_delimiter(const fb_raw_table *raw, const fb_record *records, size_t count,
                           fb_csv_syntax *syntax, shape *shapes)
{
    const trial plain = try_syntax(records, count, *syntax, shapes);
    bool apostrophes = false;
    for (size_t i = 0; i < count && !apostrophes; i++)
        apostrophes = memchr(records[i].text.begin, '\'', fb_span_length(records[i].text));
    syntax->single_quotes = !keeps_single_quotes(raw->model);
    const trial quoted = apostrophes ? try_syntax(records, count, *syntax, shapes) : plain;
    syntax->single_quotes &= quoted.agreeing >= plain.agreeing;
    return syntax->single_quotes ? quoted : plain;
}

/* The first that cuts half the records alike. Commas come late, as they may be decimal marks. But
 * one that misses the header, or finds no number, is text if a later one cuts all into more cells.
 */
static fb_csv_syntax choose_syntax(const fb_raw_table *raw, const fb_record *records, size_t count,
                                   shape *shapes)
{
    fb_csv_syntax best = {0};
    trial won = {0};
    for (const char *candidate = "\t;|, "; *candidate; candidate++) {
        const bool settled = 2 * won.cut >= count;
        if (settled && (*candidate == ' ' || (won.cuts_first && won.numbers > 0)))
            break;
        fb_csv_syntax syntax = {.delimiter = *candidate};
        const trial t = try_delimiter(raw, records, count, &syntax, shapes);
        const bool overrules =
            t.cut == count && t.total > won.total && (!won.cuts_first || t.numbers > 0);
        if (settled ? overrules : t.cut > won.cut || (won.cut == 0 && *candidate == ',')) {
            best = syntax;
            won = t;
        }
    }
    return best;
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

bool fb_resembles_row(fb_span comment, const fb_csv_layout *layout, bool within_table)
{
    const shape s = measure(comment, &layout->dialect);
    const size_t width = layout->dialect.margin + layout->width;
    return width > 1 && s.total >= width && s.filled_end <= width &&
           layout->dialect.syntax.delimiter != ' ' && (within_table || s.numeric > 0);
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
    for (size_t j = 0; grid.rows >= FB_ROWS_FOR_EMPTY && j < grid.width; j++) {
        size_t i = 0;
        while (i < grid.rows &&
               fb_cell_is_missing_word(raw, &layout->dialect, &grid.cells[i * grid.width + j]))
            i++;
        raw->columns[j].empty = i == grid.rows;
    }
    return fb_sniff_mark(raw, grid, layout, error);
}

static fb_status sniff(fb_raw_table *raw, const fb_record *records, size_t count, fb_arena *arena,
                       fb_csv_layout *layout, fb_error *error)
{
    shape *shapes = fb_arena_zero(arena, count, sizeof *shapes);
    if (!shapes)
        return FB_OUT_OF_MEMORY(error);
    if (layout->dialect.syntax.delimiter)
        try_delimiter(raw, records, count, &layout->dialect.syntax, shapes);
    else
        layout->dialect.syntax = choose_syntax(raw, records, count, shapes);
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
