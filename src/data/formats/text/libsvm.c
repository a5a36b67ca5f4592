/* LIBSVM text: "label [qid:N] index:value ... [# comment]". The label may be absent from every row.
 * The width is known only at the end, so the entries are gathered first and then spread out. */
#include "data/formats/array.h"
#include "data/formats/text/cells.h"
#include "data/formats/text/libsvm_size.h"
#include "data/formats/text/lines.h"

#include "core/memory.h"
#include "core/parse/number.h"

#include <math.h>
#include <stdlib.h>

enum { LINES_TO_JUDGE = 1000 };

typedef struct {
    uint32_t index;
    float value;
} entry;

typedef struct {
    entry *entries;
    size_t count, capacity;
    size_t *row_ends;
    size_t rows, row_capacity;
    uint32_t highest;
    size_t highest_line, zero_line; /* where the highest index and index 0 first occur */
    bool labelled;
    bool too_wide, too_large; /* why the rows were refused */
    fb_span qid;              /* of the row being read, if it has one */
} sparse_rows;

static fb_span without_comment(fb_span line)
{
    const char *hash = memchr(line.begin, '#', fb_span_length(line));
    return (fb_span){line.begin, hash ? hash : line.end};
}

static bool is_pair(fb_span token)
{
    const char *at = token.begin + (*token.begin == '-');
    while (at < token.end && fb_is_digit(*at))
        at++;
    return (at > token.begin && at < token.end && *at == ':') || fb_span_starts_with(token, "qid:");
}

static bool recognise(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    fb_span line, first, second;
    for (int i = 0; i < LINES_TO_JUDGE && fb_head_next_line(&head, '#', &line); i++) {
        line = without_comment(line);
        fb_span_next_token(&line, &first);
        const bool alone = !fb_span_next_token(&line, &second);
        /* Several labels, as in "1, 3 1:0.5", which the reader then refuses. */
        while (!alone && first.end[-1] == ',' && !is_pair(second) && line.begin < line.end) {
            first = second;
            fb_span_next_token(&line, &second);
        }
        if (!alone && first.end[-1] == ',') /* as in the table row "1, 2, 12:30" */
            return false;
        const fb_span judged = alone ? first : second;
        const size_t length = fb_span_length(judged);
        if (memchr(judged.begin, ';', length) || (alone && memchr(judged.begin, ',', length)))
            return false;
        if (!alone || is_pair(judged))
            return is_pair(judged);
    }
    return false;
}

static fb_status refuse_several_labels(fb_span labels, fb_span rest, fb_error *error)
{
    for (fb_span token; fb_span_next_token(&rest, &token) && !is_pair(token);)
        labels.end = token.end;
    return FB_FAIL(error, FB_INVALID, "'%.*s' is several labels, but a row can have only one",
                   FB_SPAN_SHOWN(labels));
}

static fb_status read_label(fb_raw_table *raw, sparse_rows *rows, fb_span *line, fb_error *error)
{
    fb_span rest = *line, token;
    fb_span_next_token(&rest, &token);
    const bool labelled = !memchr(token.begin, ':', fb_span_length(token));
    if (rows->rows > 0 && labelled != rows->labelled)
        return FB_FAIL(error, FB_INVALID, "the row has %s label, unlike the rows before it",
                       labelled ? "a" : "no");
    rows->labelled = labelled;
    if (!labelled)
        return FB_OK;
    if (memchr(token.begin, ',', fb_span_length(token)))
        return refuse_several_labels(token, rest, error);
    *line = rest;
    return fb_cell_is_missing(token) && !fb_raw_table_keeps_word(raw, token)
               ? fb_raw_table_add_missing_label(raw, token, error)
               : fb_raw_table_add_label(raw, token, error);
}

/* Whatever is not plainly index:value. Gives entry->index = UINT32_MAX for a qid. */
static fb_status read_unusual(sparse_rows *rows, fb_span token, entry *found, fb_error *error)
{
    const char *colon = memchr(token.begin, ':', fb_span_length(token));
    if (!is_pair(token) || *token.begin == '-' || !colon)
        return FB_FAIL(error, FB_INVALID, "expected index:value, not '%.*s'", FB_SPAN_SHOWN(token));
    if (*token.begin == 'q') {
        rows->qid = fb_span_trim((fb_span){colon + 1, token.end});
        found->index = UINT32_MAX;
        return FB_OK;
    }
    if (strtoull(token.begin, NULL, 10) > FB_MOST_FEATURES) {
        rows->too_wide = true;
        return FB_FAIL(error, FB_INVALID, "the index of '%.*s' passes the limit of %d features",
                       FB_SPAN_SHOWN(token), FB_MOST_FEATURES);
    }
    const fb_span value = fb_span_trim((fb_span){colon + 1, token.end});
    if (value.begin == value.end || !fb_cell_is_missing(value))
        return FB_FAIL(error, FB_INVALID, "the value of '%.*s' is not a finite number%s",
                       FB_SPAN_SHOWN(token),
                       value.begin == value.end ? "; is the file truncated?" : "");
    *found = (entry){(uint32_t)strtoul(token.begin, NULL, 10), NAN};
    return FB_OK;
}

