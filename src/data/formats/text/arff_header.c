#include "data/formats/text/arff_header.h"

#include "core/memory.h"
#include "data/formats/text/lines.h"

#include <strings.h>

const fb_dialect fb_arff_dialect = {{.delimiter = ',', .single_quotes = true, .arff = true},
                                    .mark = '.'};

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

bool fb_arff_recognise(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    fb_span line;
    return fb_head_next_line(&head, '%', &line) &&
           (take_keyword(&line, "@relation") || take_keyword(&line, "@attribute"));
}

bool fb_keel_recognise(const fb_raw_table *raw, fb_span head)
{
    if (!fb_arff_recognise(raw, head))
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

const char *fb_arff_find(fb_span text, const char *wanted)
{
    char quote = 0;
    for (const char *at = text.begin; at < text.end; at++) {
        if (quote && *at == '\\' && at + 1 < text.end)
            at++;
        else if (quote && *at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"') &&
                 (at == text.begin || strchr(", \t{", at[-1])))
            quote = *at;
        else if (!quote && *at && strchr(wanted, *at))
            return at;
    }
    return text.end;
}

/* Where a line of a list of values ends. The '%' of {10%, 20%} starts no comment. */
static const char *find_list_end(fb_span line)
{
    const char *at = fb_arff_find(line, "%}");
    while (at < line.end && *at == '%' && at > line.begin && !strchr(", \t", at[-1]))
        at = fb_arff_find((fb_span){at + 1, line.end}, "%}");
    return at;
}

static fb_status add_values(fb_raw_table_column *column, fb_span list, fb_error *error)
{
    for (fb_csv_cell cell; fb_cell_next(&list, &fb_arff_dialect, &cell);) {
        int32_t number;
        if (cell.text.begin < cell.text.end)
            FB_TRY(fb_add_word_cell(&column->words, &fb_arff_dialect, &cell, &number, error));
    }
    return FB_OK;
}

/* The list may go on over several lines. */
static fb_status read_nominal(fb_raw_table *raw, fb_raw_table_column *column, fb_span line,
                              fb_error *error)
{
    const size_t first_line = raw->line;
    column->role = FB_COLUMN_CATEGORY;
    column->declared = column->spelled = true;
    for (;;) {
        const char *end = find_list_end(line);
        FB_TRY(add_values(column, (fb_span){line.begin, end}, error));
        if (end < line.end && *end == '}')
            break;
        FB_TRY(fb_raw_table_next_line(raw, '%', &line, error));
        if (!line.begin || *line.begin == '@') {
            raw->line = first_line;
            return FB_FAIL(error, FB_INVALID, "the list of values has no closing '}'");
        }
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
    *column =
        (fb_raw_table_column){.name = fb_cell_to_name(&fb_arff_dialect, &name), .settled = true};
    if (take_keyword(&line, "{"))
        return read_nominal(raw, column, line, error);
    if (take_keyword(&line, "string")) {
        column->role = FB_COLUMN_CATEGORY;
        column->free_text = true;
    } else if (take_keyword(&line, "date")) {
        column->settled = false;
        column->date = true;
    } else if (!take_keyword(&line, "numeric") && !take_keyword(&line, "real") &&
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
    const char *comment = memmem(list.begin, fb_span_length(list), " %", 2);
    list.end = comment ? comment : list.end;
    for (fb_csv_cell cell; fb_cell_next(&list, &fb_arff_dialect, &cell); count++) {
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

fb_status fb_arff_read_header(fb_raw_table *raw, fb_error *error)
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
    raw->label_declared = d.hint.column != FB_NO_COLUMN;
    if (!raw->label_declared)
        d.hint.column = fb_usual_label_column(raw);
    for (size_t j = 0; d.has_inputs && j < raw->width; j++) {
        if (!raw->columns[j].listed && j != d.hint.column)
            raw->columns[j].role = FB_COLUMN_DROPPED;
    }
    return fb_raw_table_assign_roles(raw, d.hint, error);
}
