/* Weka's ARFF, dense or sparse, and KEEL's variant, which adds ranges, @inputs and @outputs. */
#include "data/formats/text/cells.h"
#include "data/formats/text/lines.h"

#include "core/memory.h"
#include "core/number.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const fb_dialect dialect = {.syntax.delimiter = ',', .mark = '.', .syntax.arff = true};

typedef struct {
    size_t capacity; /* of the raw table's columns */
    fb_label_hint hint;
    bool has_inputs;
} declarations;

static bool take_keyword(fb_span *line, const char *keyword)
{
    const size_t length = strlen(keyword);
    if (fb_span_length(*line) < length || strncasecmp(line->begin, keyword, length) != 0)
        return false;
    line->begin += length;
    *line = fb_span_trim(*line);
    return true;
}

static bool recognise_arff(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    fb_span line;
    return fb_head_next_line(&head, '%', &line) &&
           (take_keyword(&line, "@relation") || take_keyword(&line, "@attribute"));
}

static bool recognise_keel(const fb_raw_table *raw, fb_span head)
{
    if (!recognise_arff(raw, head))
        return false;
    for (fb_span line; fb_head_next_line(&head, '%', &line) && !take_keyword(&line, "@data");) {
        if (take_keyword(&line, "@input") || take_keyword(&line, "@output"))
            return true;
    }
    return false;
}

/* Takes a name off the front of the line. KEEL may put '{' straight after it. */
static fb_csv_cell take_name(fb_span *line)
{
    const char *at = line->begin;
    fb_csv_cell name = {{at, at}, 0};
    if (at < line->end && (*at == '\'' || *at == '"')) {
        name.quote = *at++;
        for (name.text.begin = at; at < line->end && *at != name.quote; at++)
            at += *at == '\\' && at + 1 < line->end;
        name.text.end = at;
        at += at < line->end;
    } else {
        while (at < line->end && !strchr(" \t{", *at))
            at++;
        name.text.end = at;
    }
    line->begin = at;
    *line = fb_span_trim(*line);
    return name;
}

static fb_status read_nominal(fb_raw_table_column *column, fb_span list, fb_error *error)
{
    list.end = memrchr(list.begin, '}', fb_span_length(list));
    if (!list.end)
        return FB_FAIL(error, FB_INVALID, "the list of values has no closing '}'");
    column->role = FB_COLUMN_CATEGORY;
    column->declared = column->spelled = true;
    for (fb_csv_cell cell; fb_cell_next(&list, &dialect, &cell);) {
        int32_t number;
        if (cell.text.begin < cell.text.end)
            FB_TRY(fb_add_word_cell(&column->words, &dialect, &cell, &number, error));
    }
    return column->words.count ? FB_OK : FB_FAIL(error, FB_INVALID, "the list of values is empty");
}

static fb_status read_attribute(fb_raw_table *raw, declarations *d, fb_span line, fb_error *error)
{
    FB_TRY(fb_raw_table_check_size(raw, 1, raw->width + 1, error));
    if (!fb_reserve(&raw->columns, &d->capacity, raw->width + 1, sizeof *raw->columns))
        return FB_OUT_OF_MEMORY(error);
    const fb_csv_cell name = take_name(&line);
    fb_raw_table_column *column = &raw->columns[raw->width++];
    *column = (fb_raw_table_column){.name = fb_cell_to_name(&dialect, &name), .settled = true};
    if (take_keyword(&line, "{"))
        return read_nominal(column, line, error);
    if (take_keyword(&line, "string") || take_keyword(&line, "date"))
        column->settled = false;
    else if (!take_keyword(&line, "numeric") && !take_keyword(&line, "real") &&
             !take_keyword(&line, "integer"))
        return FB_FAIL(error, FB_INVALID,
                       "the type '%.*s' is not numeric, real, integer, string, date or {values}",
                       FB_SPAN_SHOWN(line));
    return FB_OK;
}

static fb_status find_attribute(const fb_raw_table *raw, const fb_csv_cell *cell, size_t *column,
                                fb_error *error)
{
    for (*column = 0; *column < raw->width; ++*column) {
        const char *name = raw->columns[*column].name;
        if (name && fb_span_is(cell->text, name))
            return FB_OK;
    }
    return FB_FAIL(error, FB_INVALID, "no attribute is named '%.*s'", FB_SPAN_SHOWN(cell->text));
}

/* Attributes that KEEL lists as neither input nor output are dropped. */
static fb_status read_role_list(fb_raw_table *raw, declarations *d, fb_span list, bool outputs,
                                fb_error *error)
{
    size_t count = 0;
    for (fb_csv_cell cell; fb_cell_next(&list, &dialect, &cell); count++) {
        size_t j;
        FB_TRY(find_attribute(raw, &cell, &j, error));
        raw->columns[j].listed = true;
        if (outputs)
            d->hint.column = j;
    }
    d->has_inputs |= !outputs;
    if (outputs && count > 1 && !*raw->options->label)
        return FB_FAIL(error, FB_INVALID,
                       "there are several outputs; set label to one of them, and drop the others");
    return FB_OK;
}

