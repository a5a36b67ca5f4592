/* Rows of "id label features...". LibOPF's text form puts "rows classes
 * features" first; opfython's has no header, and writes the id and the label as floats. */
#include "data/formats/array.h"
#include "data/formats/text/cells.h"
#include "data/formats/text/lines.h"

#include "core/parse/number.h"

#include <math.h>

enum { ROWS_TO_JUDGE = 50, ROWS_FOR_DOUBT = 5 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* opfython's CSV has commas in place of the blanks. */
static bool next_token(fb_span *rest, fb_span *token)
{
    while (rest->begin < rest->end && is_blank(*rest->begin))
        rest->begin++;
    if (rest->begin == rest->end)
        return false;
    *token = (fb_span){rest->begin, rest->begin};
    while (token->end < rest->end && !is_blank(*token->end) && *token->end != ',')
        token->end++;
    rest->begin = token->end + (token->end < rest->end && *token->end == ',');
    return true;
}

static size_t count_tokens(fb_span line)
{
    size_t count = 0;
    for (fb_span token; next_token(&line, &token);)
        count++;
    return count;
}

static bool next_whole(fb_span *line, float *value)
{
    fb_span token;
    return next_token(line, &token) && fb_span_to_float(token, value) && fb_is_whole(*value);
}

/* What the first lines say if they are taken as "id label features...". */
typedef struct {
    size_t rows, tokens;
    bool numbered; /* ids count up from 0 or 1, and the labels are whole */
    bool commas;
    bool last_fractional; /* so the last column is no label */
} evidence;

static evidence examine(fb_span head)
{
    evidence seen = {.numbered = true};
    float first_id = 0;
    for (fb_span line; seen.rows < ROWS_TO_JUDGE && fb_head_next_line(&head, '#', &line);) {
        float id = 0, label, value = 0;
        if (seen.rows == 0)
            seen.tokens = count_tokens(line);
        seen.commas |= memchr(line.begin, ',', fb_span_length(line)) != NULL;
        seen.numbered &= next_whole(&line, &id) && next_whole(&line, &label);
        if (seen.rows == 0)
            first_id = id;
        seen.numbered &= (first_id == 0 || first_id == 1) && id == first_id + (float)seen.rows++;
        for (fb_span token; seen.numbered && next_token(&line, &token);)
            seen.numbered = fb_span_to_float(token, &value) || fb_cell_is_missing(token);
        seen.last_fractional |= !fb_is_whole(value);
    }
    return seen;
}

static bool parse_header(fb_span line, size_t counts[3])
{
    fb_span token;
    for (size_t i = 0; i < 3; i++) {
        if (!fb_span_next_token(&line, &token) || fb_span_length(token) > 18)
            return false;
        for (counts[i] = 0; token.begin < token.end; token.begin++) {
            if (!fb_is_digit(*token.begin))
                return false;
            counts[i] = counts[i] * 10 + (size_t)(*token.begin - '0');
        }
    }
    return !next_token(&line, &token);
}

static bool recognise_libopf(const fb_raw_table *raw, fb_span head)
{
    fb_span line;
    size_t counts[3];
    if (!fb_head_next_line(&head, '#', &line) || !parse_header(line, counts))
        return false;
    const evidence seen = examine(head);
    if (seen.commas)
        return false;
    if (seen.tokens != 3)
        return seen.rows > 0;
    /* With one feature, the header is as wide as the rows. */
    return counts[2] == 1 && !*raw->options->label &&
           (seen.rows == counts[0] || (seen.rows == ROWS_TO_JUDGE && counts[0] > seen.rows)) &&
           (seen.numbered || seen.last_fractional);
}

static bool recognise_opfython(const fb_raw_table *raw, fb_span head)
{
    if (*raw->options->label || *raw->options->drop || *raw->options->labels ||
        raw->options->distances)
        return false;
    const evidence seen = examine(head);
    fb_span first;
    if (seen.commas && fb_head_next_line(&head, '#', &first) &&
        !(seen.last_fractional && first.begin[strspn(first.begin, "01.")] == 'e'))
        return false; /* a plain table, unless its ids are written as 0.000e+00 */
    if (raw->model && seen.tokens != raw->model->features + 2)
        return false;
    return seen.numbered && seen.tokens >= 3 && seen.rows >= 2 &&
           (seen.last_fractional || seen.rows >= ROWS_FOR_DOUBT);
}

static fb_status read_value(fb_raw_table *raw, fb_span token, size_t column, float *value,
                            fb_error *error)
{
    if (fb_span_to_float(token, value))
        return FB_OK;
    *value = NAN;
    return fb_cell_is_missing(token)
               ? FB_OK
               : FB_FAIL(error, FB_INVALID, "%s: '%.*s' is not a finite number",
                         fb_raw_table_title(raw, column).text, FB_SPAN_SHOWN(token));
}

static fb_status read_row(fb_raw_table *raw, fb_span line, bool labelled, fb_error *error)
{
    const fb_span whole = line;
    fb_span label, token;
    float number, *row;
    if (!next_whole(&line, &number) || !next_token(&line, &label) ||
        !fb_span_to_float(label, &number) || !fb_is_whole(number))
        return FB_FAIL(error, FB_INVALID,
                       "a row of %s starts with an id and a label, both whole numbers; for a plain "
                       "table, set format = csv",
                       raw->format);
    if (labelled)
        FB_TRY(fb_raw_table_add_label(raw, label, error));
    FB_TRY(fb_raw_table_add_row(raw, &row, error));
    size_t j = 0;
    for (; j < raw->width && next_token(&line, &token); j++)
        FB_TRY(read_value(raw, token, j, &row[j], error));
    if (j < raw->width || next_token(&line, &token))
        return FB_FAIL(error, FB_INVALID,
                       "the row has %zu features, not %zu; the file is truncated or corrupt",
                       count_tokens(whole) - 2, raw->width);
    return FB_OK;
}

static fb_status read_rows(fb_raw_table *raw, fb_span line, bool labelled, fb_error *error)
{
    while (line.begin) {
        FB_TRY(read_row(raw, line, labelled, error));
        FB_TRY(fb_raw_table_next_line(raw, '#', &line, error));
    }
    return fb_assign_feature_roles(raw, labelled, error);
}

static fb_status read_libopf(fb_raw_table *raw, fb_error *error)
{
    fb_span line;
    size_t counts[3];
    FB_TRY(fb_raw_table_next_line(raw, '#', &line, error));
    if (!line.begin || !parse_header(line, counts))
        return FB_FAIL(error, FB_INVALID, "expected LibOPF's header: rows, classes, features");
    FB_TRY(fb_raw_table_set_width(raw, counts[2], error));
    FB_TRY(fb_raw_table_next_line(raw, '#', &line, error));
    FB_TRY(read_rows(raw, line, counts[1] > 0, error));
    if (raw->rows != counts[0])
        return FB_FAIL(
            error, FB_INVALID,
            "the LibOPF header claims %zu rows, but the file holds %zu; it is truncated, "
            "or the header is wrong",
            counts[0], raw->rows);
    return FB_OK;
}

static fb_status read_opfython(fb_raw_table *raw, fb_error *error)
{
    fb_span head, line;
    FB_TRY(fb_input_peek(&raw->input, 0, &head, error));
    if (!*raw->options->format && !raw->model && !examine(head).last_fractional)
        return FB_FAIL(error, FB_INVALID,
                       "the layout is ambiguous: the first column numbers the rows, and both the "
                       "second and the last could be the label; set format = opfython-text for the "
                       "second, or drop = 1 for the last");
    FB_TRY(fb_raw_table_next_line(raw, '#', &line, error));
    const size_t tokens = line.begin ? count_tokens(line) : 0;
    FB_TRY(fb_raw_table_set_width(raw, tokens > 2 ? tokens - 2 : 0, error));
    return read_rows(raw, line, true, error);
}

const fb_format fb_format_libopf_text = {"libopf-text", true, recognise_libopf, read_libopf};
const fb_format fb_format_opfython = {"opfython-text", true, recognise_opfython, read_opfython};
