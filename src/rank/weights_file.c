#include "rank/weights_file.h"

#include "core/file.h"
#include "core/parse/ini.h"
#include "core/parse/number.h"

#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

fb_status fb_rank_weights_save(const fb_rank_weights *weights, const char *remark, const char *path,
                               fb_error *error)
{
    fb_output output;
    FB_TRY(fb_output_open(&output, path, error));
    /* The count comes last, so that no truncated file passes. */
    fprintf(output.stream, "; %s\n\n[weights]\n", remark);
    for (size_t f = 0; f < weights->factors; f++) {
        char text[FB_FLOAT_TEXT_SIZE];
        const int length = (int)fb_format_float(weights->weights[f], text);
        fprintf(output.stream, "%zu = %.*s\n", f + !weights->from_zero, length, text);
    }
    fprintf(output.stream, "\n[ranking]\nformat = %d\nfactors = %zu\n", FORMAT, weights->factors);
    return fb_output_commit(&output, error);
}

static uint64_t number_of(const fb_ini_section *section, const char *key)
{
    const fb_ini_entry *entry = section ? fb_ini_find_entry(section, key) : NULL;
    uint64_t number;
    return entry && fb_parse_unsigned(entry->value, &number) ? number : 0;
}

static fb_status read_weights(const fb_ini *ini, fb_rank_weights *read, fb_error *error)
{
    const fb_ini_section *head = fb_ini_find_section(ini, "ranking");
    const fb_ini_section *list = fb_ini_find_section(ini, "weights");
    const uint64_t format = number_of(head, "format");
    if (!list || format == 0)
        return FB_FAIL(error, FB_INVALID,
                       "this is no whole weights file; `forestbench rank DATA -o FILE` writes one");
    if (format > FORMAT)
        return FB_FAIL(error, FB_INVALID, "its format, %zu, needs a newer forestbench",
                       (size_t)format);
    read->factors = list->entry_count;
    if (read->factors == 0 || read->factors != number_of(head, "factors"))
        return FB_FAIL(error, FB_INVALID, "it has %zu weights, unlike its line `factors`",
                       read->factors);
    read->from_zero = strcmp(list->entries[0].key, "0") == 0;
    if (!(read->weights = fb_alloc(read->factors, sizeof(float))))
        return FB_OUT_OF_MEMORY(error);
    for (size_t f = 0; f < read->factors; f++) {
        const fb_ini_entry *entry = &list->entries[f];
        const char *end = fb_scan_float(entry->value, '.', &read->weights[f]);
        uint64_t index;
        if (!fb_parse_unsigned(entry->key, &index) || index != f + !read->from_zero || !end ||
            *end || !isfinite(read->weights[f]))
            return FB_FAIL(error, FB_INVALID, "line %zu: expected `%zu = NUMBER`", entry->line,
                           f + !read->from_zero);
    }
    return FB_OK;
}

fb_status fb_rank_weights_load(const char *path, fb_rank_weights *weights, fb_error *error)
{
    *weights = (fb_rank_weights){0};
    fb_ini ini;
    if (fb_ini_read(path, &ini, error) != FB_OK) {
        fb_error_prefix(error, "cannot read the weights");
        return error->status;
    }
    const fb_status status = read_weights(&ini, weights, error);
    if (status != FB_OK)
        fb_error_prefix(error, "%s", path);
    fb_ini_free(&ini);
    return status;
}
