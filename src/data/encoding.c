/* The serialised form is little-endian, with each string as a 32-bit length and its bytes:
 *
 *   version, columns, impute, index base (32 bits each); divide (double); the class names
 *   per column: role, fractional (32 bits each); fill (float); name; the categories
 *   scaled features (32 bits; 0 or all); their shifts, then their spreads (doubles) */
#include "data/encoding.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files hold numbers as memory does");

enum { VERSION = 1, LEAST_COLUMN_BYTES = 20 };

fb_encoding *fb_encoding_new(size_t columns)
{
    fb_encoding *encoding = calloc(1, sizeof *encoding);
    if (!encoding)
        return NULL;
    encoding->columns = fb_alloc_zero(columns, sizeof *encoding->columns);
    if (!encoding->columns) {
        free(encoding);
        return NULL;
    }
    encoding->column_count = columns;
    encoding->divide = 1;
    return encoding;
}

fb_status fb_encoding_plain(size_t features, char *const *class_names, size_t classes,
                            fb_encoding **encoding, fb_error *error)
{
    *encoding = fb_encoding_new(features);
    if (!*encoding)
        return FB_OUT_OF_MEMORY(error);
    (*encoding)->features = features;
    for (size_t j = 0; j < features; j++)
        (*encoding)->columns[j].fill = NAN;
    for (size_t i = 0; class_names && i < classes; i++) {
        const char *name = class_names[i];
        const int32_t number = fb_dictionary_add(&(*encoding)->classes, name, strlen(name));
        if (number != (int32_t)i) {
            fb_encoding_free(*encoding);
            *encoding = NULL;
            return number < 0 ? FB_OUT_OF_MEMORY(error)
                              : FB_FAIL(error, FB_INVALID, "two classes are named '%s'", name);
        }
    }
    return FB_OK;
}

void fb_encoding_free(fb_encoding *encoding)
{
    if (!encoding)
        return;
    for (size_t j = 0; j < encoding->column_count; j++) {
        free(encoding->columns[j].name);
        fb_dictionary_free(&encoding->columns[j].categories);
    }
    free(encoding->columns);
    fb_dictionary_free(&encoding->classes);
    fb_scaler_free(&encoding->scaler);
    free(encoding);
}

size_t fb_column_features(const fb_encoded_column *column)
{
    return column->role == FB_COLUMN_CATEGORY ? column->categories.count
                                              : column->role == FB_COLUMN_NUMBER;
}

static void put_number(fb_text *bytes, size_t number)
{
    const uint32_t word = (uint32_t)number;
    fb_text_append(bytes, &word, sizeof word);
}

static void put_string(fb_text *bytes, const char *string)
{
    put_number(bytes, strlen(string));
    fb_text_add(bytes, string);
}

static void put_words(fb_text *bytes, const fb_dictionary *words)
{
    put_number(bytes, words->count);
    for (size_t i = 0; i < words->count; i++)
        put_string(bytes, words->words[i]);
}

void fb_encoding_serialize(const fb_encoding *encoding, fb_text *bytes)
{
    put_number(bytes, VERSION);
    put_number(bytes, encoding->column_count);
    put_number(bytes, encoding->impute);
    put_number(bytes, encoding->index_base);
    fb_text_append(bytes, &encoding->divide, sizeof encoding->divide);
    put_words(bytes, &encoding->classes);
    for (size_t j = 0; j < encoding->column_count; j++) {
        const fb_encoded_column *column = &encoding->columns[j];
        put_number(bytes, column->role);
        put_number(bytes, column->fractional);
        fb_text_append(bytes, &column->fill, sizeof column->fill);
        put_string(bytes, column->name ? column->name : "");
        put_words(bytes, &column->categories);
    }
    const fb_scaler *scaler = &encoding->scaler;
    put_number(bytes, scaler->features);
    fb_text_append(bytes, scaler->shift, scaler->features * sizeof(double));
    fb_text_append(bytes, scaler->spread, scaler->features * sizeof(double));
}

/* After a fault it yields zeros, so `bad` needs checking only at the end. */
typedef struct {
    const char *at;
    size_t left;
    bool bad;
} cursor;

