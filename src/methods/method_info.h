/* What the harness and the commands know of any method. Each kind of method (a classifier, a
 * detector, a ranker) starts with this, so that a pointer to one is a pointer to the other. */
#ifndef FB_METHODS_METHOD_INFO_H
#define FB_METHODS_METHOD_INFO_H

#include "methods/params.h"

typedef struct fb_method_info {
    const char *name, *summary;
    unsigned params; /* FB_PARAMS_ groups */
    bool gpu;

    /* Optional. Refuses parameters that the table's ranges cannot, such as an unknown kernel.
     * It must not touch a device. */
    fb_status (*check)(const struct fb_method_info *info, const fb_params *params, fb_error *error);

    /* Optional. FB_UNAVAILABLE, with the reason, if this machine cannot run it. */
    fb_status (*available)(fb_error *error);
} fb_method_info;

/* The methods of one kind: each by its number, and NULL past the last. */
typedef const fb_method_info *fb_method_list(size_t index);

/* Refuses an unknown name, with the nearest valid spelling. */
fb_status fb_method_list_find(fb_method_list *list, const char *name, const fb_method_info **info,
                              fb_error *error);

#endif
