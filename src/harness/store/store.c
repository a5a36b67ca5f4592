#include "harness/store/store.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static fb_status read_part(fb_table *table, const char *folder, const char *file,
                           const char *const *columns, size_t count, fb_error *error)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, file) >= (int)sizeof path ||
        access(path, F_OK) != 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s is not a result folder: it has no %s; `forestbench run` writes one",
                       folder, file);
    FB_TRY(fb_table_read(table, path, error));
    for (size_t i = 0; i < count; i++) {
        if (fb_table_column(table, columns[i]) == FB_NO_COLUMN)
            return FB_FAIL(error, FB_INVALID, "%s has no column '%s'", path, columns[i]);
    }
    return FB_OK;
}

static const char *const manifest_columns[] = {"key", "value"};

static fb_status read_parts(fb_store *store, const char *folder, fb_error *error)
{
    static const char *const needed[] = {"cell_id", "dataset", "method", "params",
                                         "round",   "status",  "reason"};
    FB_TRY(read_part(&store->manifest, folder, FB_MANIFEST_FILE, manifest_columns, 2, error));
    const char *format = fb_manifest_get(&store->manifest, "format");
    if (strcmp(format, FB_RESULTS_FORMAT) != 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s holds results of format '%s', and this program reads format %s; use "
                       "the version of forestbench that wrote them",
                       folder, format, FB_RESULTS_FORMAT);
    FB_TRY(read_part(&store->runs, folder, FB_RUNS_FILE, needed, FB_COUNT(needed), error));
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
    return fb_table_init(manifest, manifest_columns, 2, error);
}

static size_t find_key(const fb_table *manifest, const char *key)
{
    size_t row = 0;
    while (row < manifest->rows && strcmp(fb_table_text(manifest, row, "key"), key) != 0)
        row++;
    return row;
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
