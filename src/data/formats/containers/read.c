#include "data/formats/containers/read.h"

#include "core/parse/number.h"
#include "data/formats/containers/choose.h"
#include "data/locate.h"

#include <math.h>
#include <stdio.h>

static fb_status read_labels(fb_raw_table *raw, const fb_container *container,
                             const fb_array *array, fb_error *error)
{
    raw->image_height = array->height > 1 && array->width > 1 ? array->height : 0;
    return container->read(container, array, raw, raw->labels_wanted, 1, error);
}

static fb_status read_labels_file(fb_raw_table *raw, const fb_container *container, fb_error *error)
{
    const fb_array *array;
    if (fb_choose_labels(container, NULL, raw->labels_wanted, &array) != 1)
        return FB_FAIL(error, FB_INVALID, "expected one array of %zu labels, but it holds %s",
                       raw->labels_wanted,
                       container->count ? fb_list_arrays(container).text : "none");
    return read_labels(raw, container, array, error);
}

/* Scene.mat and Scene_corrected.mat go with Scene_gt.mat. */
static void find_ground_truth(fb_raw_table *raw)
{
    const char *slash = strrchr(raw->path, '/'), *name = slash ? slash : raw->path;
    const char *end = strstr(name, "_corrected.mat");
    end = end ? end : strstr(name, ".mat");
    char path[FB_DATA_PATH_SIZE];
    if (end && snprintf(path, sizeof path, "%.*s_gt.mat", (int)(end - raw->path), raw->path) <
                   FB_DATA_PATH_SIZE)
        fb_find_any_compression(path, raw->labels_beside);
}

/* Which arrays to read, and how. */
typedef struct {
    const fb_array *rows, *labels;
    fb_array stack;  /* what `rows` points to, if the file's array is read in another shape */
    bool transposed; /* each column of the matrix is a row of the data */
    bool named;      /* the labels, by the `label` setting */
} selection;

/* An array that is named as the labels but does not fit must not be passed over in silence. */
static fb_status report_misfit(fb_raw_table *raw, const fb_container *container,
                               const fb_array *rows, fb_error *error)
{
    const fb_array *array = raw->model ? NULL : fb_find_unfit_labels(container, rows);
    if (!array)
        return FB_OK;
    if (array->kind != FB_ARRAY_WORDS && array->height == fb_array_rows(rows) &&
        !raw->options->labels_optional)
        return FB_FAIL(error, FB_INVALID,
                       "%s has %zu columns, but a row can have only one label; save a vector of "
                       "classes, or set label to a column of %s or to none",
                       array->name, array->width, rows->name);
    fb_raw_table_warn(raw,
                      "%.64s (%zu x %zu) is not used, as it is not one label for each of the %zu "
                      "rows of %.64s; correct it, or set label to a column or to none",
                      array->name, array->height, array->width, fb_array_rows(rows), rows->name);
    return FB_OK;
}

/* A cube with a label for each of its first or last slices is a stack of images, not a scene. */
static void unstack_images(const fb_container *container, selection *s)
{
    const fb_array *cube = s->rows, *labels;
    if (cube->bands <= 1 || fb_choose_labels(container, cube, fb_array_rows(cube), &labels) > 0)
        return;
    s->stack = *cube;
    s->stack.bands = 0;
    s->stack.images = true;
    if (fb_choose_labels(container, cube, cube->bands, &labels) > 0 && fb_is_label_array(labels)) {
        s->stack.height = cube->bands;
        s->stack.width = fb_array_rows(cube);
        s->stack.by_columns = false;
        s->rows = &s->stack;
    } else if (fb_choose_labels(container, cube, cube->height, &labels) > 0 &&
               fb_is_label_array(labels)) {
        s->stack.width = fb_extent_product(cube->width, cube->bands);
        s->rows = &s->stack;
    }
}

static fb_status select_labels(fb_raw_table *raw, const fb_container *container, selection *s,
                               fb_error *error)
{
    const fb_array *rows = s->rows;
    const size_t count = fb_array_rows(rows);
    const bool matrix = !rows->bands && rows->width > 1;
    if (*raw->options->label) {
        s->labels = fb_find_array(container, raw->options->label);
        s->named = s->labels != NULL;
        if (!s->labels || fb_array_labels(s->labels, rows, count))
            return FB_OK;
        s->transposed = matrix && fb_array_labels(s->labels, rows, rows->width);
        return s->transposed
                   ? FB_OK
                   : FB_FAIL(error, FB_INVALID,
                             "label: %s does not have one entry for each of the %zu rows of %s",
                             s->labels->name, count, rows->name);
    }
    const size_t choices = fb_choose_labels(container, rows, count, &s->labels);
    if (choices == 0) {
        s->transposed = matrix && fb_choose_labels(container, rows, rows->width, &s->labels) == 1 &&
                        fb_is_label_array(s->labels) && s->labels->kind != FB_ARRAY_WORDS;
        s->labels = s->transposed ? s->labels : NULL;
        return s->transposed ? FB_OK : report_misfit(raw, container, rows, error);
    }
    if (choices == 1)
        return FB_OK;
    s->labels = NULL;
    if (raw->model)
        return FB_OK;
    if (!*raw->options->variable && !raw->options->labels_optional)
        return FB_FAIL(error, FB_INVALID,
                       "several arrays could be the labels of %s; set label to one of them: %s",
                       rows->name, fb_list_arrays(container).text);
    fb_raw_table_warn(raw,
                      "several arrays could be the labels of %s, and none is used; set label to "
                      "one of them: %.200s",
                      rows->name, fb_list_arrays(container).text);
    return FB_OK;
}

