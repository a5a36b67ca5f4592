/* Library code returns a status and leaves a message; only src/cli prints or exits. */
#ifndef FB_CORE_ERROR_H
#define FB_CORE_ERROR_H

#include "forestbench.h"

/* Writes a message that names the cause and, where there is one, the fix. */
void fb_error_set(fb_error *error, fb_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "CONTEXT: " before the message that `error` already holds. */
void fb_error_prefix(fb_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Use as `return FB_FAIL(error, FB_INVALID, "...", ...)`. */
#define FB_FAIL(error, status, ...) (fb_error_set((error), (status), __VA_ARGS__), (status))

#define FB_OUT_OF_MEMORY(error) FB_FAIL((error), FB_NO_MEMORY, "out of memory")

/* Returns from the calling function when `call` fails. */
#define FB_TRY(call)                                                                               \
    do {                                                                                           \
        const fb_status tried_ = (call);                                                           \
        if (tried_ != FB_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

#endif
