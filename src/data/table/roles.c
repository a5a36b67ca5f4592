#include "data/table/roles.h"

#include "core/ini.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool fb_is_usual_label_name(fb_span name)
{
    static const char *const usual[] = {"label",  "labels",   "class",  "classe",
                                        "target", "category", "species"};
    for (size_t i = 0; i < FB_COUNT(usual); i++) {
        if (fb_span_is(name, usual[i]))
            return true;
    }
    return false;
}

/* An exact match wins over one in another letter case. */
static size_t find_name(const fb_raw_table *raw, const char *name)
{
    size_t found = FB_NO_COLUMN;
    for (size_t j = 0; j < raw->width; j++) {
        const char *own = raw->columns[j].name;
        if (own && strcmp(own, name) == 0)
            return j;
        if (own && found == FB_NO_COLUMN && strcasecmp(own, name) == 0)
            found = j;
    }
    return found;
}

static fb_status refuse_column(const fb_raw_table *raw, const char *setting, const char *word,
                               fb_error *error)
{
    fb_speller speller = {.typed = word};
    for (size_t j = 0; j < raw->width; j++) {
        if (raw->columns[j].name)
            fb_speller_offer(&speller, raw->columns[j].name);
    }
    if (speller.nearest && !strchr("0123456789", *word))
        return FB_FAIL(error, FB_INVALID, "%s: there is no column '%s'; did you mean '%s'?",
                       setting, word, speller.nearest);
    return FB_FAIL(error, FB_INVALID, "%s: there is no column '%s'; give a position from 1 to %zu",
                   setting, word, raw->width);
}

/* Positions count from 1, or from the end if they are negative. */
static size_t find_position(const fb_raw_table *raw, const char *word)
{
    uint64_t position;
    if (strcasecmp(word, "first") == 0)
        return 0;
    if (strcasecmp(word, "last") == 0)
        return raw->width - 1;
    if (!fb_parse_unsigned(word + (*word == '-'), &position) || position < 1 ||
        position > raw->width)
        return FB_NO_COLUMN;
    return *word == '-' ? raw->width - position : position - 1;
}

static fb_status find_column(const fb_raw_table *raw, const char *setting, const char *word,
                             size_t *column, fb_error *error)
{
    const size_t named = find_name(raw, word), placed = find_position(raw, word);
    if (named != FB_NO_COLUMN && placed != FB_NO_COLUMN && named != placed &&
        strchr("0123456789", *word))
        return FB_FAIL(
            error, FB_INVALID,
            "%s: '%s' is ambiguous, as it is also the name of column %zu; count from the "
            "end, where -1 is the last column",
            setting, word, named + 1);
    *column = named != FB_NO_COLUMN ? named : placed;
    return *column != FB_NO_COLUMN ? FB_OK : refuse_column(raw, setting, word, error);
}

/* A column, "all", or a range of positions: 2-5 or 2..5. */
static fb_status find_range(const fb_raw_table *raw, const char *setting, char *item, size_t *first,
                            size_t *last, fb_error *error)
{
    const size_t digits = strspn(item, "0123456789");
    const size_t gap = item[digits] == '-' ? 1 : strncmp(item + digits, "..", 2) == 0 ? 2 : 0;
    const bool named = find_name(raw, item) != FB_NO_COLUMN;
    if (!named && strcasecmp(item, "all") == 0) {
        *first = 0;
        *last = raw->width - 1;
        return FB_OK;
    }
    if (named || digits == 0 || gap == 0) {
        FB_TRY(find_column(raw, setting, item, first, error));
        *last = *first;
        return FB_OK;
    }
    item[digits] = '\0';
    *first = find_position(raw, item);
    *last = find_position(raw, item + digits + gap);
    if (*last == FB_NO_COLUMN || *first > *last)
        return FB_FAIL(error, FB_INVALID, "%s: a range must ascend within positions 1 to %zu",
                       setting, raw->width);
    return FB_OK;
}

static void settle(fb_raw_table_column *column, fb_column_role role)
{
    column->role = role;
    column->settled = true;
}

static bool is_feature(fb_column_role role)
{
    return role == FB_COLUMN_NUMBER || role == FB_COLUMN_CATEGORY;
}

static fb_status settle_listed(fb_raw_table *raw, const char *setting, const char *list,
                               fb_column_role role, fb_error *error)
{
    fb_arena arena = {0};
    size_t count;
    char **items = fb_ini_split_list(list, &arena, &count);
    fb_status status = items ? FB_OK : FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; status == FB_OK && i < count; i++) {
        size_t first = 1, last = 0;
        status = find_range(raw, setting, items[i], &first, &last, error);
        for (size_t j = first; status == FB_OK && j <= last; j++) {
            if (is_feature(raw->columns[j].role))
                settle(&raw->columns[j], role);
        }
    }
    fb_arena_free(&arena);
    return status;
}

/* The `label` setting. `decided` tells whether it, or anything but a default, settles the label. */
static fb_status settle_chosen_label(fb_raw_table *raw, fb_label_hint hint, bool *decided,
                                     fb_error *error)
{
    const char *word = raw->options->label;
    *decided = *word || hint.apart || *raw->options->labels || *raw->labels_beside;
    if (!*word || strcasecmp(word, "none") == 0)
        return FB_OK;
    if (hint.apart || *raw->options->labels)
        return FB_FAIL(error, FB_INVALID,
                       "label: this %s file's labels are no column; remove the setting",
                       raw->format);
    size_t column;
    FB_TRY(find_column(raw, "label", word, &column, error));
    settle(&raw->columns[column], FB_COLUMN_LABEL);
    return FB_OK;
}

