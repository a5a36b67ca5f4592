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

static fb_status join_lines(fb_raw_table *raw, reader *r, fb_span *line, fb_error *error)
{
    fb_text_clear(&r->joined);
    fb_text_append(&r->joined, line->begin, fb_span_length(*line));
    for (int count = 0; count < MOST_LINES_IN_RECORD && r->joined.length < FB_LONGEST_LINE;
         count++) {
        FB_TRY(fb_input_line(&raw->input, line, error));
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
    line = fb_span_trim(line);
    return line.begin + strspn(line.begin, ",;|\t \"") >= line.end;
}

static fb_status next_record(fb_raw_table *raw, reader *r, fb_span *record, fb_error *error)
{
    do {
        raw->line = 0;
        FB_TRY(fb_input_line(&raw->input, record, error));
    } while (record->begin && (is_empty(*record) || fb_is_csv_comment(*record, &r->layout)));
    if (!record->begin)
        return FB_OK;
    raw->line = raw->input.line;
    return ends_inside_quotes(*record, false) ? join_lines(raw, r, record, error) : FB_OK;
}

static fb_status keep_record(const fb_raw_table *raw, reader *r, fb_span record, fb_error *error)
{
    const size_t length = fb_span_length(record);
    char *copy = fb_arena_alloc(&r->arena, length + 1, 1);
    if (!copy)
        return FB_OUT_OF_MEMORY(error);
    memcpy(copy, record.begin, length + 1);
    r->sample[r->sample_count++] = (fb_record){{copy, copy + length}, raw->line};
    return FB_OK;
}

static fb_status read_sample(fb_raw_table *raw, reader *r, fb_error *error)
{
    char declared = *raw->options->delimiter;
    for (size_t bytes = 0; r->sample_count < SAMPLE_RECORDS &&
                           (bytes < SAMPLE_BYTES || r->sample_count < LEAST_SAMPLE_RECORDS);) {
        fb_span record;
        FB_TRY(next_record(raw, r, &record, error));
        if (!record.begin)
            break;
        bytes += fb_span_length(record);
        const bool excel_hint = r->sample_count == 0 && fb_span_length(record) == 5 &&
                                strncasecmp(record.begin, "sep=", 4) == 0;
        if (!excel_hint)
            FB_TRY(keep_record(raw, r, record, error));
        else if (!declared && strchr(",;|\t", record.begin[4]))
            declared = record.begin[4];
    }
    r->layout = (fb_csv_layout){.dialect.syntax.delimiter = declared};
    raw->line = 0;
    return FB_OK;
}

static fb_status read_names(fb_raw_table *raw, const reader *r, fb_error *error)
{
    const fb_csv_layout *layout = &r->layout;
    fb_span rest = r->sample[layout->first].text;
    const size_t margin = layout->dialect.margin, end = margin + raw->width;
    size_t j = layout->row_names;
    raw->line = r->sample[layout->first].line;
    for (fb_csv_cell cell; fb_cell_next(&rest, &layout->dialect, &cell); j++) {
        if (j >= margin && j < end)
            raw->columns[j - margin].name = fb_cell_to_name(&layout->dialect, &cell);
        else if (cell.text.begin < cell.text.end)
            return FB_FAIL(error, FB_INVALID,
                           "the header names more columns than the %zu that the rows have; correct "
                           "it, or set skip_lines if it is a title",
                           raw->width);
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
        fb_csv_cell cell;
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
static fb_status drop_row_names(fb_raw_table *raw, const reader *r, fb_error *error)
{
    const char *name = raw->columns[0].name;
    const bool unnamed = raw->width > 2 && (!name || strcmp(name, "Unnamed: 0") == 0);
    if (unnamed && r->layout.dialect.margin == 0 && first_cells_differ(r)) {
        raw->columns[0].role = FB_COLUMN_DROPPED;
        raw->columns[0].settled = true;
    } else if (r->layout.row_names) {
        return FB_FAIL(error, FB_INVALID,
                       "the header names %zu columns, but the rows have %zu; add the missing name, "
                       "or set skip_lines if it is a title",
                       raw->width - 1, raw->width);
    }
    return FB_OK;
}

/* The writer names the columns of unlabelled rows feature_1, feature_2, ... */
static bool says_unlabelled(const fb_raw_table *raw)
{
    char expected[32];
    snprintf(expected, sizeof expected, "feature_%zu", raw->width);
    const char *name = raw->columns[raw->width - 1].name;
    return name && strcmp(name, expected) == 0;
}

static void note_layout(fb_raw_table *raw, const reader *r)
{
    const fb_dialect *dialect = &r->layout.dialect;
    if (dialect->syntax.delimiter == '\t' || dialect->syntax.delimiter == ' ')
        fb_raw_table_note(raw, "delimiter", dialect->syntax.delimiter == ' ' ? "space" : "tab");
    else
        fb_raw_table_note(raw, "delimiter", "%c", dialect->syntax.delimiter);
    fb_raw_table_note(raw, "decimal", dialect->mark == ',' ? "comma" : "point");
    fb_raw_table_note(raw, "header", r->layout.header ? "yes" : "no");
    if (r->layout.first > 0)
        fb_raw_table_note(raw, "title_lines", "%zu", r->sample[r->layout.first].line - 1);
}

static fb_status read_raw_table(fb_raw_table *raw, reader *r, fb_error *error)
{
    const fb_csv_layout *layout = &r->layout;
    FB_TRY(read_sample(raw, r, error));
    if (r->sample_count == 0)
        return FB_OK;
    FB_TRY(fb_sniff_csv(raw, r->sample, r->sample_count, &r->layout, error));
    note_layout(raw, r);
    if (layout->header) {
        FB_TRY(read_names(raw, r, error));
        FB_TRY(drop_row_names(raw, r, error));
    }
    const fb_label_hint hint = {.column = says_unlabelled(raw) ? FB_NO_COLUMN : raw->width - 1,
                                .fractional = layout->last_fractional};
    FB_TRY(fb_raw_table_assign_roles(raw, hint, error));

    for (size_t i = layout->first + layout->header; i < r->sample_count; i++) {
        raw->line = r->sample[i].line;
        if (!fb_is_csv_comment(r->sample[i].text, layout))
            FB_TRY(fb_add_delimited_row(raw, &layout->dialect, r->sample[i].text, error));
    }
    for (;;) {
        fb_span record;
        FB_TRY(next_record(raw, r, &record, error));
        if (!record.begin)
            return FB_OK;
        FB_TRY(fb_add_delimited_row(raw, &layout->dialect, record, error));
    }
}

static fb_status read_csv(fb_raw_table *raw, fb_error *error)
{
    reader r = {0};
    const fb_status status = read_raw_table(raw, &r, error);
    fb_arena_free(&r.arena);
    fb_text_free(&r.joined);
    return status;
}

static bool recognise(const fb_raw_table *raw, fb_span head)
{
    (void)raw, (void)head;
    return true;
}

const fb_format fb_format_csv = {"csv", true, recognise, read_csv};