/* Returns the end of a plain index:value, or NULL. */
static const char *scan_pair(const char *at, const char *end, entry *found)
{
    const char *begin = at;
    uint32_t index = 0;
    for (; fb_is_digit(*at) && index <= FB_MOST_FEATURES; at++)
        index = index * 10 + (uint32_t)(*at - '0');
    if (at == begin || *at != ':' || index > FB_MOST_FEATURES)
        return NULL;
    found->index = index;
    while (*++at == ' ' || *at == '\t')
        continue;
    at = at < end ? fb_scan_float(at, '.', &found->value) : NULL;
    return at && (*at == ' ' || at == end || *at == '\t') ? at : NULL;
}

static int compare_entries(const void *a, const void *b)
{
    const entry *x = a, *y = b;
    return (x->index > y->index) - (x->index < y->index);
}

static fb_status sort_entries(entry *entries, size_t count, fb_error *error)
{
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 1; i < count; i++) {
        if (entries[i].index == entries[i - 1].index)
            return FB_FAIL(error, FB_INVALID,
                           "index %u is repeated within the row, so its value is ambiguous; give "
                           "each index once",
                           entries[i].index);
    }
    return FB_OK;
}

/* LIBSVM itself passes over blanks after the colon. */
static bool next_pair(fb_span *line, fb_span *pair)
{
    fb_span rest, value;
    if (!fb_span_next_token(line, pair))
        return false;
    rest = *line;
    if (pair->end[-1] == ':' && fb_span_next_token(&rest, &value) && !is_pair(value))
        pair->end = line->begin = value.end;
    return true;
}

/* `entries` has room for all that the line can hold. Leaves them in ascending order. */
static fb_status read_entries(sparse_rows *rows, fb_span line, entry *entries, size_t *count,
                              fb_error *error)
{
    size_t found = 0;
    int64_t previous = -1;
    bool ascending = true;
    while (line.begin < line.end) {
        const char *after = scan_pair(line.begin + (*line.begin == ' '), line.end, &entries[found]);
        fb_span token;
        if (after) {
            line.begin = after;
        } else if (!next_pair(&line, &token)) {
            break;
        } else if (!scan_pair(token.begin, token.end, &entries[found])) {
            FB_TRY(read_unusual(rows, token, &entries[found], error));
            if (entries[found].index == UINT32_MAX)
                continue;
        }
        ascending &= entries[found].index > previous;
        previous = entries[found++].index;
    }
    *count = found;
    return ascending ? FB_OK : sort_entries(entries, found, error);
}

