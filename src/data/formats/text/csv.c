/* CSV, TSV and blank-separated tables. The first records are kept until the layout is known. */
#include "data/formats/text/sniff.h"

#include "core/memory.h"
#include "core/parse/number.h"
#include "data/formats/text/records.h"
#include "data/formats/text/rows.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_RECORDS = 200, SAMPLE_BYTES = 1 << 18, LEAST_SAMPLE_RECORDS = 8 };

typedef struct {
    size_t count, first_line;
} tally;

typedef struct {
    fb_record sample[SAMPLE_RECORDS];
    size_t sample_count;
    fb_arena arena;
    fb_text joined; /* a record with line breaks inside quotes */
    fb_csv_layout layout;
    fb_record early[SAMPLE_RECORDS]; /* comments that came before the layout was known */
    size_t early_count;
    tally row_comments;   /* comments that have the cells of a row */
    tally gaps, open_gap; /* empty rows between the others, and since the last record */
} reader;

/* Blank, or only delimiters and empty quotes, as a spreadsheet saves an empty row. */
static bool is_empty(fb_span line)
{
    line = fb_span_trim(line);
    return line.begin + strspn(line.begin, ",;|\t \"") >= line.end;
}

static void add_to_tally(tally *sum, tally more)
{
    sum->first_line = sum->count ? sum->first_line : more.first_line;
    sum->count += more.count;
}

static fb_status keep_record(const fb_raw_table *raw, reader *r, fb_span text, fb_record *kept,
                             fb_error *error)
{
    const size_t length = fb_span_length(text);
    char *copy = fb_arena_alloc(&r->arena, length + 1, 1);
    if (!copy)
        return FB_OUT_OF_MEMORY(error);
    memcpy(copy, text.begin, length + 1);
    *kept = (fb_record){{copy, copy + length}, raw->line};
    return FB_OK;
}

static bool is_comment(const fb_raw_table *raw, const reader *r, fb_span line)
{
    return *line.begin == '#' && raw->options->comments != FB_COMMENTS_NO &&
           (raw->options->comments == FB_COMMENTS_YES || fb_is_csv_comment(line, &r->layout));
}

static void examine_comment(reader *r, fb_record comment)
{
    if (fb_resembles_row(comment.text, &r->layout, comment.line > r->sample[r->layout.first].line))
        add_to_tally(&r->row_comments, (tally){1, comment.line});
}

static fb_status pass_comment(const fb_raw_table *raw, reader *r, fb_span line, fb_error *error)
{
    if (r->layout.width > 0)
        examine_comment(r, (fb_record){line, raw->line});
    else if (r->early_count < SAMPLE_RECORDS && fb_span_length(line) < SAMPLE_BYTES)
        return keep_record(raw, r, line, &r->early[r->early_count++], error);
    return FB_OK;
}

static fb_status next_record(fb_raw_table *raw, reader *r, fb_span *record, fb_error *error)
{
    const bool one_column = raw->model && raw->model->features == 1;
    for (;;) {
        FB_TRY(fb_start_record(raw, record, error));
        if (!record->begin)
            return FB_OK;
        if (is_comment(raw, r, *record))
            FB_TRY(pass_comment(raw, r, *record, error));
        else if (!is_empty(*record))
            break;
        else if (r->sample_count > 0 && (one_column || strpbrk(record->begin, ",;|\t\"")))
            add_to_tally(&r->open_gap, (tally){1, raw->line});
    }
    add_to_tally(&r->gaps, r->open_gap);
    r->open_gap = (tally){0};
    return fb_complete_record(raw, record, &r->joined, error);
}

static void note_passed_lines(fb_raw_table *raw, reader *r)
{
    for (size_t i = 0; i < r->early_count; i++)
        examine_comment(r, r->early[i]);
    const tally comments = r->row_comments, gaps = r->gaps;
    if (comments.count)
        fb_raw_table_leave_out(raw, "%zu comment line%s", comments.count,
                               fb_plural(comments.count));
    if (comments.count && raw->options->comments == FB_COMMENTS_AUTO)
        fb_raw_table_warn(
            raw,
            "%zu line%s with the cells of a row, from line %zu on, %s with '#' and %s "
            "passed over; set comments = no to read such lines, or comments = yes",
            comments.count, fb_plural(comments.count), comments.first_line,
            comments.count == 1 ? "starts" : "start", comments.count == 1 ? "is" : "are");
    if (gaps.count == 0 || gaps.first_line < r->sample[r->layout.first].line)
        return;
    fb_raw_table_leave_out(raw, "%zu empty row%s", gaps.count, fb_plural(gaps.count));
    if (raw->model)
        fb_raw_table_warn(
            raw,
            "line %zu is empty and is passed over (%zu such in all), so later results "
            "move up; write ? in its cells and set missing = impute to get one for it",
            gaps.first_line, gaps.count);
}

