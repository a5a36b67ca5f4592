/* CSV, TSV and blank-separated tables. The first records are kept until the layout is known. */
#include "data/formats/text/sniff.h"

#include "core/memory.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_RECORDS = 200, SAMPLE_BYTES = 1 << 18, LEAST_SAMPLE_RECORDS = 8 };
enum { MOST_LINES_IN_RECORD = 100 };

typedef struct {
    fb_record sample[SAMPLE_RECORDS];
    size_t sample_count;
    fb_arena arena;
    fb_text joined; /* a record with line breaks inside quotes */
    fb_csv_layout layout;
} reader;

/* A quote opens a cell only at its start, so that 5" is text. */
static bool ends_inside_quotes(fb_span line, bool inside)
{
    for (const char *at = line.begin; (at = memchr(at, '"', (size_t)(line.end - at))); at++) {
        if (inside && at[1] == '"')
            at++;
        else
            inside = !inside && (at == line.begin || strchr(",;|\t ", at[-1]));
    }
    return inside;
}

static fb_status join_lines(fb_sheet *sheet, reader *r, fb_span *line, fb_error *error)
{
    fb_text_clear(&r->joined);
    fb_text_append(&r->joined, line->begin, fb_span_length(*line));
    for (int count = 0; count < MOST_LINES_IN_RECORD && r->joined.length < FB_LONGEST_LINE;
         count++) {
        FB_TRY(fb_input_line(&sheet->input, line, error));
        if (!line->begin)
            break;
        fb_text_add(&r->joined, " ");
        fb_text_append(&r->joined, line->begin, fb_span_length(*line));
        if (r->joined.failed)
            return FB_OUT_OF_MEMORY(error);
        if (!ends_inside_quotes(*line, true)) {
            *line = (fb_span){r->joined.data, r->joined.data + r->joined.length};
            return FB_OK;
        }
    }
    return FB_FAIL(error, FB_INVALID, "a quote is opened and not closed; is the file truncated?");
}

/* Blank, or only delimiters and empty quotes, as a spreadsheet saves an empty row. */
static bool is_empty(fb_span line)
{
    fb_trim(&line.begin, &line.end);
    return line.begin + strspn(line.begin, ",;|\t \"") >= line.end;
}

static fb_status next_record(fb_sheet *sheet, reader *r, fb_span *record, fb_error *error)
{
    do {
        sheet->line = 0;
        FB_TRY(fb_input_line(&sheet->input, record, error));
    } while (record->begin && (is_empty(*record) || fb_is_csv_comment(*record, &r->layout)));
    if (!record->begin)
        return FB_OK;
    sheet->line = sheet->input.line;
    return ends_inside_quotes(*record, false) ? join_lines(sheet, r, record, error) : FB_OK;
}

static fb_status keep_record(const fb_sheet *sheet, reader *r, fb_span record, fb_error *error)
{
    const size_t length = fb_span_length(record);
    char *copy = fb_arena_alloc(&r->arena, length + 1, 1);
    if (!copy)
        return FB_OUT_OF_MEMORY(error);
    memcpy(copy, record.begin, length + 1);
    r->sample[r->sample_count++] = (fb_record){{copy, copy + length}, sheet->line};
    return FB_OK;
}

static fb_status read_sample(fb_sheet *sheet, reader *r, fb_error *error)
{
    char declared = *sheet->options->delimiter;
    for (size_t bytes = 0; r->sample_count < SAMPLE_RECORDS &&
                           (bytes < SAMPLE_BYTES || r->sample_count < LEAST_SAMPLE_RECORDS);) {
        fb_span record;
        FB_TRY(next_record(sheet, r, &record, error));
        if (!record.begin)
            break;
        bytes += fb_span_length(record);
        const bool excel_hint = r->sample_count == 0 && fb_span_length(record) == 5 &&
                                strncasecmp(record.begin, "sep=", 4) == 0;
        if (!excel_hint)
            FB_TRY(keep_record(sheet, r, record, error));
        else if (!declared && strchr(",;|\t", record.begin[4]))
            declared = record.begin[4];
    }
    r->layout = (fb_csv_layout){.dialect.delimiter = declared};
    sheet->line = 0;
    return FB_OK;
}

static fb_status read_names(fb_sheet *sheet, const reader *r, fb_error *error)
{
    const fb_csv_layout *layout = &r->layout;
    fb_span rest = r->sample[layout->first].text;
    const size_t margin = layout->dialect.margin, end = margin + sheet->width;
    size_t j = layout->row_names;
    sheet->line = r->sample[layout->first].line;
    for (fb_cell cell; fb_cell_next(&rest, &layout->dialect, &cell); j++) {
        if (j >= margin && j < end)
            sheet->columns[j - margin].name = fb_cell_to_name(&layout->dialect, &cell);
        else if (cell.text.begin < cell.text.end)
            return FB_FAIL(error, FB_INVALID,
                           "the header names more columns than the %zu that the rows have; correct "
                           "it, or set skip_lines if it is a title",
                           sheet->width);
    }
    if (j < end)
        return FB_FAIL(error, FB_INVALID, "the header names %zu columns, but the rows have %zu", j,
                       end);
    return FB_OK;
}

