/* Model files. docs/models.md gives the layout. */
#ifndef FB_API_MODEL_FILE_H
#define FB_API_MODEL_FILE_H

#include "api/model.h"

/* Reads our own format or LibOPF's, recognised by content. */
fb_status fb_model_read(const char *path, fb_model **model, fb_error *error);

/* The same from memory. Safe on any bytes. */
fb_status fb_model_parse(const void *bytes, size_t length, fb_model **model, fb_error *error);

/* These two need the model's rows on the host. */
fb_status fb_model_write(const fb_model *model, const char *path, fb_error *error);

/* Finds the file's length, and writes it to `bytes` unless that is NULL. */
fb_status fb_model_serialize(const fb_model *model, void *bytes, size_t *length, fb_error *error);

#endif
