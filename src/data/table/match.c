#include "data/table/match.h"

#include "core/memory.h"

#include <stdlib.h>
#include <strings.h>

static void adopt(fb_raw_table *raw, size_t model_column, size_t column)
{
    raw->sources[model_column] = column;
    fb_settle_column(&raw->columns[column], raw->model->columns[model_column].role);
}

static size_t count_role(const fb_encoding *model, fb_column_role role)
{
    size_t count = 0;
    for (size_t k = 0; k < model->column_count; k++)
        count += model->columns[k].role == role;
    return count;
}

/* The named columns, sorted by name whatever its letter case, and then by place. */
typedef struct {
    const fb_raw_table_column **columns;
    size_t count;
} name_order;

static int compare_names(const void *first, const void *second)
{
    const fb_raw_table_column *a = *(const fb_raw_table_column *const *)first;
    const fb_raw_table_column *b = *(const fb_raw_table_column *const *)second;
    const int order = strcasecmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

/* The column with the name of the model's column `k`. The same place is tried first, and the same
 * letter case next. */
static size_t find_namesake(const fb_raw_table *raw, name_order names, size_t k)
{
    const char *name = raw->model->columns[k].name;
    if (!name)
        return FB_NO_COLUMN;
    if (k < raw->width && raw->columns[k].name && strcmp(raw->columns[k].name, name) == 0)
        return k;
    size_t first = 0;
    for (size_t end = names.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (strcasecmp(names.columns[middle]->name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t i = first;
    for (; i < names.count && strcasecmp(names.columns[i]->name, name) == 0; i++) {
        if (strcmp(names.columns[i]->name, name) == 0)
            return (size_t)(names.columns[i] - raw->columns);
    }
    return i > first ? (size_t)(names.columns[first] - raw->columns) : FB_NO_COLUMN;
}

static bool shares_names(const fb_raw_table *raw, name_order names)
{
    bool shared = false;
    for (size_t k = 0; k < raw->model->column_count; k++) {
        const fb_encoded_column *wanted = &raw->model->columns[k];
        if (fb_is_feature(wanted->role) && !wanted->name)
            return false;
        shared =
            shared || (fb_is_feature(wanted->role) && find_namesake(raw, names, k) != FB_NO_COLUMN);
    }
    return shared;
}

/* A model whose labels were no column, such as one from Python, has no name to find them by.
 * As by position, one further column may be the label. */
static void adopt_unnamed_label(fb_raw_table *raw, const bool *used)
{
    if (raw->model->classes.count == 0 || count_role(raw->model, FB_COLUMN_LABEL) > 0)
        return;
    for (size_t j = raw->width; j-- > 0 && !raw->label_inferred;) {
        raw->label_inferred =
            !used[j] && fb_is_feature(raw->columns[j].role) && !raw->columns[j].empty;
        if (raw->label_inferred)
            fb_settle_column(&raw->columns[j], FB_COLUMN_LABEL);
    }
}

static fb_status adopt_namesakes(fb_raw_table *raw, name_order names, bool label_decided,
                                 bool *used, fb_error *error)
{
    for (size_t k = 0; k < raw->model->column_count; k++) {
        const fb_encoded_column *wanted = &raw->model->columns[k];
        const size_t j = find_namesake(raw, names, k);
        const bool free_to_use =
            j != FB_NO_COLUMN && !used[j] && fb_is_feature(raw->columns[j].role);
        if (!free_to_use && fb_is_feature(wanted->role))
            return FB_FAIL(error, FB_INVALID, "the training column '%s' is absent here",
                           wanted->name);
        if (!free_to_use)
            continue;
        adopt(raw, k, j);
        used[j] = true;
        if (wanted->role == FB_COLUMN_LABEL && label_decided)
            fb_settle_column(&raw->columns[j], FB_COLUMN_DROPPED);
    }
    if (!label_decided)
        adopt_unnamed_label(raw, used);
    for (size_t j = 0; j < raw->width; j++) {
        if (!used[j] && raw->columns[j].empty && fb_is_feature(raw->columns[j].role))
            fb_settle_column(&raw->columns[j], FB_COLUMN_DROPPED);
        else if (!used[j] && fb_is_feature(raw->columns[j].role))
            return FB_FAIL(error, FB_INVALID,
                           "%s was not in the training file; set drop to leave it out, or label if "
                           "it is the label",
                           fb_raw_table_title(raw, j).text);
    }
    return FB_OK;
}

static fb_status match_by_name(fb_raw_table *raw, name_order names, bool label_decided,
                               fb_error *error)
{
    bool *used = fb_alloc_zero(raw->width, sizeof *used);
    if (!used)
        return FB_OUT_OF_MEMORY(error);
    const fb_status status = adopt_namesakes(raw, names, label_decided, used, error);
    free(used);
    return status;
}

/* Pairs the columns off in order, passing over those of the model's that the file lacks. */
static void adopt_in_order(fb_raw_table *raw, bool has_label, bool has_dropped)
{
    size_t j = 0;
    for (size_t k = 0; k < raw->model->column_count; k++) {
        const fb_column_role role = raw->model->columns[k].role;
        if ((role == FB_COLUMN_LABEL && !has_label) || (role == FB_COLUMN_DROPPED && !has_dropped))
            continue;
        while (!fb_is_feature(raw->columns[j].role))
            j++;
        adopt(raw, k, j++);
    }
    for (; j < raw->width; j++) {
        if (fb_is_feature(raw->columns[j].role)) /* the training file's labels were no column */
            fb_settle_column(&raw->columns[j], FB_COLUMN_LABEL);
    }
}

static fb_status match_by_position(fb_raw_table *raw, bool label_possible, fb_error *error)
{
    const fb_encoding *model = raw->model;
    const size_t dropped = count_role(model, FB_COLUMN_DROPPED);
    const size_t kept = model->column_count - dropped - count_role(model, FB_COLUMN_LABEL);
    size_t present = 0;
    for (size_t j = 0; j < raw->width; j++)
        present += fb_is_feature(raw->columns[j].role);
    label_possible = label_possible && model->classes.count > 0;
    raw->label_inferred = label_possible;

    for (int has_dropped = present == raw->width || !*raw->options->drop; has_dropped >= 0;
         has_dropped--) {
        const size_t unlabelled = kept + (has_dropped ? dropped : 0);
        if (present == unlabelled || (label_possible && present == unlabelled + 1)) {
            adopt_in_order(raw, present > unlabelled, has_dropped);
            return FB_OK;
        }
    }
    return FB_FAIL(error, FB_INVALID,
                   "the rows have %zu columns, but the training rows had %zu features%s; give "
                   "queries of the same width, or set drop or label",
                   present, kept, label_possible ? " (a label may be added to those)" : "");
}

fb_status fb_match_columns(fb_raw_table *raw, bool label_decided, bool label_possible,
                           fb_error *error)
{
    raw->sources = fb_alloc(raw->model->column_count, sizeof *raw->sources);
    if (!raw->sources)
        return FB_OUT_OF_MEMORY(error);
    for (size_t k = 0; k < raw->model->column_count; k++)
        raw->sources[k] = FB_NO_COLUMN;
    name_order names = {fb_alloc(raw->width, sizeof(void *)), 0};
    if (!names.columns)
        return FB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < raw->width; j++) {
        if (raw->columns[j].name)
            names.columns[names.count++] = &raw->columns[j];
    }
    qsort(names.columns, names.count, sizeof(void *), compare_names);
    const fb_status status = shares_names(raw, names)
                                 ? match_by_name(raw, names, label_decided, error)
                                 : match_by_position(raw, !label_decided && label_possible, error);
    free(names.columns);
    return status;
}
