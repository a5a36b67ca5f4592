#include "cli/common/data_source.h"

#include "core/text.h"
#include "data/sources/load.h"
#include "data/write/write.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

fb_status fb_call_load_data(const fb_call *call, fb_dataset *dataset, fb_error *error)
{
    fb_data_options options = fb_data_options_default();
    options.labels_optional = true;
    FB_TRY(fb_data_set(&options, "path", call->operands[0], error));
    FB_TRY(fb_call_data_options(call, &options, error));
    FB_TRY(fb_data_resolve(&options, NULL, NULL, error));
    return fb_data_load(&options, dataset, error);
}

void fb_cli_warn_of_data(const char *source, const fb_dataset *dataset)
{
    char text[FB_WARNING_SIZE];
    for (size_t i = 0; fb_notes_warning(dataset->notes, i, text); i++)
        fb_cli_note("warning: %s: %s", source, text);
}

void fb_cli_report_data(const fb_call *call, const char *source, const fb_dataset *dataset)
{
    char summary[FB_WARNING_SIZE];
    if (!fb_call_switch(call, "quiet")) {
        fb_dataset_summary(dataset, summary);
        fb_cli_note("read %s: %s", source, summary);
    }
    fb_cli_warn_of_data(source, dataset);
}

static void note_renumbering(const fb_dataset *dataset, const char *path)
{
    fb_text pairs = {0};
    for (size_t c = 0; c < dataset->classes; c++)
        fb_text_printf(&pairs, "%s%zu = %s", c ? ", " : "", c + 1, dataset->class_names[c]);
    fb_cli_note("%s cannot hold the labels as they are spelled, so they are numbered: %s", path,
                fb_text_string(&pairs));
    fb_text_free(&pairs);
}

static fb_status write_labels_beside(const fb_dataset *dataset, const char *path, fb_error *error)
{
    fb_text labels = {0};
    fb_text_printf(&labels, "%s.labels", path);
    const fb_status status =
        labels.failed ? FB_OUT_OF_MEMORY(error) : fb_labels_write(dataset, labels.data, error);
    if (status == FB_OK)
        fb_cli_note("the labels are in %s; read them with --labels", labels.data);
    fb_text_free(&labels);
    return status;
}

fb_status fb_cli_write_data(const fb_dataset *dataset, const char *path, const char *format,
                            fb_error *error)
{
    FB_TRY(fb_dataset_write(dataset, path, format, error));
    format = format ? format : fb_format_of_path(path);
    if (fb_format_renumbers(dataset, format))
        note_renumbering(dataset, path);
    if (!dataset->labels && strcasestr(format, "npy"))
        fb_cli_note("%s has no label column; read it with --label none", path);
    if (dataset->labels && strcasestr(format, "vecs"))
        return write_labels_beside(dataset, path, error);
    return FB_OK;
}

/* Finds the folder that holds `path`, and returns the name within it; NULL if there is no folder.
 */
static const char *find_folder(const char *path, struct stat *folder)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char text[FB_DATA_PATH_SIZE];
    snprintf(text, sizeof text, "%.*s.", (int)(name - path), path);
    return stat(text, folder) == 0 ? name : NULL;
}

bool fb_same_file(const char *a, const char *b)
{
    struct stat x, y;
    if (stat(a, &x) != 0 || stat(b, &y) != 0) {
        const char *first = find_folder(a, &x), *second = find_folder(b, &y);
        return first && second && strcmp(first, second) == 0 && x.st_dev == y.st_dev &&
               x.st_ino == y.st_ino;
    }
    return S_ISREG(x.st_mode) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}
