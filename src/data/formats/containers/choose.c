#include "data/formats/containers/choose.h"

#include "core/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

/* Whether the name is one of `stems`, apart from letter case, signs, digits, "train" and "test". */
static bool has_stem(const char *name, const char *const *stems, size_t count)
{
    static const char *const parts[] = {"training", "testing", "train", "test"};
    char stem[FB_DATA_WORD_SIZE];
    size_t length = 0;
    for (const char *slash = strrchr(name, '/'), *at = slash ? slash : name; *at;) {
        size_t skipped = !isalpha((unsigned char)*at);
        for (size_t i = 0; i < FB_COUNT(parts) && !skipped; i++)
            skipped = strncasecmp(at, parts[i], strlen(parts[i])) == 0 ? strlen(parts[i]) : 0;
        if (!skipped)
            stem[length++] = *at++;
        at += skipped;
    }
    for (size_t i = 0; i < count; i++) {
        if (fb_span_is((fb_span){stem, stem + length}, stems[i]))
            return true;
    }
    return false;
}

bool fb_is_label_array(const fb_array *array)
{
    static const char *const stems[] = {"y",       "ytr",    "yte",        "gnd",
                                        "gt",      "target", "targets",    "class",
                                        "classes", "truth",  "groundtruth"};
    return strcasestr(array->name, "label") || has_stem(array->name, stems, FB_COUNT(stems));
}

static bool is_feature_array(const fb_array *array)
{
    static const char *const stems[] = {"", "x", "fea", "data", "feature", "features", "images"};
    return has_stem(array->name, stems, FB_COUNT(stems));
}

const fb_array *fb_find_array(const fb_container *container, const char *name)
{
    for (size_t i = 0; i < container->count; i++) {
        if (strcmp(container->arrays[i].name, name + (*name == '/')) == 0)
            return &container->arrays[i];
    }
    return NULL;
}

fb_array_list fb_list_arrays(const fb_container *container)
{
    enum { ROOM_FOR_ONE = 130 };
    fb_array_list list = {""};
    size_t used = 0, i = 0;
    for (; i < container->count && used + ROOM_FOR_ONE < sizeof list.text; i++) {
        const fb_array *array = &container->arrays[i];
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%.64s (%zu x %zu)",
                                 i ? ", " : "", array->name, fb_array_rows(array),
                                 array->bands ? array->bands : array->width);
    }
    if (i < container->count)
        snprintf(list.text + used, sizeof list.text - used, ", ...");
    return list;
}

/* Higher for a likelier array. Each sign outweighs all those after it. */
static unsigned rate_rows(const fb_array *array, bool queries)
{
    const char *own = queries ? "test" : "train", *other = queries ? "train" : "test";
    const bool signs[] = {
        strcmp(array->name, own) == 0,
        array->bands > 0 || !fb_is_label_array(array),
        array->bands > 0 || (array->height > 1 && array->width > 1),
        strcasestr(array->name, own) != NULL,
        strcasestr(array->name, other) == NULL,
        is_feature_array(array),
        array->bands > 0,
        array->kind == FB_ARRAY_DENSE,
    };
    unsigned rating = 1;
    for (size_t i = 0; i < FB_COUNT(signs); i++)
        rating = rating << 1 | signs[i];
    const bool scalar = array->height == 1 && array->width == 1 && !array->bands;
    const bool labels = !signs[1] && !signs[2];
    return array->kind == FB_ARRAY_WORDS || labels || (scalar && !signs[0]) ? 0 : rating;
}

typedef struct {
    const fb_array *best;
    unsigned rating;
    size_t equals;
} contest;

static void offer(contest *c, const fb_array *array, unsigned rating)
{
    if (rating > c->rating)
        *c = (contest){array, rating, 1};
    else if (rating > 0 && rating == c->rating)
        c->equals++;
}

fb_status fb_choose_rows(const fb_raw_table *raw, const fb_container *container,
                         const fb_array **rows, fb_error *error)
{
    const char *wanted = raw->options->variable;
    contest c = {0};
    for (size_t i = 0; i < container->count; i++)
        offer(&c, &container->arrays[i], rate_rows(&container->arrays[i], raw->model != NULL));
    *rows = *wanted ? fb_find_array(container, wanted) : c.best;
    if (*wanted ? *rows && (*rows)->kind != FB_ARRAY_WORDS : c.equals == 1)
        return FB_OK;
    if (c.equals == 0)
        return FB_FAIL(error, FB_INVALID,
                       "the file has no matrix of real numbers; save the rows as one of two "
                       "dimensions, outside any struct, cell, table or object");
    if (*wanted)
        return FB_FAIL(
            error, FB_INVALID,
            "the file has no matrix '%s'; set variable to one of the arrays that it holds: %s",
            wanted, fb_list_arrays(container).text);
    return FB_FAIL(error, FB_INVALID, "set variable to one of the arrays that it holds: %s",
                   fb_list_arrays(container).text);
}

bool fb_array_labels(const fb_array *array, const fb_array *rows, size_t count)
{
    const bool vector = array->height == 1 || array->width == 1;
    const bool map = array->by_columns && (!rows || (rows->bands && rows->height == array->height));
    return array != rows && array->bands <= 1 && (vector || map) &&
           fb_extent_product(array->height, array->width) == count;
}

static bool share_word(const fb_array *a, const fb_array *b, const char *word)
{
    return (strcasestr(a->name, word) != NULL) == (strcasestr(b->name, word) != NULL);
}

/* Whether the names end alike, as X2 and y2 or X_val and y_val do, or lie in one group. */
static bool go_together(const char *a, const char *b)
{
    const char *slash = strrchr(a, '/');
    return slash ? strncmp(a, b, (size_t)(slash - a) + 1) == 0
                 : *a && *b && strcasecmp(a + 1, b + 1) == 0;
}

const fb_array *fb_find_unfit_labels(const fb_container *container, const fb_array *rows)
{
    for (size_t i = 0; i < container->count; i++) {
        const fb_array *array = &container->arrays[i];
        const size_t entries = fb_extent_product(array->height, array->width);
        const bool listing = entries < fb_array_rows(rows) / 2; /* such as the classes' names */
        if (array != rows && fb_is_label_array(array) && share_word(array, rows, "test") &&
            !listing)
            return array;
    }
    return NULL;
}

size_t fb_choose_labels(const fb_container *container, const fb_array *rows, size_t count,
                        const fb_array **labels)
{
    contest c = {0};
    for (size_t i = 0; i < container->count; i++) {
        const fb_array *array = &container->arrays[i];
        if (!fb_array_labels(array, rows, count) || (rows && !share_word(array, rows, "test")))
            continue;
        const bool named = fb_is_label_array(array);
        const bool paired =
            rows ? go_together(rows->name, array->name) : strcmp(array->name, "labels") == 0;
        offer(&c, array,
              8 | named << 2 | (named && rows && share_word(array, rows, "train")) << 1 |
                  (named && paired));
    }
    *labels = c.best;
    return c.equals;
}
