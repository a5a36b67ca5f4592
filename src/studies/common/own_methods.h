/* The methods of a study that brings its own, in place of fb_methods. */
#ifndef FB_STUDIES_COMMON_OWN_METHODS_H
#define FB_STUDIES_COMMON_OWN_METHODS_H

#include "methods/method_info.h"
#include "studies/study.h"

/* Options that such families share. The first also tells a worker how many threads to wake. */
#define FB_THREADS_OPTION                                                                          \
    {                                                                                              \
        "threads", FB_KEY_INTEGER, false, 0, 1024, "0", "threads; 0 uses every core"               \
    }
#define FB_KERNEL_OPTION                                                                           \
    {                                                                                              \
        "kernel", FB_KEY_TEXT, false, 0, 0, "", "force a code path: avx512, avx2 or portable"      \
    }

typedef struct fb_own_methods {
    const fb_method_info *const *infos; /* ends in NULL */
    const fb_key *options;              /* by the bits of a card; none may change a result */
    size_t option_count;
    /* Reads single values into the family's options, which fit into a variant's `own`. */
    fb_status (*read)(const fb_section *section, void *options, fb_error *error);
} fb_own_methods;

/* Refuses an unknown name, with the nearest valid spelling. */
fb_status fb_own_method_find(const fb_own_methods *family, const char *name,
                             const fb_method_info **info, fb_error *error);

/* NULL if there is none of that name. */
const fb_key *fb_own_option_find(const fb_own_methods *family, const char *name);

bool fb_own_method_takes(const fb_own_methods *family, const fb_method_info *info,
                         const char *name);

/* Refuses any option that the method does not take, and reads the others. */
fb_status fb_own_options_read(const fb_own_methods *family, const fb_method_info *info,
                              const fb_section *section, void *options, fb_error *error);

/* For a `read`: FB_KERNEL_OPTION, checked. One that this processor lacks passes. */
fb_status fb_own_kernel_read(const fb_section *section, char *kernel, size_t size, fb_error *error);

/* For an fb_study's `variants`. Each variant has its options in `own`. */
fb_status fb_own_variants(const fb_own_methods *family, const fb_section *section,
                          fb_variants *variants, fb_error *error);

#endif
