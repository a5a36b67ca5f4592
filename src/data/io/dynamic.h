/* libarchive, matio and HDF5 bring in dozens of shared libraries, so they are loaded only when such
 * a file is read, and the program starts without them. */
#ifndef FB_DATA_IO_DYNAMIC_H
#define FB_DATA_IO_DYNAMIC_H

#include "core/error.h"

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the caller's structure */
} fb_symbol;

/* Fills `functions` with the symbols' addresses. The library stays loaded. */
fb_status fb_library_load(const char *soname, const fb_symbol *symbols, size_t count,
                          void *functions, fb_error *error);

#define FB_POINTER_TO(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define FB_SYMBOL_OF(name) {#name, offsetof(struct functions, name)},

/* Declares the structure `library`, with a pointer for each name in LIST, and its `symbols`. */
#define FB_DYNAMIC_LIBRARY(library, LIST)                                                          \
    static struct functions {                                                                      \
        LIST(FB_POINTER_TO)                                                                        \
    } library; /* NOLINT(bugprone-macro-parentheses) */                                            \
    static const fb_symbol symbols[] = {LIST(FB_SYMBOL_OF)}

#endif
