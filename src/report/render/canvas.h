/* A figure made of lines, boxes and text, for what is no chart: a heat map, say, or a tree.
 * Positions are in inches from the top left corner, and the width is the look's. */
#ifndef FB_REPORT_RENDER_CANVAS_H
#define FB_REPORT_RENDER_CANVAS_H

#include "report/render/picture.h"

/* Starts with its arena, its look, and the picture's name and title. */
typedef struct {
    fb_arena *arena;
    const fb_look *look;
    fb_picture picture;
    fb_strings commands;
} fb_canvas;

typedef struct {
    double x, y;
} fb_spot;

typedef struct {
    enum { FB_CENTRED, FB_STARTS_THERE, FB_ENDS_THERE } align;
    bool upright; /* it reads from the bottom to the top */
    bool white;
    double shrink; /* the share by which it is smaller than the look's small type */
} fb_lettering;

void fb_canvas_line(fb_canvas *canvas, fb_spot from, fb_spot to, double weight);

/* `shade` runs from 0 for white to 1 for the look's darkest. */
void fb_canvas_box(fb_canvas *canvas, fb_spot corner, fb_spot opposite, double shade);

/* `at` is halfway up the text. */
void fb_canvas_text(fb_canvas *canvas, fb_spot at, const char *text, fb_lettering lettering);

/* The inches that the longest of the texts is likely to take. */
double fb_canvas_room(const fb_canvas *canvas, const fb_strings *texts);

/* The finished picture. With nothing on the canvas, it has no script. */
fb_picture fb_canvas_picture(const fb_canvas *canvas, double height);

#endif
