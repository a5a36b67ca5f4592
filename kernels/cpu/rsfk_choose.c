/* Registers the builds of rsfk_kernels.c. */
#include "cpu/rsfk_kernels.h"

#include "core/memory.h"
#include "core/text.h"

extern const fb_rsfk_kernels fb_rsfk_avx512, fb_rsfk_avx2, fb_rsfk_portable;

fb_status fb_rsfk_choose_kernels(const char *name, const fb_rsfk_kernels **kernels, fb_error *error)
{
    const struct {
        const fb_rsfk_kernels *kernels;
        bool runs;
    } builds[] = {
#ifdef __x86_64__
        {&fb_rsfk_avx512, __builtin_cpu_supports("avx512bw") != 0},
        {&fb_rsfk_avx2, __builtin_cpu_supports("avx2") != 0},
#endif
        {&fb_rsfk_portable, true},
    };
    fb_speller speller = {.typed = name};
    for (size_t i = 0; i < FB_COUNT(builds); i++) {
        *kernels = builds[i].kernels;
        const bool named = strcmp(name, builds[i].kernels->name) == 0;
        if (builds[i].runs && (named || !*name))
            return FB_OK;
        if (named)
            return FB_FAIL(error, FB_UNAVAILABLE, "this processor cannot run the kernel '%s'",
                           name);
        fb_speller_offer(&speller, builds[i].kernels->name);
    }
    return FB_FAIL(error, FB_INVALID, "rsfk-cpu has no kernel '%s'; did you mean '%s'?", name,
                   speller.nearest);
}
