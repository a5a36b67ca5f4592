#include "data/table/roles.h"

#include "core/parse/ini.h"
#include "data/table/match.h"

#include <ctype.h>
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

bool fb_is_usual_id_name(const char *name)
{
    static const char *const usual[] = {"id",     "idx", "index",   "key", "no",    "no.",
                                        "nr",     "num", "number",  "row", "rowid", "rownames",
                                        "serial", "uid", "level_0", "#"};
    const char *word = name + strlen(name);
    while (word > name && !strchr("_ -", word[-1]) &&
           !(isupper((unsigned char)*word) && islower((unsigned char)word[-1])))
        word--;
    for (size_t i = 0; i < FB_COUNT(usual); i++) {
        if (strcasecmp(name, usual[i]) == 0)
            return true;
    }
    return strcasecmp(word, "id") == 0 || strcasecmp(word, "no") == 0 ||
           strncasecmp(name, "id_", 3) == 0 || strncasecmp(name, "id ", 3) == 0 ||
           strncmp(name, "Unnamed: ", 9) == 0;
}

bool fb_is_named_as_label(const fb_raw_table *raw, size_t column)
{
    const char *name = raw->columns[column].name;
    return name && fb_is_usual_label_name(fb_span_of(name));
}

size_t fb_usual_label_column(const fb_raw_table *raw)
{
    if (raw->filled_width)
        return fb_min_size(raw->filled_width, raw->width) - 1;
    size_t j = raw->width - 1;
    while (j > 1 && raw->columns[j].empty && !raw->columns[j].declared &&
           !fb_is_named_as_label(raw, j))
        j--;
    return j;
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
    const size_t named = fb_raw_table_find_column(raw, word), placed = find_position(raw, word);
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
    const bool named = fb_raw_table_find_column(raw, item) != FB_NO_COLUMN;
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
            if (fb_is_feature(raw->columns[j].role))
                fb_settle_column(&raw->columns[j], role);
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
    if (!*word || strcasecmp(word, "none") == 0 || strcmp(word, raw->labels_array) == 0)
        return FB_OK;
    if (hint.apart || *raw->options->labels)
        return FB_FAIL(error, FB_INVALID,
                       "label: this %s file's labels are no column; remove the setting",
                       raw->format);
    size_t column;
    FB_TRY(find_column(raw, "label", word, &column, error));
    fb_settle_column(&raw->columns[column], FB_COLUMN_LABEL);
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
    if (!raw->label_declared)
        raw->usual_label_end = column + 1;
    if (!hint.fractional)
        fb_settle_column(&raw->columns[column], FB_COLUMN_LABEL);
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

fb_status fb_raw_table_assign_roles(fb_raw_table *raw, fb_label_hint hint, fb_error *error)
{
    const fb_data_options *options = raw->options;
    bool label_decided;
    raw->line = 0;
    if (raw->labels_wanted)
        return FB_OK;
    if (options->distances && hint.column != FB_NO_COLUMN && !raw->label_declared &&
        !fb_is_named_as_label(raw, hint.column))
        hint.column = FB_NO_COLUMN;
    FB_TRY(settle_chosen_label(raw, hint, &label_decided, error));
    FB_TRY(settle_listed(raw, "drop", options->drop, FB_COLUMN_DROPPED, error));
    if (raw->model)
        return fb_match_columns(raw, label_decided, hint.column != FB_NO_COLUMN, error);
    if (!label_decided)
        FB_TRY(settle_default_label(raw, hint, error));
    return settle_listed(raw, "categorical", options->categorical, FB_COLUMN_CATEGORY, error);
}
