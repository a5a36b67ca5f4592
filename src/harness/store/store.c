#include "harness/store/store.h"

#include "core/file.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static fb_status find_part(const char *folder, const char *file, char path[PATH_MAX],
                           fb_error *error)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, file) < PATH_MAX && access(path, F_OK) == 0)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID,
                   "%s is not a result folder: it has no %s; `forestbench run` writes one", folder,
                   file);
}

static fb_status check_columns(const fb_table *table, const char *path, const char *const *columns,
                               size_t count, fb_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (fb_table_column(table, columns[i]) == FB_NO_COLUMN)
            return FB_FAIL(error, FB_INVALID, "%s has no column '%s'", path, columns[i]);
    }
    return FB_OK;
}

static const char *const manifest_columns[] = {"key", "value"};

/* A manifest names its last line near its top, so that a copy that was cut short shows. */
#define LAST_KEY "last_key"
#define END "end"

static size_t find_key(const fb_table *manifest, const char *key)
{
    size_t row = 0;
    while (row < manifest->rows && strcmp(fb_table_text(manifest, row, "key"), key) != 0)
        row++;
    return row;
}

static fb_status refuse_truncated(const char *folder, const char *lacking, fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "%s/" FB_MANIFEST_FILE
                   " is truncated: it lacks %s; copy the file again from where the run wrote it",
                   folder, lacking);
}

static fb_status parse_manifest(fb_table *manifest, fb_text *text, const char *folder,
                                const char *path, fb_error *error)
{
    const bool ends_line = text->length > 0 && text->data[text->length - 1] == '\n';
    if (!ends_line && !strstr(fb_text_string(text), "\n" END ","))
        return refuse_truncated(folder, "the end of its last line", error);
    fb_text_add(text, ends_line ? "" : "\n");
    FB_TRY(fb_table_parse(manifest, fb_text_string(text), text->length, path, error));
    FB_TRY(check_columns(manifest, path, manifest_columns, 2, error));
    if (!*fb_manifest_get(manifest, "format") || !*fb_manifest_get(manifest, "study"))
        return refuse_truncated(folder, "the key 'format' or 'study'", error);
    const size_t end = find_key(manifest, END);
    if (end == manifest->rows)
        return *fb_manifest_get(manifest, LAST_KEY)
                   ? refuse_truncated(folder, "its last key, '" END "'", error)
                   : FB_OK;
    const char **cells = manifest->cells + end * manifest->columns;
    memmove(cells, cells + manifest->columns,
            (--manifest->rows - end) * manifest->columns * sizeof *cells);
    return FB_OK;
}

fb_status fb_manifest_read(fb_table *manifest, const char *folder, fb_error *error)
{
    enum { LONGEST_MANIFEST = 1 << 30 };
    char path[PATH_MAX];
    *manifest = (fb_table){0};
    FB_TRY(find_part(folder, FB_MANIFEST_FILE, path, error));
    fb_text text = {0};
    fb_status status = fb_file_read(path, LONGEST_MANIFEST, &text, error);
    if (status == FB_OK)
        status = parse_manifest(manifest, &text, folder, path, error);
    fb_text_free(&text);
    return status;
}

fb_status fb_manifest_write(fb_table *manifest, const char *path, fb_error *error)
{
    const size_t rows = manifest->rows;
    fb_manifest_set(manifest, END, "yes");
    const fb_status status = fb_table_write(manifest, path, error);
    manifest->rows = rows;
    return status;
}

/* The first release marked no end. But after the build it described each data set that has rows. */
static fb_status check_unmarked(const fb_store *store, const char *folder, fb_error *error)
{
    if (*fb_manifest_get(&store->manifest, LAST_KEY) ||
        fb_table_column(&store->runs, "finished") == FB_NO_COLUMN)
        return FB_OK;
    static const char *const facts[] = {"checksum", "sha256", "classes"};
    const bool has_table = strcmp(fb_manifest_get(&store->manifest, "study"), "splits") == 0;
    const char *checked = NULL;
    for (size_t row = 0; row < store->runs.rows; row++) {
        const char *dataset = fb_table_text(&store->runs, row, "dataset");
        if (checked && strcmp(dataset, checked) == 0)
            continue;
        for (size_t i = 0; i < (has_table ? FB_COUNT(facts) : 1); i++) {
            char key[512];
            snprintf(key, sizeof key, "data.%s.%s", dataset, facts[i]);
            if (!*fb_manifest_get(&store->manifest, key))
                return refuse_truncated(folder, key, error);
        }
        checked = dataset;
    }
    return FB_OK;
}

static fb_status read_parts(fb_store *store, const char *folder, fb_error *error)
{
    static const char *const needed[] = {"cell_id", "dataset", "method", "params",
                                         "round",   "status",  "reason"};
    FB_TRY(fb_manifest_read(&store->manifest, folder, error));
    const char *format = fb_manifest_get(&store->manifest, "format");
    if (strcmp(format, FB_RESULTS_FORMAT) != 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s holds results of format '%s', and this program reads format %s; use "
                       "the version of forestbench that wrote them",
                       folder, format, FB_RESULTS_FORMAT);
    char path[PATH_MAX];
    FB_TRY(find_part(folder, FB_RUNS_FILE, path, error));
    FB_TRY(fb_table_read(&store->runs, path, error));
    FB_TRY(check_columns(&store->runs, path, needed, FB_COUNT(needed), error));
    FB_TRY(check_unmarked(store, folder, error));
    store->folder = strdup(folder);
    return store->folder ? FB_OK : FB_OUT_OF_MEMORY(error);
}

fb_status fb_store_open(fb_store *store, const char *folder, fb_error *error)
{
    *store = (fb_store){0};
    const fb_status status = read_parts(store, folder, error);
    if (status != FB_OK)
        fb_store_free(store);
    return status;
}

void fb_store_free(fb_store *store)
{
    free(store->folder);
    fb_table_free(&store->runs);
    fb_table_free(&store->manifest);
    *store = (fb_store){0};
}

fb_status fb_manifest_init(fb_table *manifest, fb_error *error)
{
    FB_TRY(fb_table_init(manifest, manifest_columns, 2, error));
    fb_manifest_set(manifest, "format", FB_RESULTS_FORMAT);
    fb_manifest_set(manifest, LAST_KEY, END);
    return FB_OK;
}

const char *fb_manifest_get(const fb_table *manifest, const char *key)
{
    const size_t row = find_key(manifest, key);
    return row < manifest->rows ? fb_table_text(manifest, row, "value") : "";
}

void fb_manifest_set(fb_table *manifest, const char *key, const char *format, ...)
{
    char *value;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&value, format, arguments) < 0)
        value = NULL;
    va_end(arguments);
    const size_t row = find_key(manifest, key);
    if (value && (row < manifest->rows || fb_table_add_row(manifest, NULL) == FB_OK)) {
        fb_table_set(manifest, row, "key", key);
        fb_table_set(manifest, row, "value", value);
    } else {
        manifest->strings.failed = true;
    }
    free(value);
}
