/* A text file of labels, one to a line, perhaps under a heading. Beside them may stand the ids or
 * row names that pandas and R write. */
#include "data/formats/text/cells.h"
#include "data/formats/text/lines.h"

#include "core/memory.h"

#include <stdlib.h>

enum { MOST_COLUMNS = 64, LINES_TO_JUDGE = 10000 };

typedef struct {
    fb_text text;   /* the lines, each ended by a zero byte */
    size_t *starts; /* one more than there are lines */
    size_t count, capacity;
    bool heading; /* there is a line more than there are rows */
} line_list;

/* Where a line's label is. */
typedef struct {
    fb_dialect dialect;
    size_t column;
} label_place;

static const char delimiters[] = "\t;|, ";

static fb_dialect dialect_with(char delimiter)
{
    return (fb_dialect){{.delimiter = delimiter, .single_quotes = true}, .mark = '.'};
}

static fb_span line_at(const line_list *lines, size_t i)
{
    return (fb_span){lines->text.data + lines->starts[i],
                     lines->text.data + lines->starts[i + 1] - 1};
}

static fb_status read_lines(fb_raw_table *raw, line_list *lines, fb_error *error)
{
    for (;;) {
        fb_span line;
        if (!fb_reserve(&lines->starts, &lines->capacity, lines->count + 1, sizeof(size_t)) ||
            lines->text.failed)
            return FB_OUT_OF_MEMORY(error);
        lines->starts[lines->count] = lines->text.length;
        FB_TRY(fb_raw_table_next_line(raw, '\n', &line, error));
        if (!line.begin)
            return FB_OK;
        if (lines->count++ > raw->labels_wanted)
            return FB_FAIL(error, FB_INVALID,
                           "there are more labels than the %zu rows; if it is the right file, "
                           "remove all lines but the labels and one heading",
                           raw->labels_wanted);
        if (lines->text.length + fb_span_length(line) > raw->memory_limit)
            return FB_FAIL(error, FB_INVALID, "the labels pass the memory limit of %zu MiB",
                           raw->memory_limit >> 20);
        fb_text_append(&lines->text, line.begin, fb_span_length(line));
        fb_text_append(&lines->text, "", 1);
    }
}

static size_t cut_line(fb_span line, const fb_dialect *dialect, fb_csv_cell cells[MOST_COLUMNS])
{
    size_t count = 0;
    while (count < MOST_COLUMNS && fb_cell_next(&line, dialect, &cells[count]))
        count++;
    return count;
}

/* The first lines below the heading, cut by one delimiter. */
typedef struct {
    size_t rows, width; /* the width is 0 if they disagree */
    size_t distinct[MOST_COLUMNS];
    size_t steps;  /* where the first column counts up by one */
    bool numbered; /* the first column holds numbers */
    bool numeric;  /* all of them do */
} survey;

static survey survey_columns(const line_list *lines, const fb_dialect *dialect)
{
    survey s = {.rows = fb_min_size(lines->count - lines->heading, LINES_TO_JUDGE),
                .numbered = true,
                .numeric = true};
    fb_dictionary words[MOST_COLUMNS] = {0};
    float previous = 0, number = 0;
    for (size_t i = 0; i < s.rows && (i == 0 || s.width > 1); i++, previous = number) {
        fb_csv_cell cells[MOST_COLUMNS] = {0};
        const size_t width = cut_line(line_at(lines, lines->heading + i), dialect, cells);
        s.width = i == 0 || width == s.width ? width : 0;
        for (size_t j = 0; j < s.width; j++)
            fb_dictionary_add(&words[j], cells[j].text.begin,
                              strnlen(cells[j].text.begin, fb_span_length(cells[j].text)));
        for (size_t j = 0; j < s.width; j++)
            s.numeric &= fb_span_to_float(cells[j].text, &number);
        s.numbered &= fb_span_to_float(cells[0].text, &number);
        s.steps += i > 0 && number == previous + 1;
    }
    for (size_t j = 0; j < MOST_COLUMNS; j++) {
        s.distinct[j] = words[j].count;
        fb_dictionary_free(&words[j]);
    }
    return s;
}

static bool heads_ids(const fb_dialect *dialect, const fb_csv_cell *cell)
{
    char *name = fb_cell_to_name(dialect, cell);
    const bool ids = !name || (dialect->syntax.delimiter != ' ' && fb_is_usual_id_name(name));
    free(name);
    return ids;
}

/* The column that the heading names as the label, or that stands beside an index or ids. */
static size_t column_by_heading(const line_list *lines, const fb_dialect *dialect, size_t width)
{
    fb_csv_cell names[MOST_COLUMNS];
    const size_t count = lines->heading ? cut_line(line_at(lines, 0), dialect, names) : 0;
    for (size_t j = 0; count == width && dialect->syntax.delimiter != ' ' && j < count; j++) {
        if (fb_is_usual_label_name(names[j].text))
            return j;
    }
    const bool pair = count == 2 && width == 2;
    return pair && heads_ids(dialect, &names[0]) && !heads_ids(dialect, &names[1]) ? 1
                                                                                   : FB_NO_COLUMN;
}

