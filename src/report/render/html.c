/* A document as one page that loads nothing and runs nothing. */
#include "core/file.h"
#include "report/render/document.h"
#include "report/render/embedded.h"
#include "report/render/escape.h"

#include <nettle/base64.h>

enum { LARGEST_FIGURE = 64 << 20 };

static void add_element(fb_text *out, const char *tag, const char *text)
{
    fb_text_printf(out, "<%s>", tag);
    fb_escape_html(out, text);
    fb_text_printf(out, "</%s>\n", tag);
}

static void add_base64(fb_text *out, const fb_text *bytes)
{
    enum { BLOCK = 3 * 256 };
    char encoded[BASE64_ENCODE_RAW_LENGTH(BLOCK)];
    for (size_t done = 0; done < bytes->length; done += BLOCK) {
        const size_t length = fb_min_size(BLOCK, bytes->length - done);
        base64_encode_raw(encoded, length, (const uint8_t *)bytes->data + done);
        fb_text_append(out, encoded, BASE64_ENCODE_RAW_LENGTH(length));
    }
}

/* As an image, an SVG keeps its element names to itself, and can hold nothing that runs. */
static bool add_image(const char *path, const char *type, const char *title, fb_text *out)
{
    fb_text image = {0};
    fb_error unread;
    const bool found = fb_file_read(path, LARGEST_FIGURE, &image, &unread) == FB_OK;
    if (found) {
        fb_text_add(out, "<img alt=\"");
        fb_escape_html(out, title);
        fb_text_printf(out, "\" src=\"data:image/%s;base64,", type);
        add_base64(out, &image);
        fb_text_add(out, "\">\n");
    }
    fb_text_free(&image);
    return found;
}

static void add_picture(fb_arena *arena, const fb_picture *picture, const char *folder,
                        fb_text *out)
{
    const char *path = fb_words(arena, "%s/plots/%s.svg", folder, picture->name);
    fb_text_add(out, "<figure>\n");
    const char *caption = add_image(path, "svg+xml", picture->title, out)
                              ? fb_words(arena, "%s (plots/%s.svg, .png and .pdf)",
                                         fb_picture_caption(arena, picture), picture->name)
                              : fb_words(arena, "The figure for %s was not drawn.", picture->title);
    add_element(out, "figcaption", caption);
    fb_text_add(out, "</figure>\n");
}

static void add_photo(fb_arena *arena, const fb_photo *photo, const char *folder, fb_text *out)
{
    fb_text_add(out, "<figure class=\"photo\">\n");
    add_image(fb_words(arena, "%s/%s", folder, photo->path), "png", photo->caption, out);
    add_element(out, "figcaption", fb_words(arena, "%s (%s)", photo->caption, photo->path));
    fb_text_add(out, "</figure>\n");
}

static bool is_shown(const fb_item *item)
{
    return (item->table && fb_text_table_rows(item->table)) ||
           (item->picture && item->picture->script) || item->photo.path;
}

static bool is_shown_heading(const fb_document *document, size_t index)
{
    const fb_item *items = document->items;
    for (size_t i = index + 1; items[index].heading && i < document->count && !items[i].heading;
         i++) {
        if (is_shown(&items[i]))
            return true;
    }
    return false;
}

static void add_head(const fb_document *document, fb_text *out)
{
    fb_text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "img-src data:; style-src 'unsafe-inline'\">\n");
    add_element(out, "title", document->title);
    fb_text_printf(out, "<style>\n%s</style>\n</head>\n", fb_page_style);
}

static void add_contents(const fb_document *document, fb_text *out)
{
    fb_text_add(out, "<nav>\n");
    for (size_t i = 0; i < document->count; i++) {
        if (!is_shown_heading(document, i))
            continue;
        fb_text_printf(out, "<a href=\"#part-%zu\">", i);
        fb_escape_html(out, document->items[i].heading);
        fb_text_add(out, "</a>\n");
    }
    fb_text_add(out, "</nav>\n");
}

void fb_document_html(const fb_document *document, const char *folder, fb_text *out)
{
    add_head(document, out);
    fb_text_add(out, "<body>\n");
    add_element(out, "h1", document->title);
    add_element(out, "p", document->subtitle);
    add_contents(document, out);
    for (size_t i = 0; i < document->count; i++) {
        const fb_item *item = &document->items[i];
        if (is_shown_heading(document, i)) {
            fb_text_printf(out, "<h2 id=\"part-%zu\">", i);
            fb_escape_html(out, item->heading);
            fb_text_add(out, "</h2>\n");
        }
        if (item->table && is_shown(item))
            fb_text_table_html(item->table, out);
        if (item->picture && is_shown(item))
            add_picture(document->arena, item->picture, folder, out);
        if (item->photo.path)
            add_photo(document->arena, &item->photo, folder, out);
    }
    fb_text_add(out, "</body>\n</html>\n");
}
