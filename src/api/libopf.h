/* The classifier.opf of LibOPF (Falcao and Papa), read and written. */
#ifndef FB_API_LIBOPF_H
#define FB_API_LIBOPF_H

#include "api/model.h"

/* The format has no magic number, so this goes by a plausible header. */
bool fb_libopf_model_recognised(const void *bytes, size_t length);

/* For recognised bytes. May leave a model to free when it fails. */
fb_status fb_libopf_model_parse(const void *bytes, size_t length, fb_model **model,
                                fb_error *error);

/* The label that a class gets in the file: its name if all names are integers from 1, as LibOPF
 * needs, and otherwise its position, from 1. */
int32_t fb_libopf_label(const fb_model *model, size_t class_number);

/* Refuses a model that is not OPF. Scaling and encoding are not written. */
fb_status fb_libopf_model_write(const fb_model *model, const char *path, fb_error *error);

#endif