/* The list begins with the first row that has a qid. */
static fb_status keep_qid(fb_raw_table *raw, sparse_rows *rows, fb_error *error)
{
    const fb_span qid = rows->qid;
    if (!qid.begin && !raw->queries)
        return FB_OK;
    const size_t first = raw->queries ? rows->rows : 0;
    if (!fb_reserve(&raw->queries, &raw->query_capacity, rows->rows + 1, sizeof(int32_t)))
        return FB_OUT_OF_MEMORY(error);
    for (size_t row = first; row <= rows->rows; row++)
        raw->queries[row] = -1;
    rows->qid = (fb_span){0};
    if (!qid.begin || qid.begin == qid.end)
        return FB_OK;
    raw->queries[rows->rows] =
        fb_dictionary_add(&raw->query_names, qid.begin, strnlen(qid.begin, fb_span_length(qid)));
    return raw->queries[rows->rows] < 0 ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

static fb_status read_row(fb_raw_table *raw, sparse_rows *rows, fb_span line, fb_error *error)
{
    FB_TRY(read_label(raw, rows, &line, error));
    const size_t most = fb_span_length(line) / 3 + 2;
    if (!fb_reserve(&rows->entries, &rows->capacity, rows->count + most, sizeof(entry)) ||
        !fb_reserve(&rows->row_ends, &rows->row_capacity, rows->rows + 1, sizeof(size_t)))
        return FB_FAIL(error, FB_INVALID, "the rows pass the limit of the memory at hand");
    entry *entries = rows->entries + rows->count;
    size_t count;
    FB_TRY(read_entries(rows, line, entries, &count, error));
    FB_TRY(keep_qid(raw, rows, error));
    if (count > 0 && entries[0].index == 0 && !rows->zero_line)
        rows->zero_line = raw->line;
    if (count > 0 && entries[count - 1].index > rows->highest) {
        rows->highest = entries[count - 1].index;
        rows->highest_line = raw->line;
    }
    rows->count += count;
    rows->row_ends[rows->rows++] = rows->count;
    const fb_status status =
        fb_raw_table_check_size(raw, rows->rows, fb_max_size(rows->highest, 1), error);
    rows->too_large = status != FB_OK;
    return status;
}

static fb_status choose_base(fb_raw_table *raw, const sparse_rows *rows, fb_error *error)
{
    raw->index_base = raw->options->index_base;
    if (raw->index_base == FB_BASE_AUTO && raw->model)
        raw->index_base = raw->model->index_base;
    if (raw->index_base == FB_BASE_AUTO)
        raw->index_base = rows->zero_line ? FB_BASE_ZERO : FB_BASE_ONE;
    if (raw->index_base == FB_BASE_ZERO || !rows->zero_line)
        return FB_OK;
    raw->line = rows->zero_line;
    return FB_FAIL(error, FB_INVALID,
                   "there is an index 0, but %s counts from 1; set index_base = 0 if this file "
                   "counts from 0",
                   raw->options->index_base ? "index_base" : "the training file");
}

/* A sparse training file's dropped columns keep their indices; a table's do not. */
static size_t model_width(const fb_encoding *model)
{
    size_t width = 0;
    for (size_t k = 0; k < model->column_count; k++) {
        const fb_column_role role = model->columns[k].role;
        width += role != FB_COLUMN_LABEL &&
                 (role != FB_COLUMN_DROPPED || model->index_base != FB_BASE_AUTO);
    }
    return width;
}

static fb_status choose_width(fb_raw_table *raw, const sparse_rows *rows, fb_error *error)
{
    const size_t needed = rows->highest + (raw->index_base == FB_BASE_ZERO);
    const size_t fixed = raw->model ? model_width(raw->model) : raw->options->features;
    if (fixed && needed > fixed) {
        raw->line = rows->highest_line;
        return FB_FAIL(error, FB_INVALID,
                       "index %u is beyond the %zu features %s; train with features = %zu if these "
                       "rows belong together",
                       rows->highest, fixed, raw->model ? "of the training rows" : "that are set",
                       needed);
    }
    FB_TRY(fb_raw_table_set_width(raw, fixed ? fixed : needed, error));
    return fb_raw_table_check_size(raw, rows->rows, raw->width, error);
}

static fb_status spread_rows(fb_raw_table *raw, const sparse_rows *rows, fb_error *error)
{
    const uint32_t base = raw->index_base == FB_BASE_ONE;
    raw->values = fb_alloc(rows->rows, raw->width * sizeof(float));
    if (!raw->values)
        return FB_FAIL(error, FB_INVALID, "the rows pass the limit of the memory at hand");
    raw->rows = rows->rows;
    for (size_t i = 0, next = 0; i < rows->rows; i++) {
        float *row = memset(raw->values + i * raw->width, 0, raw->width * sizeof(float));
        for (; next < rows->row_ends[i]; next++)
            row[rows->entries[next].index - base] = rows->entries[next].value;
    }
    return FB_OK;
}

static fb_status read_rows(fb_raw_table *raw, sparse_rows *rows, fb_error *error)
{
    for (;;) {
        fb_span line;
        FB_TRY(fb_raw_table_next_line(raw, '#', &line, error));
        if (!line.begin)
            break;
        const size_t whole_rows = rows->rows;
        const fb_status status = read_row(raw, rows, without_comment(line), error);
        if (rows->too_wide || rows->too_large)
            return fb_refuse_sparse_size(raw, without_comment(line), whole_rows, rows->highest,
                                         rows->too_wide, error);
        FB_TRY(status);
    }
    if (rows->rows == 0)
        return FB_OK;
    FB_TRY(choose_base(raw, rows, error));
    FB_TRY(choose_width(raw, rows, error));
    FB_TRY(spread_rows(raw, rows, error));
    if (raw->queries)
        raw->format = "libsvm-qid";
    fb_raw_table_note(raw, "index_base", "%d", raw->index_base == FB_BASE_ONE);
    return fb_assign_feature_roles(raw, rows->labelled, error);
}

static fb_status read_libsvm(fb_raw_table *raw, fb_error *error)
{
    sparse_rows rows = {0};
    const fb_status status = read_rows(raw, &rows, error);
    free(rows.entries);
    free(rows.row_ends);
    return status;
}

const fb_format fb_format_libsvm = {"libsvm", true, recognise, read_libsvm};
