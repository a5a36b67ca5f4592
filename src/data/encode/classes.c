#include "data/encode/classes.h"

#include "core/parse/ini.h"
#include "core/parse/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_SIZE = 32, ROWS_FOR_EVIDENCE = 8 };

/* The same for every spelling of a class. Numbers too long for a double stay words. */
static const char *class_key(const char *word, char key[KEY_SIZE])
{
    double number;
    if (!fb_parse_double(word, &number) || fabs(number) >= 0x1p53)
        return word;
    snprintf(key, KEY_SIZE, "\1%a", number + 0.0);
    return key;
}

static int32_t find_key(const fb_dictionary *keys, const char *word)
{
    char buffer[KEY_SIZE];
    const char *key = class_key(word, buffer);
    return fb_dictionary_find(keys, key, strlen(key));
}

static bool add_keys(fb_dictionary *keys, char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char buffer[KEY_SIZE];
        const char *key = class_key(words[i], buffer);
        if (fb_dictionary_add(keys, key, strlen(key)) < 0)
            return false;
    }
    return true;
}

static fb_status mark_class(const fb_raw_table *raw, const char *name, bool *listed,
                            fb_error *error)
{
    char wanted_buffer[KEY_SIZE], buffer[KEY_SIZE];
    const char *wanted = class_key(name, wanted_buffer);
    bool found = false;
    for (size_t i = 0; i < raw->label_words.count; i++) {
        if (strcmp(class_key(raw->label_words.words[i], buffer), wanted) == 0)
            found = listed[i] = true;
    }
    return found || raw->model
               ? FB_OK
               : FB_FAIL(error, FB_INVALID, "drop_classes: no row has the label '%s'", name);
}

fb_status fb_mark_dropped_classes(const fb_raw_table *raw, bool *unwanted, fb_error *error)
{
    fb_arena arena = {0};
    size_t count;
    char **names = fb_ini_split_list(raw->options->drop_classes, &arena, &count);
    bool *listed = fb_arena_zero(&arena, raw->label_words.count, sizeof *listed);
    fb_status status = names && listed ? FB_OK : FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; status == FB_OK && i < count; i++)
        status = mark_class(raw, names[i], listed, error);
    for (size_t i = 0; status == FB_OK && i < raw->label_count; i++)
        unwanted[i] |= raw->labels[i] >= 0 && listed[raw->labels[i]];
    fb_arena_free(&arena);
    return status;
}

/* `keys` and `names` grow side by side: one entry for each class. */
typedef struct {
    fb_dictionary keys, names;
} class_list;

static int32_t add_class(class_list *list, char *word)
{
    const int32_t known = find_key(&list->keys, word);
    if (known >= 0)
        return known;
    return add_keys(&list->keys, &word, 1) ? fb_dictionary_add(&list->names, word, strlen(word))
                                           : -1;
}

/* 01 and 001, or 1.1 and 1.10, may be codes. 1, +1 and 1.0 are plainly one number. */
static bool may_be_code(const char *word)
{
    double number;
    word += *word == '+' || *word == '-';
    return (word[0] == '0' && fb_is_digit(word[1])) ||
           (fb_parse_double(word, &number) && number != floor(number) && !strpbrk(word, "eE") &&
            word[strlen(word) - 1] == '0');
}

/* Gives each word that some row uses the name of its class. */
static bool name_words(fb_raw_table *raw, class_list *list, const char **name_of_word)
{
    for (size_t i = 0; raw->model && i < raw->model->classes.count; i++) {
        if (add_class(list, raw->model->classes.words[i]) < 0)
            return false;
    }
    bool warned = false;
    for (size_t i = 0; i < raw->rows; i++) {
        const int32_t word = raw->labels[i];
        if (name_of_word[word])
            continue;
        const int32_t number = add_class(list, raw->label_words.words[word]);
        if (number < 0 || !list->names.words)
            return false;
        const char *own = raw->label_words.words[word], *name = list->names.words[number];
        if (!warned && !raw->model && strcmp(own, name) != 0 &&
            (may_be_code(own) || may_be_code(name))) {
            fb_raw_table_warn(
                raw,
                "the labels '%.40s' and '%.40s' are one number, and so one class; put "
                "a letter before such labels if they are codes",
                name, own);
            warned = true;
        }
        name_of_word[word] = name;
    }
    return true;
}

