/* Headings, tables and figures in order, written as tables/, plots/ and one page of HTML. */
#ifndef FB_REPORT_RENDER_DOCUMENT_H
#define FB_REPORT_RENDER_DOCUMENT_H

#include "report/render/chart.h"
#include "report/render/text_table.h"

/* A PNG file that is in the folder already. */
typedef struct {
    const char *path; /* from the folder */
    const char *caption;
} fb_photo;

/* One of these is set. */
typedef struct {
    const char *heading;
    fb_text_table *table;
    fb_text_table *numbers; /* a CSV file for programs, which the page does not show */
    fb_picture *picture;
    fb_photo photo;
} fb_item;

/* Starts with its arena, look, title and subtitle. */
typedef struct {
    fb_arena *arena;
    fb_look look;
    const char *title, *subtitle;
    fb_item *items;
    size_t count, capacity;
    size_t figures_drawn;
} fb_document;

/* What there is to tell the user, as whole lines. Starts as {0}. */
typedef struct {
    fb_text summary; /* for standard output: a table, and where the files are */
    fb_text notes;   /* for standard error, such as that gnuplot is missing */
} fb_report_text;

void fb_report_text_free(fb_report_text *text);

/* A heading with nothing under it is not shown. */
void fb_document_add_heading(fb_document *document, const char *heading);

/* These keep a copy. A table with no rows or a figure with nothing in it is not shown, and the
 * files that an earlier report made for it are removed. */
void fb_document_add_table(fb_document *document, const fb_text_table *table);
void fb_document_add_chart(fb_document *document, fb_chart *chart);
void fb_document_add_picture(fb_document *document, const fb_picture *picture);

/* FOLDER/NAME.csv. With no columns, the file is removed. */
void fb_document_add_numbers(fb_document *document, const fb_text_table *table);

void fb_document_add_photo(fb_document *document, fb_photo photo);

/* Why figures could not be drawn goes into `notes`. */
fb_status fb_document_write(fb_document *document, const char *folder, bool draw, fb_text *notes,
                            fb_error *error);

/* Says where the files are. */
void fb_document_list_files(const fb_document *document, const char *folder, fb_text *out);

/* The page, with the folder's figures inside it. */
void fb_document_html(const fb_document *document, const char *folder, fb_text *out);

#endif
