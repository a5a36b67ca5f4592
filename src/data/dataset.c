#include "data/dataset.h"

#include "core/memory.h"
#include "core/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fb_dataset_free(fb_dataset *dataset)
{
    for (size_t i = 0; dataset->class_names && i < dataset->classes; i++)
        free(dataset->class_names[i]);
    free(dataset->class_names);
    free(dataset->values);
    free(dataset->labels);
    free(dataset->marks);
    free(dataset->notes);
    free(dataset->reading);
    free(dataset->queries);
    fb_dictionary_free(&dataset->query_names);
    fb_encoding_free(dataset->encoding);
    *dataset = (fb_dataset){0};
}

bool fb_notes_warning(const char *notes, size_t index, char text[FB_WARNING_SIZE])
{
    static const char key[] = "warning: ";
    for (const char *at = notes; at && (at = strstr(at, key)); at++) {
        if ((at == notes || at[-1] == '\n') && index-- == 0) {
            at += strlen(key);
            snprintf(text, FB_WARNING_SIZE, "%.*s", (int)strcspn(at, "\n"), at);
            return true;
        }
    }
    return false;
}

/* Queries know the model's classes too, and a sample may have lost some. */
static size_t count_classes_in_use(const fb_dataset *dataset)
{
    bool *seen = fb_alloc_zero(dataset->classes, sizeof *seen);
    size_t count = seen ? 0 : dataset->classes;
    for (size_t i = 0; seen && i < dataset->rows; i++) {
        count += !seen[dataset->labels[i]];
        seen[dataset->labels[i]] = true;
    }
    free(seen);
    return count;
}

void fb_dataset_summary(const fb_dataset *dataset, char text[FB_WARNING_SIZE])
{
    char classes[32] = "no labels";
    if (dataset->labels) {
        const size_t count = count_classes_in_use(dataset);
        snprintf(classes, sizeof classes, "%zu class%s", count, count == 1 ? "" : "es");
    }
    snprintf(text, FB_WARNING_SIZE, "%zu row%s, %zu feature%s, %s%s", dataset->rows,
             fb_plural(dataset->rows), dataset->features, fb_plural(dataset->features), classes,
             dataset->reading ? dataset->reading : "");
}

fb_status fb_dataset_name_classes(fb_dataset *dataset, char *const *names, size_t count,
                                  fb_error *error)
{
    dataset->classes = count;
    if (!names)
        return FB_OK;
    dataset->class_names = fb_alloc_zero(count, sizeof *names);
    if (!dataset->class_names)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        dataset->class_names[i] = strdup(names[i]);
        if (!dataset->class_names[i])
            return FB_OUT_OF_MEMORY(error);
    }
    return FB_OK;
}

static void copy_rows(const fb_dataset *from, const uint32_t *rows, size_t count, fb_dataset *to)
{
    const size_t features = from->features;
    for (size_t i = 0; i < count; i++) {
        memmove(to->values + i * features, from->values + rows[i] * features,
                features * sizeof(float));
        if (to->labels)
            to->labels[i] = from->labels[rows[i]];
        if (to->marks)
            memmove(to->marks + i * features, from->marks + rows[i] * features, features);
        if (to->queries)
            to->queries[i] = from->queries[rows[i]];
    }
    to->rows = count;
}

fb_status fb_dataset_take(const fb_dataset *dataset, const uint32_t *rows, size_t count,
                          fb_dataset *subset, fb_error *error)
{
    *subset = (fb_dataset){
        .features = dataset->features,
        .values = fb_alloc(count, dataset->features * sizeof(float)),
        .labels = dataset->labels ? fb_alloc(count, sizeof(int32_t)) : NULL,
    };
    if (!subset->values || (dataset->labels && !subset->labels) ||
        fb_dataset_name_classes(subset, dataset->class_names, dataset->classes, error) != FB_OK) {
        fb_dataset_free(subset);
        return FB_OUT_OF_MEMORY(error);
    }
    copy_rows(dataset, rows, count, subset);
    return FB_OK;
}

void fb_dataset_keep(fb_dataset *dataset, const uint32_t *rows, size_t count)
{
    copy_rows(dataset, rows, count, dataset);
    const size_t bytes = count * dataset->features * sizeof(float);
    float *smaller = realloc(dataset->values, fb_max_size(bytes, 1));
    if (smaller)
        dataset->values = smaller;
}

fb_status fb_dataset_scale(fb_scale kind, fb_dataset *training, fb_dataset *test, fb_error *error)
{
    if (kind == FB_SCALE_NONE)
        return FB_OK;
    if (training->encoding && training->encoding->scaler.features)
        return FB_FAIL(error, FB_INVALID, "these rows are already scaled");
    fb_scaler scaler;
    FB_TRY(fb_scaler_fit(&scaler, kind, fb_dataset_matrix(training), error));
    fb_scaler_apply(&scaler, training->values, training->rows);
    if (test)
        fb_scaler_apply(&scaler, test->values, test->rows);
    if (training->encoding)
        training->encoding->scaler = scaler;
    else
        fb_scaler_free(&scaler);
    return FB_OK;
}

static uint64_t hash_row(const float *row, size_t features)
{
    uint64_t hash = 0;
    for (size_t j = 0; j < features; j++) {
        const float value = row[j] + 0.0f; /* makes -0 into 0 */
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash += fb_mix((uint64_t)j << 32 | bits);
    }
    return hash;
}

static bool same_row(const float *a, const float *b, size_t features)
{
    for (size_t j = 0; j < features; j++) {
        if (a[j] != b[j])
            return false;
    }
    return true;
}

fb_status fb_dataset_count_duplicates(const fb_dataset *dataset, size_t *duplicates,
                                      size_t *conflicts, fb_error *error)
{
    const size_t features = dataset->features, slot_count = 2 * dataset->rows + 1;
    uint32_t *slots = fb_alloc_zero(slot_count, sizeof *slots); /* a row number + 1 */
    if (!slots)
        return FB_OUT_OF_MEMORY(error);
    *duplicates = *conflicts = 0;
    for (size_t i = 0; i < dataset->rows; i++) {
        const float *row = dataset->values + i * features;
        size_t slot = hash_row(row, features) % slot_count;
        while (slots[slot] &&
               !same_row(row, dataset->values + (slots[slot] - 1) * features, features))
            slot = (slot + 1) % slot_count;
        if (!slots[slot]) {
            slots[slot] = (uint32_t)i + 1;
            continue;
        }
        ++*duplicates;
        *conflicts += dataset->labels && dataset->labels[i] != dataset->labels[slots[slot] - 1];
    }
    free(slots);
    return FB_OK;
}
