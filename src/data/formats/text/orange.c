/* Orange's .tab: a line of names, a line of types, a line of flags, and then the rows. Or one line
 * of names with the flag and the type before them, as in cD#iris. */
#include "data/formats/text/rows.h"

static const fb_dialect tabs = {{.delimiter = '\t'}, .mark = '.'};
static const fb_dialect commas = {{.delimiter = ','}, .mark = '.'}; /* as Orange saves CSV */

static bool is_any(fb_span text, const char *letter, const char *word)
{
    return (fb_span_length(text) == 1 && *text.begin == *letter) || fb_span_is(text, word);
}

static bool is_type_word(fb_span text)
{
    return is_any(text, "c", "continuous") || is_any(text, "d", "discrete") ||
           is_any(text, "s", "string") || is_any(text, "t", "time") || fb_span_is(text, "text");
}

static bool lists_values(fb_span text)
{
    return memchr(text.begin, ' ', fb_span_length(text));
}

static bool is_unused_flag(fb_span flag)
{
    return is_any(flag, "m", "meta") || is_any(flag, "i", "ignore") || is_any(flag, "w", "weight");
}

static const fb_dialect *dialect_of(fb_span names)
{
    return memchr(names.begin, '\t', fb_span_length(names)) ? &tabs : &commas;
}

static size_t count_cells(fb_span line, const fb_dialect *dialect)
{
    size_t count = 0;
    for (fb_csv_cell cell; fb_cell_next(&line, dialect, &cell);)
        count++;
    return count;
}

/* The line may be empty, if a class is flagged below it. */
static bool holds_types(fb_span line, const fb_dialect *dialect, bool flags_class)
{
    size_t words = 0, filled = 0;
    for (fb_csv_cell cell; fb_cell_next(&line, dialect, &cell);) {
        words += is_type_word(cell.text);
        filled += cell.text.begin < cell.text.end;
        if (cell.text.begin < cell.text.end && !is_type_word(cell.text) && !lists_values(cell.text))
            return false;
    }
    return words > 0 || (filled == 0 && flags_class);
}

/* A row of one-letter categories is not taken for flags: some column has none, or a whole word. */
static bool holds_flags(fb_span line, const fb_dialect *dialect)
{
    bool telling = false;
    for (fb_csv_cell cell; fb_cell_next(&line, dialect, &cell);) {
        telling |= fb_span_length(cell.text) != 1;
        for (fb_span flag; fb_span_next_token(&cell.text, &flag);) {
            if (!is_any(flag, "c", "class") && !is_unused_flag(flag) &&
                !memchr(flag.begin, '=', fb_span_length(flag)))
                return false;
        }
    }
    return telling;
}

/* False if the name has no prefix. */
static bool cut_prefix(fb_span name, fb_span *flag, fb_span *type)
{
    const char *at = name.begin;
    *flag = (fb_span){at, at + (at < name.end && strchr("cmi", *at))};
    at = flag->end;
    *type = (fb_span){at, at + (at < name.end && strchr("CDST", *at))};
    return type->end > name.begin && type->end + 1 < name.end && *type->end == '#';
}

static bool prefixes_class(fb_span names, const fb_dialect *dialect)
{
    fb_span flag, type;
    for (fb_csv_cell cell; fb_cell_next(&names, dialect, &cell);) {
        if (cut_prefix(cell.text, &flag, &type) && *flag.begin == 'c')
            return true;
    }
    return false;
}

static bool take_line(fb_span *head, fb_span *line)
{
    *line = (fb_span){head->begin, head->begin + strcspn(head->begin, "\r\n")};
    head->begin = line->end + (*line->end == '\r');
    head->begin += *head->begin == '\n';
    return head->begin > line->end;
}

static bool recognise(const fb_raw_table *raw, fb_span head)
{
    fb_span names, types, flags;
    if (raw->options->header == FB_HEADER_NO || !take_line(&head, &names) ||
        !take_line(&head, &types) || !take_line(&head, &flags) || head.begin == head.end)
        return false;
    const fb_dialect *dialect = dialect_of(names);
    const size_t width = count_cells(names, dialect);
    if (width > 1 && prefixes_class(names, dialect))
        return true;
    return width > 1 && count_cells(types, dialect) == width &&
           holds_types(types, dialect, memmem(flags.begin, fb_span_length(flags), "class", 5)) &&
           holds_flags(flags, dialect) &&
           (dialect == &tabs || count_cells(flags, dialect) == width);
}