static fb_status refuse_columns(size_t width, fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "the file has %zu columns, and several could hold the labels; head the right "
                   "one 'label', or keep only that one",
                   width);
}

/* Labels such as "Iris setosa" have no column of ids, and so stay whole. */
static fb_status choose_column(const survey *s, size_t *column, fb_error *error)
{
    size_t ids = 0, others = 0;
    for (size_t j = 0; j < s->width; j++) {
        const bool counts = j == 0 && s->numbered && s->rows >= 8 && 4 * s->steps >= 3 * s->rows;
        const bool id = s->distinct[j] == s->rows || counts;
        ids += id;
        others += !id;
        *column = id ? *column : j;
    }
    if (ids == 0 || others == 0)
        *column =
            s->width == 2 && ids == 2 && s->numbered && s->steps + 1 == s->rows ? 1 : FB_NO_COLUMN;
    return ids > 0 && others > 1 ? refuse_columns(s->width, error) : FB_OK;
}

static fb_status find_labels(fb_raw_table *raw, const line_list *lines, label_place *place,
                             fb_error *error)
{
    size_t joined = 0; /* cells of a line that is taken whole */
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        const fb_dialect dialect = dialect_with(*delimiter);
        const survey s = survey_columns(lines, &dialect);
        if (s.width < 2 || s.rows < 2)
            continue;
        size_t column = column_by_heading(lines, &dialect, s.width);
        if (column == FB_NO_COLUMN)
            FB_TRY(choose_column(&s, &column, error));
        if (column != FB_NO_COLUMN) {
            *place = (label_place){dialect, column};
            return FB_OK;
        }
        fb_csv_cell names[MOST_COLUMNS];
        if (*delimiter != ' ' && lines->heading &&
            cut_line(line_at(lines, 0), &dialect, names) == s.width)
            return refuse_columns(s.width, error);
        joined = !joined && (*delimiter != ' ' || s.numeric) ? s.width : joined;
    }
    if (joined)
        fb_raw_table_warn(
            raw,
            "each line of the labels file has %zu cells, and is taken whole as a "
            "label; keep only the labels' column, or quote the lines if that is meant",
            joined);
    return FB_OK;
}

/* As MATLAB saves a row vector. */
static fb_status add_labels_of_line(fb_raw_table *raw, fb_span line, fb_error *error)
{
    const char *delimiter = delimiters;
    while (delimiter[1] && !strchr(line.begin, *delimiter))
        delimiter++;
    const fb_dialect dialect = dialect_with(*delimiter);
    for (fb_csv_cell cell; fb_cell_next(&line, &dialect, &cell);)
        FB_TRY(fb_add_label_cell(raw, &dialect, &cell, error));
    return FB_OK;
}

static fb_status add_labels(fb_raw_table *raw, const line_list *lines, size_t first,
                            const label_place *place, fb_error *error)
{
    for (size_t i = first; i < lines->count; i++) {
        fb_csv_cell cells[MOST_COLUMNS];
        if (cut_line(line_at(lines, i), &place->dialect, cells) <= place->column)
            return FB_FAIL(error, FB_INVALID, "row %zu has no label beside its id", i - first + 1);
        FB_TRY(fb_add_label_cell(raw, &place->dialect, &cells[place->column], error));
    }
    return FB_OK;
}

/* One line too many is a heading, provided that it is no label of any row. */
static bool first_line_recurs(const line_list *lines)
{
    for (size_t i = 1; i < lines->count; i++) {
        if (strcmp(line_at(lines, i).begin, line_at(lines, 0).begin) == 0)
            return true;
    }
    return false;
}

static fb_status take_labels(fb_raw_table *raw, line_list *lines, fb_error *error)
{
    label_place place = {dialect_with('\n'), 0};
    FB_TRY(read_lines(raw, lines, error));
    if (lines->count == 1 && raw->labels_wanted > 1)
        return add_labels_of_line(raw, line_at(lines, 0), error);
    lines->heading = lines->count == raw->labels_wanted + 1;
    if (lines->heading && first_line_recurs(lines))
        return FB_FAIL(
            error, FB_INVALID,
            "it holds %zu labels, but the data has %zu rows; remove the first line if it "
            "is a heading",
            lines->count, raw->labels_wanted);
    FB_TRY(find_labels(raw, lines, &place, error));
    return add_labels(raw, lines, lines->heading, &place, error);
}

static fb_status read_labels(fb_raw_table *raw, fb_error *error)
{
    line_list lines = {0};
    const fb_status status = take_labels(raw, &lines, error);
    fb_text_free(&lines.text);
    free(lines.starts);
    return status;
}

const fb_format fb_format_labels = {"labels", true, NULL, read_labels};
