#include "data/sources/account.h"

enum { MOST_NOTED = 20, MOST_SUMMARISED = 3 };

/* Lists the columns as "1, 3 (mass) and 5 more", and returns their number. */
static size_t list_columns(const fb_raw_table *raw, fb_column_role role, bool empty, size_t most,
                           fb_text *list)
{
    size_t count = 0;
    fb_text_clear(list);
    for (size_t j = 0; j < raw->width; j++) {
        const fb_raw_table_column *column = &raw->columns[j];
        if (column->role != role || (role == FB_COLUMN_DROPPED && column->empty != empty) ||
            count++ >= most)
            continue;
        fb_text_printf(list, "%s%s", count > 1 ? ", " : "",
                       fb_raw_table_title(raw, j).text + strlen("column "));
    }
    if (count > most)
        fb_text_printf(list, " and %zu more", count - most);
    return count;
}

static void note_columns(fb_raw_table *raw, const char *key, fb_column_role role, bool empty)
{
    fb_text list = {0};
    if (list_columns(raw, role, empty, MOST_NOTED, &list))
        fb_raw_table_note(raw, key, "%s", fb_text_string(&list));
    const size_t count = list_columns(raw, role, empty, MOST_SUMMARISED, &list);
    if (count > 0 && role == FB_COLUMN_DROPPED)
        fb_raw_table_leave_out(raw, "%scolumn%s %s", empty ? "empty " : "", fb_plural(count),
                               fb_text_string(&list));
    fb_text_free(&list);
}

/* Results get published, so a labels file is named without its folder. */
static void describe_labels(const fb_raw_table *raw, const char *labels_path, fb_text *reading)
{
    fb_text list = {0};
    const char *slash = labels_path ? strrchr(labels_path, '/') : NULL;
    if (labels_path)
        fb_text_printf(reading, "; labels from %s", slash ? slash + 1 : labels_path);
    else if (*raw->labels_array)
        fb_text_printf(reading, "; labels from %s", raw->labels_array);
    else if (list_columns(raw, FB_COLUMN_LABEL, false, 1, &list))
        fb_text_printf(reading, "; labels from column %s", fb_text_string(&list));
    else
        fb_text_printf(reading, "; labels from the %s rows", raw->format);
    fb_text_free(&list);
}

fb_status fb_give_account(fb_raw_table *raw, const char *labels_path, fb_dataset *dataset,
                          fb_error *error)
{
    if (labels_path)
        fb_raw_table_note(raw, "labels_file", "%s", labels_path);
    note_columns(raw, "label_column", FB_COLUMN_LABEL, false);
    note_columns(raw, "dropped_columns", FB_COLUMN_DROPPED, false);
    note_columns(raw, "empty_columns", FB_COLUMN_DROPPED, true);
    note_columns(raw, "categorical_columns", FB_COLUMN_CATEGORY, false);
    memcpy(dataset->distance, raw->distance, sizeof dataset->distance);

    fb_text notes = {0}, reading = {0};
    fb_text_printf(&notes, "format: %s\n%s", raw->format, fb_text_string(&raw->notes));
    if (*raw->array || *raw->member)
        fb_text_printf(&reading, "; rows from %s", *raw->array ? raw->array : raw->member);
    if (dataset->labels)
        describe_labels(raw, labels_path, &reading);
    if (raw->imputed_values)
        fb_text_printf(&reading, "; %zu value%s imputed", raw->imputed_values,
                       fb_plural(raw->imputed_values));
    fb_text_printf(&reading, "; left out: %s",
                   raw->left_out.length ? raw->left_out.data : "nothing");
    for (size_t i = 0; i < reading.length; i++) {
        if ((unsigned char)reading.data[i] < ' ')
            reading.data[i] = ' ';
    }
    dataset->notes = notes.data;
    dataset->reading = reading.data;
    return notes.failed || reading.failed || raw->notes.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}
