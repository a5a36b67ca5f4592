#include "data/io/dynamic.h"

#include <dlfcn.h>
#include <string.h>

fb_status fb_library_load(const char *soname, const fb_symbol *symbols, size_t count,
                          void *functions, fb_error *error)
{
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FB_FAIL(error, FB_INVALID,
                       "reading this format needs %s; install it, or convert the file on another "
                       "machine (%s)",
                       soname, dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return FB_FAIL(error, FB_INVALID, "%s lacks %s; build forestbench again", soname,
                           symbols[i].name);
        memcpy((char *)functions + symbols[i].offset, &address, sizeof address);
    }
    return FB_OK;
}
