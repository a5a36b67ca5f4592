#include "data/warnings/warnings.h"

#include "core/memory.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_WORDS = 4096, KEY_SIZE = 128 };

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
static bool warn_of_twins(fb_raw_table *raw, const char *place, const fb_dictionary *words)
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
            fb_raw_table_warn(
                raw,
                "%s: '%.60s' and '%.60s' are kept apart; spell them alike if they are the same",
                place, first_with_key[number], twin);
    }
    fb_dictionary_free(&keys);
    return twin != NULL;
}

void fb_warn_of_spellings(fb_raw_table *raw, const fb_dataset *dataset)
{
    const fb_encoding *encoding = dataset->encoding;
    bool found = warn_of_twins(raw, "the labels", &encoding->classes);
    for (size_t j = 0; j < raw->width && !found; j++) {
        if (encoding->columns[j].categories.count > 1)
            found = warn_of_twins(raw, fb_raw_table_title(raw, j).text,
                                  &encoding->columns[j].categories);
    }
}

static const char *find_twin(const fb_dictionary *known, const char *word)
{
    char key[KEY_SIZE], other[KEY_SIZE];
    const size_t length = fold(word, key);
    for (size_t i = 0; i < known->count; i++) {
        if (fold(known->words[i], other) == length && memcmp(key, other, length) == 0)
            return known->words[i];
    }
    return NULL;
}

void fb_warn_of_new_classes(fb_raw_table *raw, const fb_dataset *queries)
{
    enum { MOST_SHOWN = 3 };
    const fb_dictionary *known = &raw->model->classes;
    if (!queries->labels || known->count == 0 || queries->classes == known->count)
        return;
    size_t rows = 0;
    for (size_t i = 0; i < queries->rows; i++)
        rows += (size_t)queries->labels[i] >= known->count;
    char *const *names = queries->class_names + known->count;
    const size_t count = queries->classes - known->count;
    fb_text list = {0};
    for (size_t c = 0; c < fb_min_size(count, MOST_SHOWN); c++) {
        const char *twin = find_twin(known, names[c]);
        fb_text_printf(&list, "%s'%.32s'", c ? ", " : "", names[c]);
        if (twin)
            fb_text_printf(&list, " (is it '%.32s'?)", twin);
    }
    if (count > MOST_SHOWN)
        fb_text_printf(&list, " and %zu more", count - MOST_SHOWN);
    fb_raw_table_warn(raw,
                      "%zu row%s a label that the training rows lack, and cannot be predicted "
                      "rightly: %s; spell the labels as in training, such as '%.32s'",
                      rows, rows == 1 ? " has" : "s have", fb_text_string(&list), known->words[0]);
    fb_text_free(&list);
}