static bool repeats_last_column(const fb_raw_table *raw, const fb_raw_table *labels)
{
    for (size_t i = 0; labels->values && i < raw->rows; i++) {
        if (labels->values[i] != *fb_raw_table_cell(raw, i, raw->width - 1))
            return false;
    }
    return labels->values && raw->width > 1 && raw->rows >= 8;
}

static bool holds_fractions(const fb_raw_table *labels)
{
    for (size_t i = 0; i < labels->rows; i++) {
        if (!fb_is_whole(labels->values[i]))
            return true;
    }
    return false;
}

static fb_status adopt_labels(fb_raw_table *raw, fb_raw_table *labels, const selection *s,
                              bool label_last, fb_error *error)
{
    if (label_last && !s->named && !raw->model && repeats_last_column(raw, labels))
        return FB_OK;
    bool classes = s->named || !holds_fractions(labels);
    for (size_t i = 0; classes && !s->named && i < labels->rows; i++)
        classes = !(fabsf(labels->values[i]) >= 0x1p24f);
    for (size_t i = 0; classes && i < labels->rows; i++)
        FB_TRY(fb_raw_table_add_numeric_label(labels, labels->values[i], error));
    if (!s->named && !fb_is_label_array(s->labels))
        classes = classes && labels->label_words.count < raw->rows;
    if (!classes && !raw->model)
        fb_raw_table_warn(raw,
                          "%s has an entry for each row, but they look like ids or measurements "
                          "and are not used; set label = %s if they are the labels",
                          s->labels->name, s->labels->name);
    if (!classes)
        return FB_OK;
    snprintf(raw->labels_array, sizeof raw->labels_array, "%s",
             s->named ? raw->options->label : s->labels->name);
    fb_raw_table_note(raw, "labels_variable", "%s", s->labels->name);
    return fb_raw_table_take_labels(raw, labels, error);
}

static fb_status add_labels(fb_raw_table *raw, const fb_container *container, const selection *s,
                            fb_error *error)
{
    fb_raw_table labels = {.path = raw->path,
                           .options = raw->options,
                           .format = raw->format,
                           .labels_wanted = raw->rows,
                           .memory_limit = raw->memory_limit};
    fb_status status = read_labels(&labels, container, s->labels, error);
    if (status == FB_OK)
        status = adopt_labels(raw, &labels, s,
                              container->label_last && !s->rows->bands && !s->rows->images, error);
    else if (s->labels->kind == FB_ARRAY_WORDS && !s->named && !fb_is_label_array(s->labels))
        status = FB_OK; /* cells or objects of some other use */
    if (status != FB_OK)
        fb_error_prefix(error, "%s", s->labels->name);
    fb_raw_table_free(&labels);
    return status;
}

static fb_status read_rows(fb_raw_table *raw, const fb_container *container, const selection *s,
                           fb_error *error)
{
    const fb_array *array = s->rows;
    const size_t rows = fb_array_rows(array), width = array->bands ? array->bands : array->width;
    raw->stored_by_columns = array->by_columns != s->transposed;
    raw->image_height = array->bands && array->height > 1 && array->width > 1 ? array->height : 0;
    FB_TRY(container->read(container, array, raw, s->transposed ? width : rows,
                           s->transposed ? rows : width, error));
    snprintf(raw->array, sizeof raw->array, "%.200s%s", array->name,
             s->transposed ? ", transposed" : "");
    fb_raw_table_note(raw, "variable", "%s", raw->array);
    return fb_put_in_row_order(raw, error);
}

fb_status fb_read_container(fb_raw_table *raw, const fb_container *container, fb_error *error)
{
    if (raw->labels_wanted)
        return read_labels_file(raw, container, error);
    selection s = {0};
    FB_TRY(fb_choose_rows(raw, container, &s.rows, error));
    if (s.rows->bands)
        find_ground_truth(raw);
    if (!*raw->labels_beside && !*raw->options->labels)
        unstack_images(container, &s);
    if (!*raw->options->labels && (!*raw->labels_beside || *raw->options->label))
        FB_TRY(select_labels(raw, container, &s, error));
    FB_TRY(read_rows(raw, container, &s, error));
    if (s.labels)
        FB_TRY(add_labels(raw, container, &s, error));
    if (raw->labels || s.rows->bands || s.rows->images || !container->label_last)
        return fb_assign_feature_roles(raw, raw->labels != NULL, error);
    return fb_assign_matrix_roles(raw, error);
}
