/* Headings, tables and figures in order, written as tables/, plots/ and one page of HTML. */
#ifndef FB_REPORT_RENDER_DOCUMENT_H
#define FB_REPORT_RENDER_DOCUMENT_H

#include "report/render/chart.h"
#include "report/render/text_table.h"

/* One of the three is set. */
typedef struct {
    const char *heading;
    fb_text_table *table;
    fb_chart *chart;
} fb_item;

/* Starts with its arena, title and subtitle. */
typedef struct {
    fb_arena *arena;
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

void fb_document_add_heading(fb_document *document, const char *heading);

/* These keep a copy. A table with no rows or a chart with no panels is not shown, and the files
 * that an earlier report made for it are removed. */
void fb_document_add_table(fb_document *document, const fb_text_table *table);
void fb_document_add_chart(fb_document *document, const fb_chart *chart);

/* The table, under a heading if it has rows. */
void fb_document_add_part(fb_document *document, const char *heading, const fb_text_table *table);

/* Why figures could not be drawn goes into `notes`. */
fb_status fb_document_write(fb_document *document, const char *folder, bool draw, fb_text *notes,
                            fb_error *error);

/* Says where the files are. `numbers` is the CSV file that goes with them. */
void fb_document_list_files(const fb_document *document, const char *folder, const char *numbers,
                            fb_text *out);

/* The page, with the figures that are in `plots` inside it. */
void fb_document_html(const fb_document *document, const char *plots, fb_text *out);

/* Writes FOLDER/NAME.csv. */
fb_status fb_text_table_save_csv(const fb_text_table *table, const char *folder, fb_error *error);

#endif