/* Whether the first cells of the sampled rows all differ, as those of an index do. */
static bool first_cells_differ(const reader *r)
{
    fb_dictionary seen = {0};
    size_t count = 0;
    for (size_t i = r->layout.first + 1; i < r->sample_count; i++, count++) {
        fb_span rest = r->sample[i].text;
        fb_cell cell;
        if (!fb_cell_next(&rest, &r->layout.dialect, &cell) ||
            memchr(cell.text.begin, r->layout.dialect.mark, fb_span_length(cell.text)))
            continue;
        fb_dictionary_add(&seen, cell.text.begin, fb_span_length(cell.text));
    }
    const bool differ = seen.count == count;
    fb_dictionary_free(&seen);
    return differ;
}

/* pandas and R write their row names as a first column without a name. */
static fb_status drop_row_names(fb_sheet *sheet, const reader *r, fb_error *error)
{
    const char *name = sheet->columns[0].name;
    const bool unnamed = sheet->width > 2 && (!name || strcmp(name, "Unnamed: 0") == 0);
    if (unnamed && r->layout.dialect.margin == 0 && first_cells_differ(r)) {
        sheet->columns[0].role = FB_COLUMN_DROPPED;
        sheet->columns[0].settled = true;
    } else if (r->layout.row_names) {
        return FB_FAIL(error, FB_INVALID,
                       "the header names %zu columns, but the rows have %zu; add the missing name, "
                       "or set skip_lines if it is a title",
                       sheet->width - 1, sheet->width);
    }
    return FB_OK;
}

/* The writer names the columns of unlabelled rows feature_1, feature_2, ... */
static bool says_unlabelled(const fb_sheet *sheet)
{
    char expected[32];
    snprintf(expected, sizeof expected, "feature_%zu", sheet->width);
    const char *name = sheet->columns[sheet->width - 1].name;
    return name && strcmp(name, expected) == 0;
}

static void note_layout(fb_sheet *sheet, const reader *r)
{
    const fb_dialect *dialect = &r->layout.dialect;
    if (dialect->delimiter == '\t' || dialect->delimiter == ' ')
        fb_sheet_note(sheet, "delimiter", dialect->delimiter == ' ' ? "space" : "tab");
    else
        fb_sheet_note(sheet, "delimiter", "%c", dialect->delimiter);
    fb_sheet_note(sheet, "decimal", dialect->mark == ',' ? "comma" : "point");
    fb_sheet_note(sheet, "header", r->layout.header ? "yes" : "no");
    if (r->layout.first > 0)
        fb_sheet_note(sheet, "title_lines", "%zu", r->sample[r->layout.first].line - 1);
}

static fb_status read_sheet(fb_sheet *sheet, reader *r, fb_error *error)
{
    const fb_csv_layout *layout = &r->layout;
    FB_TRY(read_sample(sheet, r, error));
    if (r->sample_count == 0)
        return FB_OK;
    FB_TRY(fb_sniff_csv(sheet, r->sample, r->sample_count, &r->layout, error));
    note_layout(sheet, r);
    if (layout->header) {
        FB_TRY(read_names(sheet, r, error));
        FB_TRY(drop_row_names(sheet, r, error));
    }
    const fb_label_hint hint = {.column = says_unlabelled(sheet) ? FB_NO_COLUMN : sheet->width - 1,
                                .fractional = layout->last_fractional};
    FB_TRY(fb_sheet_assign_roles(sheet, hint, error));

    for (size_t i = layout->first + layout->header; i < r->sample_count; i++) {
        sheet->line = r->sample[i].line;
        if (!fb_is_csv_comment(r->sample[i].text, layout))
            FB_TRY(fb_add_delimited_row(sheet, &layout->dialect, r->sample[i].text, error));
    }
    for (;;) {
        fb_span record;
        FB_TRY(next_record(sheet, r, &record, error));
        if (!record.begin)
            return FB_OK;
        FB_TRY(fb_add_delimited_row(sheet, &layout->dialect, record, error));
    }
}

static fb_status read_csv(fb_sheet *sheet, fb_error *error)
{
    reader r = {0};
    const fb_status status = read_sheet(sheet, &r, error);
    fb_arena_free(&r.arena);
    fb_text_free(&r.joined);
    return status;
}

static bool recognise(const fb_sheet *sheet, fb_span head)
{
    (void)sheet, (void)head;
    return true;
}

const fb_format fb_format_csv = {"csv", true, recognise, read_csv};
