#include "report/render/picture_file.h"

#include "core/file.h"
#include "report/render/document.h"

#include <string.h>

const char *fb_picture_format(const char *path)
{
    static const char *const formats[] = {"svg", "png", "pdf"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < FB_COUNT(formats); i++) {
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    }
    return NULL;
}

static fb_status draw_in(const char *folder, fb_arena *arena, const fb_picture *picture,
                         const char *format, fb_text *bytes, fb_error *error)
{
    fb_document document = {arena, .title = "", .subtitle = ""};
    fb_document_add_picture(&document, picture);
    FB_TRY(fb_document_write(&document, folder, true, bytes, error));
    const char *notes = fb_text_string(bytes);
    if (document.figures_drawn == 0)
        return FB_FAIL(error, FB_UNAVAILABLE, "%.*s", (int)strcspn(notes, "\n"), notes);
    return fb_file_read(fb_words(arena, "%s/plots/%s.%s", folder, picture->name, format), SIZE_MAX,
                        bytes, error);
}

fb_status fb_picture_write(fb_arena *arena, const fb_picture *picture, const char *path,
                           fb_error *error)
{
    char folder[PATH_MAX];
    FB_TRY(fb_make_temporary_folder("figure", folder, error));
    fb_text bytes = {0};
    fb_status status = draw_in(folder, arena, picture, fb_picture_format(path), &bytes, error);
    fb_remove_folder(folder);
    if (status == FB_OK)
        status = fb_file_write(path, bytes.data, bytes.length, error);
    fb_text_free(&bytes);
    return status;
}
