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

/* As an image, the SVG keeps its element names to itself, and can hold nothing that runs. */
static void add_figure(const fb_chart *chart, const char *plots, fb_text *out)
{
    fb_text picture = {0};
    fb_error unread;
    const char *path = fb_words(chart->arena, "%s/%s.svg", plots, chart->name);
    fb_text_add(out, "<figure>\n");
    if (fb_file_read(path, LARGEST_FIGURE, &picture, &unread) == FB_OK) {
        fb_text_add(out, "<img alt=\"");
        fb_escape_html(out, chart->title);
        fb_text_add(out, "\" src=\"data:image/svg+xml;base64,");
        add_base64(out, &picture);
        fb_text_add(out, "\">\n");
        add_element(out, "figcaption",
                    fb_words(chart->arena, "plots/%s.svg, .png and .pdf", chart->name));
    } else {
        add_element(out, "figcaption",
                    fb_words(chart->arena, "The figure for %s was not drawn.", chart->title));
    }
    fb_text_add(out, "</figure>\n");
    fb_text_free(&picture);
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
        if (!document->items[i].heading)
            continue;
        fb_text_printf(out, "<a href=\"#part-%zu\">", i);
        fb_escape_html(out, document->items[i].heading);
        fb_text_add(out, "</a>\n");
    }
    fb_text_add(out, "</nav>\n");
}

void fb_document_html(const fb_document *document, const char *plots, fb_text *out)
{
    add_head(document, out);
    fb_text_add(out, "<body>\n");
    add_element(out, "h1", document->title);
    add_element(out, "p", document->subtitle);
    add_contents(document, out);
    for (size_t i = 0; i < document->count; i++) {
        const fb_item *item = &document->items[i];
        if (item->heading) {
            fb_text_printf(out, "<h2 id=\"part-%zu\">", i);
            fb_escape_html(out, item->heading);
            fb_text_add(out, "</h2>\n");
        }
        if (item->table && fb_text_table_rows(item->table))
            fb_text_table_html(item->table, out);
        if (item->chart && item->chart->panel_count)
            add_figure(item->chart, plots, out);
    }
    fb_text_add(out, "</body>\n</html>\n");
}
