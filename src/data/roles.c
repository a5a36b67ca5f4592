/* Decides which columns are the label, dropped, categories or numbers. */
#include "data/table.h"

#include "core/ini.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* An exact match wins over one in another letter case. */
static size_t find_name(const fb_table *table, const char *name)
{
    size_t found = FB_NO_COLUMN;
    for (size_t j = 0; j < table->width; j++) {
        const char *own = table->columns[j].name;
        if (own && strcmp(own, name) == 0)
            return j;
        if (own && found == FB_NO_COLUMN && strcasecmp(own, name) == 0)
            found = j;
    }
    return found;
}

static fb_status refuse_column(const fb_table *table, const char *setting, const char *word,
                               fb_error *error)
{
    fb_speller speller = {.typed = word};
    for (size_t j = 0; j < table->width; j++) {
        if (table->columns[j].name)
            fb_speller_offer(&speller, table->columns[j].name);
    }
    if (speller.nearest && !strchr("0123456789", *word))
        return FB_FAIL(error, FB_INVALID, "%s: there is no column '%s'; did you mean '%s'?",
                       setting, word, speller.nearest);
    return FB_FAIL(error, FB_INVALID, "%s: there is no column '%s'; give a position from 1 to %zu",
                   setting, word, table->width);
}

/* Positions count from 1, or from the end if they are negative. */
static size_t find_position(const fb_table *table, const char *word)
{
    uint64_t position;
    if (strcasecmp(word, "first") == 0)
        return 0;
    if (strcasecmp(word, "last") == 0)
        return table->width - 1;
    if (!fb_parse_unsigned(word + (*word == '-'), &position) || position < 1 ||
        position > table->width)
        return FB_NO_COLUMN;
    return *word == '-' ? table->width - position : position - 1;
}

static fb_status find_column(const fb_table *table, const char *setting, const char *word,
                             size_t *column, fb_error *error)
{
    const size_t named = find_name(table, word), placed = find_position(table, word);
    if (named != FB_NO_COLUMN && placed != FB_NO_COLUMN && named != placed &&
        strchr("0123456789", *word))
        return FB_FAIL(
            error, FB_INVALID,
            "%s: '%s' is ambiguous, as it is also the name of column %zu; count from the "
            "end, where -1 is the last column",
            setting, word, named + 1);
    *column = named != FB_NO_COLUMN ? named : placed;
    return *column != FB_NO_COLUMN ? FB_OK : refuse_column(table, setting, word, error);
}

/* A column, "all", or a range of positions: 2-5 or 2..5. */
static fb_status find_range(const fb_table *table, const char *setting, char *item, size_t *first,
                            size_t *last, fb_error *error)
{
    const size_t digits = strspn(item, "0123456789");
    const size_t gap = item[digits] == '-' ? 1 : strncmp(item + digits, "..", 2) == 0 ? 2 : 0;
    const bool named = find_name(table, item) != FB_NO_COLUMN;
    if (!named && strcasecmp(item, "all") == 0) {
        *first = 0;
        *last = table->width - 1;
        return FB_OK;
    }
    if (named || digits == 0 || gap == 0) {
        FB_TRY(find_column(table, setting, item, first, error));
        *last = *first;
        return FB_OK;
    }
    item[digits] = '\0';
    *first = find_position(table, item);
    *last = find_position(table, item + digits + gap);
    if (*last == FB_NO_COLUMN || *first > *last)
        return FB_FAIL(error, FB_INVALID, "%s: a range must ascend within positions 1 to %zu",
                       setting, table->width);
    return FB_OK;
}

static void settle(fb_table_column *column, fb_column_role role)
{
    column->role = role;
    column->settled = true;
}

static bool is_feature(fb_column_role role)
{
    return role == FB_COLUMN_NUMBER || role == FB_COLUMN_CATEGORY;
}

