#include "cpu/isa/isa_choice.h"

#include "core/memory.h"
#include "core/text.h"

#include <string.h>

fb_status fb_cpu_build_choose(const char *method, const char *kernel, size_t *build,
                              fb_error *error)
{
    const struct {
        const char *name;
        bool runs;
    } builds[] = {
#ifdef __x86_64__
        {"avx512", __builtin_cpu_supports("avx512bw") != 0},
        {"avx2", __builtin_cpu_supports("avx2") != 0},
#else
        {"avx512", false},
        {"avx2", false},
#endif
        {"portable", true},
    };
    fb_speller speller = {.typed = kernel};
    for (size_t i = 0; i < FB_COUNT(builds); i++) {
        *build = i;
        const bool named = strcmp(kernel, builds[i].name) == 0;
        if (builds[i].runs && (named || !*kernel))
            return FB_OK;
        if (named)
            return FB_FAIL(error, FB_UNAVAILABLE, "this processor cannot run the kernel '%s'",
                           kernel);
        fb_speller_offer(&speller, builds[i].name);
    }
    return FB_FAIL(error, FB_INVALID, "%s has no kernel '%s'; did you mean '%s'?", method, kernel,
                   speller.nearest);
}
