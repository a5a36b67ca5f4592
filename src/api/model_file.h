/* Model files. docs/models.md gives the layout; fb_model_save, which writes it, is public. */
#ifndef FB_API_MODEL_FILE_H
#define FB_API_MODEL_FILE_H

#include "api/model.h"

/* Reads our own format or LibOPF's, recognised by content. */
fb_status fb_model_read(const char *path, fb_model **model, fb_error *error);

/* The same from memory. Safe on any bytes. */
fb_status fb_model_parse(const void *bytes, size_t length, fb_model **model, fb_error *error);

#endif