static const char *take(cursor *in, size_t size)
{
    in->bad |= size > in->left;
    if (in->bad)
        return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

static void get_bytes(cursor *in, void *value, size_t size)
{
    const char *bytes = take(in, size);
    if (bytes)
        memcpy(value, bytes, size);
}

static size_t get_number(cursor *in, size_t most)
{
    uint32_t word = 0;
    get_bytes(in, &word, sizeof word);
    in->bad |= word > most;
    return in->bad ? 0 : word;
}

static const char *get_string(cursor *in, size_t *length)
{
    *length = get_number(in, in->left);
    const char *string = take(in, *length);
    in->bad |= string && memchr(string, 0, *length);
    return in->bad ? NULL : string;
}

static void get_words(cursor *in, fb_dictionary *words)
{
    const size_t count = get_number(in, FB_MOST_CLASSES);
    for (size_t i = 0; i < count && !in->bad; i++) {
        size_t length;
        const char *word = get_string(in, &length);
        in->bad |= !word || fb_dictionary_add(words, word, length) != (int32_t)i;
    }
}

static void get_column(cursor *in, fb_encoded_column *column)
{
    column->role = (fb_column_role)get_number(in, FB_COLUMN_DROPPED);
    column->fractional = get_number(in, 1);
    get_bytes(in, &column->fill, sizeof column->fill);
    size_t length;
    const char *name = get_string(in, &length);
    if (name && length) {
        column->name = strndup(name, length);
        in->bad |= !column->name;
    }
    get_words(in, &column->categories);
    if (column->role == FB_COLUMN_CATEGORY)
        in->bad |= !(column->fill >= 0 && column->fill < (float)column->categories.count);
}

static void get_scaler(cursor *in, size_t features, fb_scaler *scaler)
{
    const size_t count = get_number(in, in->left / (2 * sizeof(double)));
    if (count == 0)
        return;
    *scaler = (fb_scaler){count, fb_alloc_zero(count, sizeof(double)),
                          fb_alloc_zero(count, sizeof(double))};
    if (count != features || !scaler->shift || !scaler->spread) {
        in->bad = true;
        return;
    }
    get_bytes(in, scaler->shift, count * sizeof(double));
    get_bytes(in, scaler->spread, count * sizeof(double));
    for (size_t j = 0; j < count; j++)
        in->bad |= !isfinite(scaler->shift[j]) || !(scaler->spread[j] > 0);
}

static void get_encoding(cursor *in, fb_encoding *encoding)
{
    encoding->impute = get_number(in, 1);
    encoding->index_base = (fb_index_base)get_number(in, FB_BASE_ONE);
    get_bytes(in, &encoding->divide, sizeof encoding->divide);
    get_words(in, &encoding->classes);
    size_t labels = 0;
    for (size_t j = 0; j < encoding->column_count; j++) {
        get_column(in, &encoding->columns[j]);
        encoding->features += fb_column_features(&encoding->columns[j]);
        labels += encoding->columns[j].role == FB_COLUMN_LABEL;
    }
    get_scaler(in, encoding->features, &encoding->scaler);
    in->bad |= in->left > 0 || encoding->features == 0 || labels > 1 || !(encoding->divide > 0);
}

fb_status fb_encoding_parse(const void *bytes, size_t length, fb_encoding **encoding,
                            fb_error *error)
{
    cursor in = {bytes, length, false};
    *encoding = NULL;
    const size_t version = get_number(&in, UINT32_MAX);
    if (version > VERSION)
        return FB_FAIL(error, FB_INVALID,
                       "the column encoding has version %zu; use a newer forestbench", version);
    *encoding = fb_encoding_new(get_number(&in, length / LEAST_COLUMN_BYTES));
    if (!*encoding)
        return FB_OUT_OF_MEMORY(error);
    get_encoding(&in, *encoding);
    if (!in.bad && version == VERSION)
        return FB_OK;
    fb_encoding_free(*encoding);
    *encoding = NULL;
    return FB_FAIL(error, FB_INVALID, "the column encoding is damaged");
}