static fb_status settle_default_label(fb_raw_table *raw, fb_label_hint hint, fb_error *error)
{
    const size_t column = hint.column;
    if (column == FB_NO_COLUMN || (raw->width == 1 && raw->options->labels_optional))
        return FB_OK;
    if (raw->columns[column].role == FB_COLUMN_DROPPED)
        return FB_FAIL(error, FB_INVALID,
                       "%s is dropped, but would be the label; set label to another column or none",
                       fb_raw_table_title(raw, column).text);
    if (!hint.fractional)
        settle(&raw->columns[column], FB_COLUMN_LABEL);
    else if (raw->options->labels_optional)
        fb_raw_table_note(raw, "note",
                          "the last column holds fractions, so it is read as a feature");
    else
        return FB_FAIL(error, FB_INVALID,
                       "%s holds fractions, which are seldom class labels; set label to the right "
                       "column, to last if it is this one, or to none (--label)",
                       fb_raw_table_title(raw, column).text);
    return FB_OK;
}

static void adopt(fb_raw_table *raw, size_t model_column, size_t column)
{
    raw->sources[model_column] = column;
    settle(&raw->columns[column], raw->model->columns[model_column].role);
}

static size_t count_role(const fb_encoding *model, fb_column_role role)
{
    size_t count = 0;
    for (size_t k = 0; k < model->column_count; k++)
        count += model->columns[k].role == role;
    return count;
}

/* The column with the name of the model's column `k`; the same place is tried first. */
static size_t find_namesake(const fb_raw_table *raw, size_t k)
{
    const char *name = raw->model->columns[k].name;
    if (!name)
        return FB_NO_COLUMN;
    if (k < raw->width && raw->columns[k].name && strcmp(raw->columns[k].name, name) == 0)
        return k;
    return find_name(raw, name);
}

static bool shares_names(const fb_raw_table *raw)
{
    bool shared = false;
    for (size_t k = 0; k < raw->model->column_count; k++) {
        const fb_encoded_column *wanted = &raw->model->columns[k];
        if (is_feature(wanted->role) && !wanted->name)
            return false;
        shared = shared || (is_feature(wanted->role) && find_namesake(raw, k) != FB_NO_COLUMN);
    }
    return shared;
}

static fb_status adopt_namesakes(fb_raw_table *raw, bool label_decided, bool *used, fb_error *error)
{
    for (size_t k = 0; k < raw->model->column_count; k++) {
        const fb_encoded_column *wanted = &raw->model->columns[k];
        const size_t j = find_namesake(raw, k);
        const bool free_to_use = j != FB_NO_COLUMN && !used[j] && is_feature(raw->columns[j].role);
        if (!free_to_use && is_feature(wanted->role))
            return FB_FAIL(error, FB_INVALID, "the training column '%s' is absent here",
                           wanted->name);
        if (!free_to_use)
            continue;
        adopt(raw, k, j);
        used[j] = true;
        if (wanted->role == FB_COLUMN_LABEL && label_decided)
            settle(&raw->columns[j], FB_COLUMN_DROPPED);
    }
    for (size_t j = 0; j < raw->width; j++) {
        if (!used[j] && is_feature(raw->columns[j].role))
            return FB_FAIL(error, FB_INVALID,
                           "%s was not in the training file; set drop to leave it out, or label if "
                           "it is the label",
                           fb_raw_table_title(raw, j).text);
    }
    return FB_OK;
}

static fb_status match_by_name(fb_raw_table *raw, bool label_decided, fb_error *error)
{
    bool *used = fb_alloc_zero(raw->width, sizeof *used);
    if (!used)
        return FB_OUT_OF_MEMORY(error);
    const fb_status status = adopt_namesakes(raw, label_decided, used, error);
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
        while (!is_feature(raw->columns[j].role))
            j++;
        adopt(raw, k, j++);
    }
    for (; j < raw->width; j++) {
        if (is_feature(raw->columns[j].role)) /* the training file's labels were no column */
            settle(&raw->columns[j], FB_COLUMN_LABEL);
    }
}

static fb_status match_by_position(fb_raw_table *raw, bool label_possible, fb_error *error)
{
    const fb_encoding *model = raw->model;
    const size_t dropped = count_role(model, FB_COLUMN_DROPPED);
    const size_t kept = model->column_count - dropped - count_role(model, FB_COLUMN_LABEL);
    size_t present = 0;
    for (size_t j = 0; j < raw->width; j++)
        present += is_feature(raw->columns[j].role);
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

static fb_status match_model(fb_raw_table *raw, fb_label_hint hint, bool label_decided,
                             fb_error *error)
{
    raw->sources = fb_alloc(raw->model->column_count, sizeof *raw->sources);
    if (!raw->sources)
        return FB_OUT_OF_MEMORY(error);
    for (size_t k = 0; k < raw->model->column_count; k++)
        raw->sources[k] = FB_NO_COLUMN;
    if (shares_names(raw))
        return match_by_name(raw, label_decided, error);
    return match_by_position(raw, !label_decided && hint.column != FB_NO_COLUMN, error);
}

fb_status fb_raw_table_assign_roles(fb_raw_table *raw, fb_label_hint hint, fb_error *error)
{
    const fb_data_options *options = raw->options;
    bool label_decided;
    raw->line = 0;
    if (raw->labels_wanted)
        return FB_OK;
    FB_TRY(settle_chosen_label(raw, hint, &label_decided, error));
    FB_TRY(settle_listed(raw, "drop", options->drop, FB_COLUMN_DROPPED, error));
    if (raw->model)
        return match_model(raw, hint, label_decided, error);
    if (!label_decided)
        FB_TRY(settle_default_label(raw, hint, error));
    return settle_listed(raw, "categorical", options->categorical, FB_COLUMN_CATEGORY, error);
}
