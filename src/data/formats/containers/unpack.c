#include "data/formats/containers/unpack.h"

#include "data/formats/containers/plain_file.h"

#include <stdio.h>

enum { MOST_MEMBERS = 100000, LONGEST_LIST = 300 };

typedef struct {
    size_t files, arrays, matches;
    bool workbook, document;
    char match[FB_DATA_PATH_SIZE];
    fb_text names;
} contents;

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* What macOS and Windows add to a folder. */
static bool is_litter(const char *name)
{
    return strstr(name, "__MACOSX/") || *base_name(name) == '.' ||
           strcmp(base_name(name), "Thumbs.db") == 0;
}

static void add_member(contents *c, const char *name, const char *wanted)
{
    const size_t length = strlen(name);
    c->workbook |= strcmp(name, "xl/workbook.xml") == 0;
    c->document |= strcmp(name, "[Content_Types].xml") == 0 || strcmp(name, "content.xml") == 0;
    if (is_litter(name))
        return;
    c->files++;
    c->arrays += length > 4 && strcmp(name + length - 4, ".npy") == 0;
    if (c->names.length < LONGEST_LIST)
        fb_text_printf(&c->names, "%s%.100s", c->files > 1 ? ", " : "", name);
    else if (c->names.data[c->names.length - 1] != '.')
        fb_text_add(&c->names, ", ...");
    if (*wanted && strcmp(c->match, wanted) == 0)
        return;
    if (!*wanted || strcmp(name, wanted) == 0 || strcmp(base_name(name), wanted) == 0) {
        c->matches = strcmp(name, wanted) == 0 ? 1 : c->matches + 1;
        snprintf(c->match, sizeof c->match, "%s", name);
    }
}

static fb_status list_members(const char *path, const char *wanted, contents *c, fb_error *error)
{
    fb_archive *archive;
    fb_archive_member member;
    fb_status status = fb_archive_open(path, &archive, error);
    for (size_t i = 0; status == FB_OK &&
                       (status = fb_archive_next(archive, &member, error)) == FB_OK && member.name;
         i++) {
        add_member(c, member.name, wanted);
        if (i == MOST_MEMBERS)
            status = FB_FAIL(error, FB_INVALID,
                             "the archive passes the limit of %d files; unpack the data file",
                             MOST_MEMBERS);
    }
    fb_archive_close(archive);
    return status;
}

static fb_status open_contents(fb_raw_table *raw, const char *path, const contents *c,
                               const fb_format **format, fb_error *error)
{
    const bool nested = *raw->member, chosen = *raw->options->member && !nested;
    if (c->workbook || (c->files > 0 && c->arrays == c->files && !chosen)) {
        *format = c->workbook ? &fb_format_xlsx : &fb_format_npz;
        return FB_OK;
    }
    if (c->document)
        return FB_FAIL(
            error, FB_INVALID,
            "this is an office document of another kind than xlsx; save it as CSV or xlsx");
    if (nested)
        return FB_FAIL(error, FB_INVALID, "this is an archive within an archive; unpack it");
    if (c->files == 0)
        return FB_FAIL(error, FB_INVALID, "the archive holds no file");
    if (c->matches != 1)
        return FB_FAIL(error, FB_INVALID,
                       "%sset member to one of the %zu file%s in the archive: %s",
                       chosen ? "no single file has that name; " : "", c->files,
                       fb_plural(c->files), fb_text_string(&c->names));
    memcpy(raw->member, c->match, sizeof raw->member);
    fb_raw_table_note(raw, "member", "%s", raw->member);
    fb_input_close(&raw->input);
    return fb_input_open_member(&raw->input, path, raw->member, error);
}

fb_status fb_unpack_archive(fb_raw_table *raw, const fb_format **format, fb_error *error)
{
    const char *path;
    contents c = {0};
    *format = NULL;
    FB_TRY(fb_plain_file(raw, true, &path, error));
    fb_status status = list_members(path, raw->options->member, &c, error);
    if (status == FB_OK)
        status = open_contents(raw, path, &c, format, error);
    fb_text_free(&c.names);
    return status;
}
