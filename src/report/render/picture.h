/* A figure of any kind, as the gnuplot script that draws it, and the look that all of them share.
 */
#ifndef FB_REPORT_RENDER_PICTURE_H
#define FB_REPORT_RENDER_PICTURE_H

#include "report/render/wording.h"

typedef struct {
    double width;     /* in inches */
    double font_size; /* in points */
    bool grey;
    bool for_journal; /* the title is left to the caption, and the PNG is finer */
} fb_look;

/* As wide as the text of a thesis page. */
#define FB_DEFAULT_LOOK ((fb_look){.width = 6.4, .font_size = 8.5})

/* The factor on every length that makes room for text. */
static inline double fb_look_scale(const fb_look *look)
{
    return look->font_size / FB_DEFAULT_LOOK.font_size;
}

/* The inches that a character of small type takes on average. */
static inline double fb_look_character(const fb_look *look)
{
    return 0.067 * fb_look_scale(look);
}

typedef struct {
    const char *name; /* of its files */
    const char *title;
    fb_strings notes;          /* the rest of its caption */
    const char *script, *data; /* NAME.gp and NAME.dat. With no script there is nothing to draw. */
} fb_picture;

/* Starts NAME.gp with the variables that every kind of figure has. */
void fb_picture_start_script(fb_arena *arena, const fb_picture *picture, const fb_look *look,
                             fb_text *script);

/* `ARRAY[INDEX + 1] = TEXT`. */
void fb_script_set_text(fb_text *script, const char *array, size_t index, const char *text);

/* gnuplot has no empty arrays, so a list comes with its length, as ARRAY_count. */
void fb_script_set_list(fb_text *script, const char *array, const fb_strings *list);

/* The title and the notes, as sentences. */
const char *fb_picture_caption(fb_arena *arena, const fb_picture *picture);

/* A `figure` environment with the PDF and its caption. */
void fb_picture_latex(fb_arena *arena, const fb_picture *picture, fb_text *out);

#endif
