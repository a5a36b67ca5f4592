/* This folder defines the functions of forestbench.h. They check what a caller passes, and copy
 * what must be kept. Most begin with a method and its parameters, given as text. */
#ifndef FB_API_PUBLIC_REQUEST_H
#define FB_API_PUBLIC_REQUEST_H

#include "api/model.h"

#define FB_REFUSE_NULL(pointer, error)                                                             \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FB_FAIL((error), FB_INVALID, "%s must not be NULL", #pointer);                  \
    } while (0)

typedef struct {
    const fb_method *method;
    fb_params params;
    fb_context *context;
} fb_request;

fb_status fb_request_read(fb_request *request, const char *method, const char *params,
                          fb_context *context, fb_error *error);

/* Sets the parameters in `text`, which may be NULL, and checks them all. */
fb_status fb_read_params(const fb_method *method, fb_params *params, const char *text,
                         fb_error *error);

/* As fb_fit, and with NULL labels for an index or a clustering. */
fb_status fb_request_fit(const fb_request *request, const fb_training *data, fb_model **model,
                         fb_error *error);

#endif
