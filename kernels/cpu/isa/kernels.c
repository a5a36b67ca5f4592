/* The table of CPU kernels. */
#include "cpu/isa/kernels.h"

#include "core/memory.h"
#include "interface/cpu.h"

extern const fb_cpu_kernels fb_kernels_avx512_vnni, fb_kernels_avx512, fb_kernels_avx2,
    fb_kernels_neon_dotprod, fb_kernels_neon, fb_kernels_portable;

const char *const fb_cpu_kernel_names[] = {"avx512-vnni", "avx512",   "avx2", "neon-dotprod",
                                           "neon",        "portable", NULL};

#ifdef __x86_64__
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("popcnt");
}

static bool has_avx512(void)
{
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
}

static bool has_avx512_vnni(void)
{
    return has_avx512() && __builtin_cpu_supports("avx512vnni");
}
#elif defined(__aarch64__)
#include <sys/auxv.h>

static bool has_dotprod(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#endif

static const struct {
    const fb_cpu_kernels *kernels;
    bool (*supported)(void); /* NULL: everywhere */
} built[] = {
#ifdef __x86_64__
    {&fb_kernels_avx512_vnni, has_avx512_vnni},
    {&fb_kernels_avx512, has_avx512},
    {&fb_kernels_avx2, has_avx2},
#elif defined(__aarch64__)
    {&fb_kernels_neon_dotprod, has_dotprod},
    {&fb_kernels_neon, NULL},
#endif
    {&fb_kernels_portable, NULL},
};

fb_status fb_cpu_kernels_find(const char *name, const fb_cpu_kernels **kernels, fb_error *error)
{
    FB_TRY(fb_check_kernel_name(fb_cpu_kernel_names, name, error));
    for (size_t i = 0; i < FB_COUNT(built); i++) {
        const bool wanted = !name || !*name || strcmp(name, built[i].kernels->name) == 0;
        if (wanted && (!built[i].supported || built[i].supported())) {
            *kernels = built[i].kernels;
            return FB_OK;
        }
    }
    return FB_FAIL(error, FB_UNAVAILABLE, "this processor cannot run the kernel '%s'", name);
}

bool fb_cpu_kernel_runs(const char *name)
{
    const fb_cpu_kernels *kernels;
    return fb_cpu_kernels_find(name, &kernels, NULL) == FB_OK;
}
