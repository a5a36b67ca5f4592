/* The table of methods. */
#include "methods/method.h"

#include "backends/gpu/gpu.h"
#include "core/memory.h"
#include "core/text.h"

#include <strings.h>

extern const fb_method fb_opf_traditional, fb_opf_mst, fb_opf_fast, fb_opf_cuda, fb_opf_cuda_fast;
extern const fb_method fb_knn_mpi, fb_knn_fast, fb_knn_cuda_fast;
extern const fb_method fb_rsfk_cuda, fb_rsfk_cpu;

const fb_method *const fb_methods[] = {
    /* Optimum-Path Forest */
    &fb_opf_traditional,
    &fb_opf_mst,
    &fb_opf_fast,
    &fb_opf_cuda,
    &fb_opf_cuda_fast,
    /* exact nearest neighbours */
    &fb_knn_mpi,
    &fb_knn_fast,
    &fb_knn_cuda_fast,
    /* approximate nearest neighbours */
    &fb_rsfk_cuda,
    &fb_rsfk_cpu,
};

const size_t fb_method_count = FB_COUNT(fb_methods);

fb_status fb_method_find(const char *name, const fb_method **method, fb_error *error)
{
    fb_speller speller = {.typed = name};
    for (size_t i = 0; i < fb_method_count; i++) {
        if (strcasecmp(fb_methods[i]->name, name) == 0) {
            *method = fb_methods[i];
            return FB_OK;
        }
        fb_speller_offer(&speller, fb_methods[i]->name);
    }
    return FB_FAIL(error, FB_INVALID, "unknown method '%s'; did you mean '%s'?", name,
                   speller.nearest);
}

fb_status fb_method_set(const fb_method *method, fb_params *params, const char *name,
                        const char *value, fb_error *error)
{
    return fb_params_set(method->name, method->params, params, name, value, error);
}

fb_status fb_method_start(const fb_method *method, fb_error *error)
{
    return method->gpu ? fb_gpu_start(error) : FB_OK;
}
