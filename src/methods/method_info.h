/* What the harness and the commands know of a method that belongs to one study, and is no
 * fb_method. Such a method starts with its card, so that a pointer to one is one to the other. */
#ifndef FB_METHODS_METHOD_INFO_H
#define FB_METHODS_METHOD_INFO_H

#include "core/error.h"

#include <stdbool.h>

typedef struct {
    const char *name, *summary;
    unsigned options; /* bit i: it takes option number i of its family */
    bool gpu;
    /* Optional. FB_UNAVAILABLE, with the reason, if this machine cannot run it. */
    fb_status (*available)(fb_error *error);
} fb_method_info;

#endif
