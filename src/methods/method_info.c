#include "methods/method_info.h"

#include <strings.h>

fb_status fb_method_list_find(fb_method_list *list, const char *name, const fb_method_info **info,
                              fb_error *error)
{
    fb_speller speller = {.typed = name};
    for (size_t i = 0; (*info = list(i)); i++) {
        if (strcasecmp((*info)->name, name) == 0)
            return FB_OK;
        fb_speller_offer(&speller, (*info)->name);
    }
    return FB_FAIL(error, FB_INVALID, "unknown method '%s'; did you mean '%s'?", name,
                   speller.nearest);
}
