/* Weka's ARFF, dense or sparse, and KEEL's variant, which adds ranges, @inputs and @outputs. */
#include "data/formats/text/arff_header.h"
#include "data/formats/text/lines.h"
#include "data/formats/text/rows.h"

#include "core/parse/number.h"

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
    return fb_store_cell(raw, &fb_arff_dialect, &cell, j, &row[j], error);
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
        fb_cell_next(&rest, &fb_arff_dialect, &cell);
        FB_TRY(fb_store_cell(raw, &fb_arff_dialect, &cell, j, &row[j], error));
        j++;
    }
    for (; j < raw->width; j++)
        FB_TRY(store_default(raw, j, row, error));
    return FB_OK;
}

/* Unquoted values such as 50% are common, so '%' starts a comment only after a blank, or from the
 * last cell on unless that is a declared value. */
static fb_span without_comment(const fb_raw_table *raw, const fb_dialect *dialect, fb_span line)
{
    const fb_dictionary *declared = &raw->columns[raw->width - 1].words;
    const char *last = line.begin;
    if (*line.begin == '{')
        last = fb_arff_find(line, "}");
    for (size_t j = 1; *line.begin != '{' && j < raw->width && last < line.end; j++) {
        last =
            fb_arff_find((fb_span){last, line.end}, dialect->syntax.delimiter == ',' ? "," : " \t");
        last += last < line.end;
    }
    for (const char *at = line.begin; (at = fb_arff_find((fb_span){at, line.end}, "%")) < line.end;
         at++) {
        const fb_span word =
            at < last
                ? line
                : fb_span_trim((fb_span){last, fb_arff_find((fb_span){at, line.end}, ", \t")});
        if (at[-1] == ' ' || at[-1] == '\t' ||
            (at >= last && fb_dictionary_find(declared, word.begin, fb_span_length(word)) < 0))
            return fb_span_trim((fb_span){line.begin, at});
    }
    return line;
}

/* Takes ", {0.5}" off the end of a row, and counts it unless it is 1. */
static fb_span without_weight(fb_span line, size_t *weighted)
{
    const char *open = line.end[-1] == '}' ? memrchr(line.begin, '{', fb_span_length(line)) : NULL;
    float weight;
    if (!open || open == line.begin ||
        !fb_span_to_float(fb_span_trim((fb_span){open + 1, line.end - 1}), &weight))
        return line;
    *weighted += weight != 1;
    line = fb_span_trim((fb_span){line.begin, open});
    line.end -= line.end - line.begin > 1 && line.end[-1] == ',';
    return fb_span_trim(line);
}

static fb_status read_arff(fb_raw_table *raw, fb_error *error)
{
    FB_TRY(fb_arff_read_header(raw, error));
    fb_dialect rows = fb_arff_dialect;
    size_t weighted = 0;
    for (;;) {
        fb_span line;
        FB_TRY(fb_raw_table_next_line(raw, '%', &line, error));
        if (!line.begin)
            break;
        if (memchr(line.begin, '%', fb_span_length(line)))
            line = without_comment(raw, &rows, line);
        line = without_weight(line, &weighted);
        if (raw->rows == 0 && raw->width > 1 && *line.begin != '{' &&
            !memchr(line.begin, ',', fb_span_length(line)))
            rows.syntax.delimiter = ' ';
        FB_TRY(*line.begin == '{' ? read_sparse_row(raw, line, error)
                                  : fb_add_delimited_row(raw, &rows, line, error));
    }
    if (weighted)
        fb_raw_table_warn(raw, "instance weights are not used (%zu row%s with one other than 1)",
                          weighted, fb_plural(weighted));
    return fb_check_stored_words(raw, &rows, error);
}

const fb_format fb_format_arff = {"arff", true, fb_arff_recognise, read_arff};
const fb_format fb_format_keel = {"keel", true, fb_keel_recognise, read_arff};
