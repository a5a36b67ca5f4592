/* One figure as one file, outside any report. */
#ifndef FB_REPORT_RENDER_PICTURE_FILE_H
#define FB_REPORT_RENDER_PICTURE_FILE_H

#include "core/error.h"
#include "report/render/picture.h"

/* "svg", "png" or "pdf", by the name's ending; NULL for any other. */
const char *fb_picture_format(const char *path);

/* `path` must have a format. FB_UNAVAILABLE if gnuplot did not draw the picture. */
fb_status fb_picture_write(fb_arena *arena, const fb_picture *picture, const char *path,
                           fb_error *error);

#endif