static fb_status read_declaration(fb_raw_table *raw, declarations *d, fb_span line, fb_error *error)
{
    if (take_keyword(&line, "@attribute"))
        return read_attribute(raw, d, line, error);
    if (take_keyword(&line, "@inputs") || take_keyword(&line, "@input"))
        return read_role_list(raw, d, line, false, error);
    if (take_keyword(&line, "@outputs") || take_keyword(&line, "@output"))
        return read_role_list(raw, d, line, true, error);
    if (take_keyword(&line, "@relation"))
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "expected @attribute or @data, not '%.*s'",
                   FB_SPAN_SHOWN(line));
}

static fb_status read_header(fb_raw_table *raw, fb_error *error)
{
    declarations d = {.hint.column = FB_NO_COLUMN};
    for (;;) {
        fb_span line;
        FB_TRY(fb_raw_table_next_line(raw, '%', &line, error));
        if (!line.begin)
            return FB_FAIL(error, FB_INVALID, "there is no @data line; is the file truncated?");
        if (take_keyword(&line, "@data"))
            break;
        FB_TRY(read_declaration(raw, &d, line, error));
    }
    if (raw->width == 0)
        return FB_FAIL(error, FB_INVALID, "no @attribute comes before @data");
    if (d.hint.column == FB_NO_COLUMN)
        d.hint.column = raw->width - 1;
    for (size_t j = 0; d.has_inputs && j < raw->width; j++) {
        if (!raw->columns[j].listed && j != d.hint.column)
            raw->columns[j].role = FB_COLUMN_DROPPED;
    }
    return fb_raw_table_assign_roles(raw, d.hint, error);
}

/* What a sparse row leaves out is 0, or the first of the declared values. */
static fb_status store_default(fb_raw_table *raw, size_t j, float *row, fb_error *error)
{
    const fb_raw_table_column *column = &raw->columns[j];
    const char *word = column->declared ? column->words.words[0] : "0";
    if (column->role == FB_COLUMN_CATEGORY && column->declared) {
        row[j] = 0;
        return FB_OK;
    }
    const fb_csv_cell cell = {{word, word + strlen(word)}, 0};
    return fb_store_cell(raw, &dialect, &cell, j, &row[j], error);
}

/* {index value, index value, ...}, with ascending indices from 0. */
static fb_status read_sparse_row(fb_raw_table *raw, fb_span line, fb_error *error)
{
    if (line.end[-1] != '}')
        return FB_FAIL(error, FB_INVALID, "the sparse row has no closing '}'");
    fb_span rest = {line.begin + 1, line.end - 1}, token;
    float *row;
    size_t j = 0;
    FB_TRY(fb_raw_table_add_row(raw, &row, error));
    while (rest.begin && fb_span_next_token(&rest, &token)) {
        float index;
        fb_csv_cell cell;
        if (!fb_span_to_float(token, &index) || !fb_is_whole(index) || index < (float)j ||
            index >= (float)raw->width)
            return FB_FAIL(error, FB_INVALID,
                           "'%.*s' is not an index above the last one and below %zu",
                           FB_SPAN_SHOWN(token), raw->width);
        for (; j < (size_t)index; j++)
            FB_TRY(store_default(raw, j, row, error));
        fb_cell_next(&rest, &dialect, &cell);
        FB_TRY(fb_store_cell(raw, &dialect, &cell, j, &row[j], error));
        j++;
    }
    for (; j < raw->width; j++)
        FB_TRY(store_default(raw, j, row, error));
    return FB_OK;
}

/* A comment may follow a row, after a blank and outside quotes. */
static fb_span without_comment(fb_span line)
{
    const char *sign = memmem(line.begin, fb_span_length(line), " %", 2);
    size_t quotes = 0;
    for (const char *c = line.begin; sign && c < sign; c++)
        quotes += *c == '\'' || *c == '"';
    if (sign && quotes % 2 == 0) {
        line.end = sign;
        line = fb_span_trim(line);
    }
    return line;
}

static fb_status read_arff(fb_raw_table *raw, fb_error *error)
{
    FB_TRY(read_header(raw, error));
    fb_dialect rows = dialect;
    for (;;) {
        fb_span line;
        FB_TRY(fb_raw_table_next_line(raw, '%', &line, error));
        if (!line.begin)
            return FB_OK;
        if (memchr(line.begin, '%', fb_span_length(line)))
            line = without_comment(line);
        if (raw->rows == 0 && raw->width > 1 && !memchr(line.begin, ',', fb_span_length(line)))
            rows.syntax.delimiter = ' ';
        FB_TRY(*line.begin == '{' ? read_sparse_row(raw, line, error)
                                  : fb_add_delimited_row(raw, &rows, line, error));
    }
}

const fb_format fb_format_arff = {"arff", true, recognise_arff, read_arff};
const fb_format fb_format_keel = {"keel", true, recognise_keel, read_arff};
