#include "harness/store/detail_files.h"

#include "core/file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *subfolder, *extension;
    bool optional; /* some data sets have none */
} own_files[FB_DETAIL_KINDS] = {
    [FB_DETAIL_PREDICTIONS] = {"predictions", "csv", false},
    [FB_DETAIL_MAP] = {"maps", "png", false},
    [FB_DETAIL_POINTS] = {"points", "csv", true},
};

/* False if the kind has no file for each cell. An id that was read from a folder must not lead out
 * of it. */
static bool own_file(const char *folder, const char *cell_id, size_t kind, char path[PATH_MAX])
{
    return own_files[kind].subfolder && !strchr(cell_id, '/') &&
           snprintf(path, PATH_MAX, "%s/%s/%s.%s", folder, own_files[kind].subfolder, cell_id,
                    own_files[kind].extension) < PATH_MAX;
}

unsigned fb_details_lacking(const char *folder, const char *cell_id, unsigned wanted)
{
    unsigned lacking = 0;
    char path[PATH_MAX];
    for (size_t kind = 0; kind < FB_DETAIL_KINDS; kind++) {
        if (wanted >> kind & 1 && !own_files[kind].optional &&
            own_file(folder, cell_id, kind, path) && access(path, F_OK) != 0)
            lacking |= 1U << kind;
    }
    return lacking;
}

void fb_details_remove(const char *folder, const char *cell_id)
{
    char path[PATH_MAX];
    for (size_t kind = 0; kind < FB_DETAIL_KINDS; kind++) {
        if (own_file(folder, cell_id, kind, path))
            unlink(path);
    }
}

static fb_status write_own_file(const char *folder, const char *cell_id, size_t kind,
                                const fb_text *bytes, fb_error *error)
{
    char path[PATH_MAX], subfolder[PATH_MAX];
    if (bytes->length == 0 || !own_file(folder, cell_id, kind, path))
        return FB_OK;
    snprintf(subfolder, sizeof subfolder, "%s/%s", folder, own_files[kind].subfolder);
    FB_TRY(fb_make_directories(subfolder, error));
    return fb_file_write(path, bytes->data, bytes->length, error);
}

fb_status fb_details_write(const fb_journal *journal, const char *cell_id,
                           const fb_details *details, fb_error *error)
{
    for (size_t kind = 0; kind < FB_DETAIL_KINDS; kind++)
        FB_TRY(write_own_file(journal->store.folder, cell_id, kind, &details->of[kind], error));
    fb_text lines = {0};
    for (const char *line = fb_text_string(&details->of[FB_DETAIL_CONFUSION]); *line;) {
        const size_t length = strcspn(line, "\n");
        fb_text_printf(&lines, "%s,%.*s\n", cell_id, (int)length, line);
        line += length + (line[length] == '\n');
    }
    const fb_status status =
        lines.length > 0 || lines.failed
            ? fb_journal_append_lines(journal, FB_CONFUSION_FILE, &lines, true, error)
            : FB_OK;
    fb_text_free(&lines);
    return status;
}

static const char *confusion_path(const char *folder, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" FB_CONFUSION_FILE, folder);
    return path;
}

/* The file can be far larger than runs.csv, so it goes through line by line. */
static fb_status copy_confusion(const fb_detail_source *source, FILE *into, fb_error *error)
{
    char path[PATH_MAX], *line = NULL;
    FILE *from = fopen(confusion_path(source->folder, path), "re");
    if (!from)
        return errno == ENOENT ? FB_OK
                               : FB_FAIL(error, FB_IO, "cannot read %s: %s", path, strerror(errno));
    size_t capacity = 0;
    while (getline(&line, &capacity, from) > 0) {
        const char *id = line + (*line == '"');
        if (fb_dictionary_find(&source->cells, id, strcspn(id, ",\"")) >= 0)
            fprintf(into, "%.*s\n", (int)strcspn(line, "\r\n"), line);
    }
    const bool whole = feof(from);
    free(line);
    fclose(from);
    return whole ? FB_OK : FB_FAIL(error, FB_IO, "cannot read %s to its end", path);
}

static fb_status copy_own_files(const fb_detail_source *source, const char *folder, fb_error *error)
{
    fb_status status = FB_OK;
    fb_text bytes = {0};
    for (size_t i = 0; status == FB_OK && i < source->cells.count * FB_DETAIL_KINDS; i++) {
        const char *cell_id = source->cells.words[i / FB_DETAIL_KINDS];
        char path[PATH_MAX];
        if (!own_file(source->folder, cell_id, i % FB_DETAIL_KINDS, path) ||
            access(path, F_OK) != 0)
            continue;
        fb_text_clear(&bytes);
        status = fb_file_read(path, SIZE_MAX, &bytes, error);
        if (status == FB_OK)
            status = write_own_file(folder, cell_id, i % FB_DETAIL_KINDS, &bytes, error);
    }
    fb_text_free(&bytes);
    return status;
}

fb_status fb_details_gather(const fb_journal *journal, const fb_detail_source *sources,
                            size_t count, bool always, fb_error *error)
{
    const char *folder = journal->store.folder;
    char path[PATH_MAX];
    for (size_t i = 0; i < count; i++) {
        always = always || access(confusion_path(sources[i].folder, path), F_OK) == 0;
        if (strcmp(sources[i].folder, folder) != 0)
            FB_TRY(copy_own_files(&sources[i], folder, error));
    }
    if (!always)
        return FB_OK;
    fb_output output;
    FB_TRY(fb_output_open(&output, confusion_path(folder, path), error));
    fputs("cell_id,true,predicted,count\n", output.stream);
    fb_status status = FB_OK;
    for (size_t i = 0; status == FB_OK && i < count; i++)
        status = copy_confusion(&sources[i], output.stream, error);
    if (status == FB_OK)
        return fb_output_commit(&output, error);
    fb_output_discard(&output);
    return status;
}