static fb_status settle_listed(fb_table *table, const char *setting, const char *list,
                               fb_column_role role, fb_error *error)
{
    fb_arena arena = {0};
    size_t count;
    char **items = fb_ini_split_list(list, &arena, &count);
    fb_status status = items ? FB_OK : FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; status == FB_OK && i < count; i++) {
        size_t first = 1, last = 0;
        status = find_range(table, setting, items[i], &first, &last, error);
        for (size_t j = first; status == FB_OK && j <= last; j++) {
            if (is_feature(table->columns[j].role))
                settle(&table->columns[j], role);
        }
    }
    fb_arena_free(&arena);
    return status;
}

/* The `label` setting. `decided` tells whether it, or anything but a default, settles the label. */
static fb_status settle_chosen_label(fb_table *table, fb_label_hint hint, bool *decided,
                                     fb_error *error)
{
    const char *word = table->options->label;
    *decided = *word || hint.apart || *table->options->labels || *table->labels_beside;
    if (!*word || strcasecmp(word, "none") == 0)
        return FB_OK;
    if (hint.apart || *table->options->labels)
        return FB_FAIL(error, FB_INVALID,
                       "label: this %s file's labels are no column; remove the setting",
                       table->format);
    size_t column;
    FB_TRY(find_column(table, "label", word, &column, error));
    settle(&table->columns[column], FB_COLUMN_LABEL);
    return FB_OK;
}

static fb_status settle_default_label(fb_table *table, fb_label_hint hint, fb_error *error)
{
    const size_t column = hint.column;
    if (column == FB_NO_COLUMN || (table->width == 1 && table->options->labels_optional))
        return FB_OK;
    if (table->columns[column].role == FB_COLUMN_DROPPED)
        return FB_FAIL(error, FB_INVALID,
                       "%s is dropped, but would be the label; set label to another column or none",
                       fb_table_title(table, column).text);
    if (!hint.fractional)
        settle(&table->columns[column], FB_COLUMN_LABEL);
    else if (table->options->labels_optional)
        fb_table_note(table, "note", "the last column holds fractions, so it is read as a feature");
    else
        return FB_FAIL(error, FB_INVALID,
                       "%s holds fractions, which are seldom class labels; set label to the right "
                       "column, to last if it is this one, or to none (--label)",
                       fb_table_title(table, column).text);
    return FB_OK;
}

static void adopt(fb_table *table, size_t model_column, size_t column)
{
    table->sources[model_column] = column;
    settle(&table->columns[column], table->model->columns[model_column].role);
}

static size_t count_role(const fb_encoding *model, fb_column_role role)
{
    size_t count = 0;
    for (size_t k = 0; k < model->column_count; k++)
        count += model->columns[k].role == role;
    return count;
}

/* The column with the name of the model's column `k`; the same place is tried first. */
static size_t find_namesake(const fb_table *table, size_t k)
{
    const char *name = table->model->columns[k].name;
    if (!name)
        return FB_NO_COLUMN;
    if (k < table->width && table->columns[k].name && strcmp(table->columns[k].name, name) == 0)
        return k;
    return find_name(table, name);
}

static bool shares_names(const fb_table *table)
{
    bool shared = false;
    for (size_t k = 0; k < table->model->column_count; k++) {
        const fb_encoded_column *wanted = &table->model->columns[k];
        if (is_feature(wanted->role) && !wanted->name)
            return false;
        shared = shared || (is_feature(wanted->role) && find_namesake(table, k) != FB_NO_COLUMN);
    }
    return shared;
}

static fb_status adopt_namesakes(fb_table *table, bool label_decided, bool *used, fb_error *error)
{
    for (size_t k = 0; k < table->model->column_count; k++) {
        const fb_encoded_column *wanted = &table->model->columns[k];
        const size_t j = find_namesake(table, k);
        const bool free_to_use =
            j != FB_NO_COLUMN && !used[j] && is_feature(table->columns[j].role);
        if (!free_to_use && is_feature(wanted->role))
            return FB_FAIL(error, FB_INVALID, "the training column '%s' is absent here",
                           wanted->name);
        if (!free_to_use)
            continue;
        adopt(table, k, j);
        used[j] = true;
        if (wanted->role == FB_COLUMN_LABEL && label_decided)
            settle(&table->columns[j], FB_COLUMN_DROPPED);
    }
    for (size_t j = 0; j < table->width; j++) {
        if (!used[j] && is_feature(table->columns[j].role))
            return FB_FAIL(error, FB_INVALID,
                           "%s was not in the training file; set drop to leave it out, or label if "
                           "it is the label",
                           fb_table_title(table, j).text);
    }
    return FB_OK;
}