static fb_status read_sample(fb_raw_table *raw, reader *r, fb_error *error)
{
    char declared = raw->delimiter;
    if (!declared)
        declared = *raw->options->delimiter;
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
            FB_TRY(keep_record(raw, r, record, &r->sample[r->sample_count++], error));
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

/* Whether the first cells of the sampled rows all differ, or mostly count up, as an index does. It
 * starts again where tables were joined. */
static bool starts_with_index(const reader *r)
{
    fb_dictionary seen = {0};
    size_t count = 0, steps = 0;
    float previous = 0, value;
    for (size_t i = r->layout.first + 1; i < r->sample_count; i++, count++) {
        fb_span rest = r->sample[i].text;
        fb_csv_cell cell;
        if (!fb_cell_next(&rest, &r->layout.dialect, &cell) ||
            memchr(cell.text.begin, r->layout.dialect.mark, fb_span_length(cell.text)))
            continue;
        fb_dictionary_add(&seen, cell.text.begin, fb_span_length(cell.text));
        if (fb_span_to_float(cell.text, &value)) {
            steps += value == previous + 1;
            previous = value;
        }
    }
    const bool differ = seen.count == count;
    fb_dictionary_free(&seen);
    return differ || 4 * steps >= 3 * count;
}

/* A model that took the column for a feature needs it. */
static bool model_uses_first_column(const fb_raw_table *raw)
{
    const fb_encoding *model = raw->model;
    return model && model->column_count > 1 && fb_is_feature(model->columns[0].role) &&
           !model->columns[0].name && model->columns[1].name;
}

/* pandas and R write their row names as a first column without a name. */
static fb_status drop_row_names(fb_raw_table *raw, const reader *r, fb_error *error)
{
    const char *name = raw->columns[0].name;
    const bool unnamed = raw->width > 2 && (!name || strcmp(name, "Unnamed: 0") == 0);
    if (unnamed && r->layout.dialect.margin == 0 && starts_with_index(r) &&
        !model_uses_first_column(raw)) {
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

static fb_status add_row(fb_raw_table *raw, reader *r, fb_span record, fb_error *error)
{
    if (r->layout.mark_unknown)
        FB_TRY(fb_sniff_late_mark(raw, record, &r->layout, error));
    return fb_add_delimited_row(raw, &r->layout.dialect, record, error);
}

static fb_status read_rows(fb_raw_table *raw, reader *r, fb_error *error)
{
    for (size_t i = r->layout.first + r->layout.header; i < r->sample_count; i++) {
        raw->line = r->sample[i].line;
        if (!is_comment(raw, r, r->sample[i].text))
            FB_TRY(add_row(raw, r, r->sample[i].text, error));
    }
    for (;;) {
        fb_span record;
        FB_TRY(next_record(raw, r, &record, error));
        if (!record.begin)
            return fb_check_stored_words(raw, &r->layout.dialect, error);
        FB_TRY(add_row(raw, r, record, error));
    }
}

static bool holds_fractions(const reader *r, size_t column)
{
    const fb_dialect *dialect = &r->layout.dialect;
    for (size_t i = r->layout.first + r->layout.header; i < r->sample_count; i++) {
        fb_span rest = r->sample[i].text;
        fb_csv_cell cell;
        float value;
        bool found = *rest.begin != '#';
        for (size_t j = 0; found && j <= dialect->margin + column; j++)
            found = fb_cell_next(&rest, dialect, &cell);
        if (found && fb_cell_to_float(cell.text, dialect->mark, &value) && !fb_is_whole(value))
            return true;
    }
    return false;
}

static fb_status read_raw_table(fb_raw_table *raw, reader *r, fb_error *error)
{
    FB_TRY(read_sample(raw, r, error));
    if (r->sample_count == 0)
        return FB_OK;
    FB_TRY(fb_sniff_csv(raw, r->sample, r->sample_count, &r->layout, error));
    if (r->layout.header) {
        FB_TRY(read_names(raw, r, error));
        FB_TRY(drop_row_names(raw, r, error));
    }
    const size_t last = fb_usual_label_column(raw);
    const fb_label_hint hint = {.column = says_unlabelled(raw) ? FB_NO_COLUMN : last,
                                .fractional = holds_fractions(r, last)};
    FB_TRY(fb_raw_table_assign_roles(raw, hint, error));
    FB_TRY(read_rows(raw, r, error));
    note_layout(raw, r);
    note_passed_lines(raw, r);
    return FB_OK;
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
