#include "data/encode/warnings.h"

#include "core/memory.h"
#include "core/number.h"
#include "data/table/roles.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { ROWS_FOR_EVIDENCE = 10, MOST_WORDS = 4096, KEY_SIZE = 128 };

static bool is_named_as_label(const fb_raw_table *raw, size_t j)
{
    const char *name = raw->columns[j].name;
    return name && fb_is_usual_label_name(fb_span_of(name));
}

static void doubt_label_column(fb_raw_table *raw)
{
    const size_t last = raw->width - 1;
    if (*raw->options->label || raw->columns[last].role != FB_COLUMN_LABEL ||
        is_named_as_label(raw, last))
        return;
    for (size_t j = 0; j < last; j++) {
        if (raw->columns[j].role != FB_COLUMN_DROPPED && is_named_as_label(raw, j)) {
            fb_raw_table_note(
                raw, "warning",
                "the label is the last column, and %s is a feature; set label = %s if "
                "that is the label",
                fb_raw_table_title(raw, j).text, raw->columns[j].name);
            return;
        }
    }
}

/* In a file sorted by class, row numbers give the labels away. */
static void doubt_row_numbers(fb_raw_table *raw, const fb_dataset *dataset)
{
    if (dataset->rows < ROWS_FOR_EVIDENCE || raw->columns[0].role != FB_COLUMN_NUMBER)
        return;
    for (size_t i = 1; i < dataset->rows; i++) {
        if (dataset->values[i * dataset->features] != dataset->values[0] + (float)i)
            return;
    }
    fb_raw_table_note(raw, "warning",
                      "%s counts the rows, and is a feature; set drop = 1 if it is an identifier",
                      fb_raw_table_title(raw, 0).text);
}

static bool is_alone_in_class(const fb_dataset *dataset, size_t row)
{
    for (size_t i = 0; i < dataset->rows; i++) {
        if (i != row && dataset->labels[i] == dataset->labels[row])
            return false;
    }
    return true;
}

/* Columns named by numbers, such as wavelengths, make a header look like a row. */
static void doubt_first_row(fb_raw_table *raw, const fb_dataset *dataset)
{
    const char *name = dataset->class_names[dataset->labels[0]];
    double number;
    if (strcmp(raw->format, "csv") == 0 && raw->options->header == FB_HEADER_AUTO &&
        !raw->columns[raw->width - 1].name && dataset->rows >= ROWS_FOR_EVIDENCE &&
        !fb_parse_double(name, &number) && is_alone_in_class(dataset, 0))
        fb_raw_table_note(
            raw, "warning",
            "the first row alone has the label '%.60s'; set header = yes if it names the columns",
            name);
}

static void doubt_last_row(fb_raw_table *raw, const fb_dataset *dataset)
{
    static const char *const sums[] = {"total", "totals", "grand total", "sum", "mean", "average"};
    const size_t last = dataset->rows - 1;
    const char *name = dataset->class_names[dataset->labels[last]];
    for (size_t i = 0; i < FB_COUNT(sums); i++) {
        if (strcasecmp(name, sums[i]) == 0 && is_alone_in_class(dataset, last))
            fb_raw_table_note(
                raw, "warning",
                "the last row alone has the label '%s'; set drop_classes = %s if it is "
                "a summary",
                name, name);
    }
}

/* The ASCII character that the UTF-8 at `*at` stands for, 0 for a combining accent, or else its
 * first byte. Advances past what it used. */
static char take_plain(const unsigned char **at)
{
    static const char latin[] = "aaaaaa\346ceeeeiiii\360nooooo\367ouuuuy\376\377";
    const unsigned char *c = *at;
    if ((c[0] == 0xc3 || c[0] == 0xcc) && c[1]) {
        *at += 2;
        return (char)(c[0] == 0xc3 ? latin[c[1] & 31] : 0);
    }
    const unsigned code = c[0] >> 4 == 0xe && c[1] && c[2]
                              ? (c[0] & 15U) << 12 | (c[1] & 63U) << 6 | (c[2] & 63U)
                              : 0;
    const bool full_width = code > 0xff00 && code < 0xff5f, minus = code == 0x2212;
    *at += full_width || minus ? 3 : 1;
    return (char)(full_width ? code - 0xfee0 : minus ? '-' : c[0]);
}

/* The word without letter case, accents or a final stop. Returns its length. */
static size_t fold(const char *word, char key[KEY_SIZE])
{
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)word; *at && length < KEY_SIZE;) {
        const char c = take_plain(&at);
        if (c)
            key[length++] = (char)(isascii(c) ? tolower(c) : c);
    }
    return length - (length > 0 && key[length - 1] == '.');
}

/* Single letters are left alone: 'a' and 'A' are classes apart in handwriting. */
static bool doubt_spellings(fb_raw_table *raw, const char *place, const fb_dictionary *words)
{
    fb_dictionary keys = {0};
    const char *first_with_key[MOST_WORDS], *twin = NULL;
    for (size_t i = 0; i < fb_min_size(words->count, MOST_WORDS) && !twin; i++) {
        char key[KEY_SIZE];
        const size_t length = fold(words->words[i], key), known = keys.count;
        const int32_t number =
            length > 1 && length + 1 < KEY_SIZE ? fb_dictionary_add(&keys, key, length) : -1;
        if (number < 0)
            continue;
        if (keys.count > known)
            first_with_key[number] = words->words[i];
        else
            twin = words->words[i];
        if (twin)
            fb_raw_table_note(
                raw, "warning",
                "%s: '%.60s' and '%.60s' are kept apart; spell them alike if they are the same",
                place, first_with_key[number], twin);
    }
    fb_dictionary_free(&keys);
    return twin != NULL;
}

void fb_note_warnings(fb_raw_table *raw, const fb_dataset *dataset)
{
    const fb_encoding *encoding = dataset->encoding;
    doubt_label_column(raw);
    doubt_row_numbers(raw, dataset);
    if (dataset->labels) {
        doubt_first_row(raw, dataset);
        doubt_last_row(raw, dataset);
    }
    bool found = doubt_spellings(raw, "the labels", &encoding->classes);
    for (size_t j = 0; j < raw->width && !found; j++) {
        if (encoding->columns[j].categories.count > 1)
            found = doubt_spellings(raw, fb_raw_table_title(raw, j).text,
                                    &encoding->columns[j].categories);
    }
}