static fb_status match_by_name(fb_table *table, bool label_decided, fb_error *error)
{
    bool *used = fb_alloc_zero(table->width, sizeof *used);
    if (!used)
        return FB_OUT_OF_MEMORY(error);
    const fb_status status = adopt_namesakes(table, label_decided, used, error);
    free(used);
    return status;
}

/* Pairs the columns off in order, passing over those of the model's that the file lacks. */
static void adopt_in_order(fb_table *table, bool has_label, bool has_dropped)
{
    size_t j = 0;
    for (size_t k = 0; k < table->model->column_count; k++) {
        const fb_column_role role = table->model->columns[k].role;
        if ((role == FB_COLUMN_LABEL && !has_label) || (role == FB_COLUMN_DROPPED && !has_dropped))
            continue;
        while (!is_feature(table->columns[j].role))
            j++;
        adopt(table, k, j++);
    }
    for (; j < table->width; j++) {
        if (is_feature(table->columns[j].role)) /* the training file's labels were no column */
            settle(&table->columns[j], FB_COLUMN_LABEL);
    }
}

static fb_status match_by_position(fb_table *table, bool label_possible, fb_error *error)
{
    const fb_encoding *model = table->model;
    const size_t dropped = count_role(model, FB_COLUMN_DROPPED);
    const size_t kept = model->column_count - dropped - count_role(model, FB_COLUMN_LABEL);
    size_t present = 0;
    for (size_t j = 0; j < table->width; j++)
        present += is_feature(table->columns[j].role);
    label_possible = label_possible && model->classes.count > 0;
    table->label_inferred = label_possible;

    for (int has_dropped = present == table->width || !*table->options->drop; has_dropped >= 0;
         has_dropped--) {
        const size_t unlabelled = kept + (has_dropped ? dropped : 0);
        if (present == unlabelled || (label_possible && present == unlabelled + 1)) {
            adopt_in_order(table, present > unlabelled, has_dropped);
            return FB_OK;
        }
    }
    return FB_FAIL(error, FB_INVALID,
                   "the rows have %zu columns, but the training rows had %zu features%s; give "
                   "queries of the same width, or set drop or label",
                   present, kept, label_possible ? " (a label may be added to those)" : "");
}

static fb_status match_model(fb_table *table, fb_label_hint hint, bool label_decided,
                             fb_error *error)
{
    table->sources = fb_alloc(table->model->column_count, sizeof *table->sources);
    if (!table->sources)
        return FB_OUT_OF_MEMORY(error);
    for (size_t k = 0; k < table->model->column_count; k++)
        table->sources[k] = FB_NO_COLUMN;
    if (shares_names(table))
        return match_by_name(table, label_decided, error);
    return match_by_position(table, !label_decided && hint.column != FB_NO_COLUMN, error);
}

fb_status fb_table_assign_roles(fb_table *table, fb_label_hint hint, fb_error *error)
{
    const fb_data_options *options = table->options;
    bool label_decided;
    table->line = 0;
    if (table->labels_wanted)
        return FB_OK;
    FB_TRY(settle_chosen_label(table, hint, &label_decided, error));
    FB_TRY(settle_listed(table, "drop", options->drop, FB_COLUMN_DROPPED, error));
    if (table->model)
        return match_model(table, hint, label_decided, error);
    if (!label_decided)
        FB_TRY(settle_default_label(table, hint, error));
    return settle_listed(table, "categorical", options->categorical, FB_COLUMN_CATEGORY, error);
}
