/* Downloads one address to one file, by running curl. Nothing else uses the network. */
#ifndef FB_DATA_SOURCES_TRANSFER_H
#define FB_DATA_SOURCES_TRANSFER_H

#include "core/error.h"

#include <stdbool.h>

typedef struct {
    bool progress_bar; /* curl draws it on standard error */
    void (*tell)(const char *format, ...) __attribute__((format(printf, 1, 2)));
} fb_transfer_options;

/* Goes on from what `path` already holds, for as long as attempts bring more of the file, and waits
 * when the server asks for that. FB_FAILED, with the cause, if the address does not give it. */
fb_status fb_transfer(const char *url, const char *path, const fb_transfer_options *options,
                      fb_error *error);

#endif