static void apply_type(fb_raw_table_column *column, fb_span type)
{
    if (fb_span_is(type, "c") || fb_span_is(type, "continuous"))
        fb_settle_column(column, FB_COLUMN_NUMBER);
    else if (fb_span_is(type, "d") || fb_span_is(type, "discrete") || lists_values(type))
        fb_settle_column(column, FB_COLUMN_CATEGORY);
    else if (fb_span_is(type, "t") || fb_span_is(type, "time"))
        column->date = true;
    else if (fb_span_is(type, "s") || is_type_word(type))
        fb_settle_column(column, FB_COLUMN_DROPPED);
}

static fb_status apply_flags(fb_raw_table *raw, size_t j, fb_span flags, fb_label_hint *hint,
                             fb_error *error)
{
    for (fb_span flag; fb_span_next_token(&flags, &flag);) {
        if (is_unused_flag(flag))
            fb_settle_column(&raw->columns[j], FB_COLUMN_DROPPED);
        if (!is_any(flag, "c", "class"))
            continue;
        if (hint->column != FB_NO_COLUMN && !*raw->options->label && !raw->model)
            return FB_FAIL(
                error, FB_INVALID,
                "several columns are flagged as the class; set label to one of them, and "
                "drop the others");
        hint->column = j;
    }
    return FB_OK;
}

static fb_status take_header_line(fb_raw_table *raw, fb_span *line, fb_error *error)
{
    FB_TRY(fb_input_line(&raw->input, line, error));
    raw->line = raw->input.line;
    return line->begin
               ? FB_OK
               : FB_FAIL(error, FB_INVALID, "expected Orange's three lines: names, types, flags");
}

static fb_status read_header(fb_raw_table *raw, const fb_dialect **dialect, fb_label_hint *hint,
                             fb_error *error)
{
    fb_span line;
    fb_csv_cell cell;
    FB_TRY(take_header_line(raw, &line, error));
    *dialect = dialect_of(line);
    FB_TRY(fb_raw_table_set_width(raw, count_cells(line, *dialect), error));
    const bool prefixed = prefixes_class(line, *dialect);
    for (size_t j = 0; fb_cell_next(&line, *dialect, &cell); j++) {
        fb_span flag, type;
        raw->columns[j].name = fb_cell_to_name(*dialect, &cell);
        if (prefixed && cut_prefix(cell.text, &flag, &type)) {
            apply_type(&raw->columns[j], type);
            FB_TRY(apply_flags(raw, j, flag, hint, error));
        }
    }
    if (prefixed)
        return FB_OK;
    FB_TRY(take_header_line(raw, &line, error));
    for (size_t j = 0; j < raw->width && fb_cell_next(&line, *dialect, &cell); j++)
        apply_type(&raw->columns[j], cell.text);
    FB_TRY(take_header_line(raw, &line, error));
    for (size_t j = 0; j < raw->width && fb_cell_next(&line, *dialect, &cell); j++)
        FB_TRY(apply_flags(raw, j, cell.text, hint, error));
    return FB_OK;
}

static fb_status read_orange(fb_raw_table *raw, fb_error *error)
{
    const fb_dialect *dialect;
    fb_label_hint hint = {.column = FB_NO_COLUMN};
    FB_TRY(read_header(raw, &dialect, &hint, error));
    if (hint.column != FB_NO_COLUMN && !*raw->options->label && !raw->model &&
        raw->columns[hint.column].role == FB_COLUMN_NUMBER && raw->columns[hint.column].settled)
        fb_raw_table_warn(raw,
                          "%s is a continuous target, and each of its values is taken for a class; "
                          "set label to another column, or to this one if that is meant",
                          fb_raw_table_title(raw, hint.column).text);
    raw->label_declared = true;
    FB_TRY(fb_raw_table_assign_roles(raw, hint, error));
    for (;;) {
        fb_span line;
        FB_TRY(fb_input_line(&raw->input, &line, error));
        raw->line = line.begin ? raw->input.line : 0;
        if (!line.begin)
            return fb_check_stored_words(raw, dialect, error);
        if (fb_span_length(fb_span_trim(line)) > 0)
            FB_TRY(fb_add_delimited_row(raw, dialect, line, error));
    }
}

const fb_format fb_format_orange = {"orange", true, recognise, read_orange};