static bool add_words(fb_dictionary *to, const fb_dictionary *from)
{
    for (size_t i = 0; i < from->count; i++) {
        if (fb_dictionary_add(to, from->words[i], strlen(from->words[i])) < 0)
            return false;
    }
    return true;
}

fb_status fb_number_classes(fb_raw_table *raw, fb_dictionary *classes, fb_error *error)
{
    class_list list = {0};
    const char **name_of_word = fb_alloc_zero(raw->label_words.count, sizeof *name_of_word);
    bool done = name_of_word && name_words(raw, &list, name_of_word);
    fb_dictionary_sort(&list.names);
    done = done && (!raw->model || add_words(classes, &raw->model->classes)) &&
           add_words(classes, &list.names);
    for (size_t i = 0; done && i < raw->rows; i++) {
        const char *name = name_of_word[raw->labels[i]];
        raw->labels[i] = fb_dictionary_find(classes, name, strlen(name));
    }
    free(name_of_word);
    fb_dictionary_free(&list.keys);
    fb_dictionary_free(&list.names);
    return done ? FB_OK : FB_OUT_OF_MEMORY(error);
}

/* One repeated word is a placeholder, and words that are no numbers cannot be a feature. */
static bool labels_look_like_a_feature(const fb_raw_table *raw, const fb_dictionary *known)
{
    const fb_dictionary *words = &raw->label_words;
    size_t fractions = 0, strangers = 0;
    for (size_t i = 0; i < words->count; i++) {
        double number;
        if (!fb_parse_double(words->words[i], &number))
            return false;
        const bool stranger = find_key(known, words->words[i]) < 0;
        strangers += stranger;
        fractions += stranger && !fb_is_whole((float)number);
    }
    return fractions > 0 ||
           (!raw->options->labels_ignored && words->count > 1 && strangers == words->count);
}

/* Whether a column that held fractions in training now holds nothing but class names. */
static bool feature_looks_like_labels(const fb_raw_table *raw, size_t k, const fb_dictionary *known)
{
    if (!raw->model->columns[k].fractional || raw->rows < ROWS_FOR_EVIDENCE)
        return false;
    const float *values = raw->values + raw->sources[k];
    bool varies = false;
    for (size_t i = 0; i < raw->rows; i++) {
        char word[FB_FLOAT_TEXT_SIZE];
        fb_format_float(values[i * raw->width], word);
        if (find_key(known, word) < 0)
            return false;
        varies |= values[i * raw->width] != values[0];
    }
    return varies;
}

static fb_status check_inferred_label(const fb_raw_table *raw, const fb_dictionary *known,
                                      fb_error *error)
{
    if (raw->labels && labels_look_like_a_feature(raw, known))
        return FB_FAIL(error, FB_INVALID,
                       "the rows have one column more than the training features, and it does not "
                       "hold the training classes; set label if it is a label, or else drop");
    for (size_t k = 0; !raw->labels && k < raw->model->column_count; k++) {
        if (raw->sources[k] == raw->width - 1 && feature_looks_like_labels(raw, k, known))
            return FB_FAIL(error, FB_INVALID,
                           "the last column holds only class labels, so the rows seem to lack a "
                           "feature; set label = none if it is a feature");
    }
    return FB_OK;
}

fb_status fb_check_inferred_label(const fb_raw_table *raw, fb_error *error)
{
    if (!raw->label_inferred)
        return FB_OK;
    fb_dictionary known = {0};
    const fb_status status = add_keys(&known, raw->model->classes.words, raw->model->classes.count)
                                 ? check_inferred_label(raw, &known, error)
                                 : FB_OUT_OF_MEMORY(error);
    fb_dictionary_free(&known);
    return status;
}
