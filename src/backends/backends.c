#include "backends/backends.h"

#include "backends/gpu/gpu.h"
#include "backends/mpi/group.h"
#include "core/clock.h"
#include "index/plain.h"
#include "index/prepared.h"
#include "interface/cpu.h"
#include "metric/check.h"

const fb_backend *const fb_backends[] = {
    &fb_backend_plain,    &fb_backend_cpu,       &fb_backend_cuda,
    &fb_backend_rsfk_cpu, &fb_backend_rsfk_cuda, NULL,
};

static fb_status build_checked(const fb_backend *backend, fb_matrix rows,
                               const fb_index_options *options, fb_index **index,
                               fb_context *context, fb_error *error)
{
    return context->group ? fb_mpi_index_build(backend, rows, options, index, context, error)
                          : backend->build(rows, options, index, context, error);
}

fb_status fb_index_build(const fb_backend *backend, fb_matrix rows, const fb_index_options *options,
                         fb_index **index, fb_context *context, fb_error *error)
{
    const fb_metric *metric = &fb_metrics[options->metric];
    *index = NULL;
    FB_TRY(fb_check_shape(rows, NULL, error));
    if (fb_needs_preparing(metric))
        return fb_prepared_index_build(build_checked, backend, rows, options, index, context,
                                       error);
    if (metric == FB_PRECOMPUTED) {
        /* There is nothing to compute, and to send the matrix anywhere costs more than to read it.
         */
        FB_TRY(fb_check_rows(metric, rows, NULL, error));
        if (backend->gpu)
            FB_TRY(fb_gpu_start(context, error));
        return fb_backend_plain.build(rows, options, index, context, error);
    }
    if (backend->checks_rows && !context->group)
        return backend->build(rows, options, index, context, error);

    const double start = fb_now();
    const float magnitude = fb_magnitude(rows, fb_context_threads(context));
    FB_TRY(fb_check_magnitude(metric, rows, NULL, magnitude, error));
    fb_trace_phase(&context->trace, "check", start);
    FB_TRY(build_checked(backend, rows, options, index, context, error));
    (*index)->magnitude = magnitude;
    return FB_OK;
}
