#include "backends/backends.h"

#include "backends/gpu/gpu.h"
#include "backends/mpi/group.h"
#include "core/clock.h"
#include "index/plain.h"
#include "interface/cpu.h"
#include "metric/check.h"

const fb_backend *const fb_backends[] = {
    &fb_backend_plain,    &fb_backend_cpu,       &fb_backend_cuda,
    &fb_backend_rsfk_cpu, &fb_backend_rsfk_cuda, NULL,
};

fb_status fb_index_build(const fb_backend *backend, fb_matrix rows, const fb_index_options *options,
                         fb_index **index, fb_context *context, fb_error *error)
{
    *index = NULL;
    FB_TRY(fb_check_shape(rows, NULL, error));
    if (backend->checks_rows && !context->group)
        return backend->build(rows, options, index, context, error);

    const double start = fb_now();
    const float magnitude = fb_magnitude(rows, fb_context_threads(context));
    FB_TRY(fb_check_magnitude(&fb_metrics[options->metric], rows, NULL, magnitude, error));
    fb_trace_phase(&context->trace, "check", start);
    FB_TRY(context->group ? fb_mpi_index_build(backend, rows, options, index, context, error)
                          : backend->build(rows, options, index, context, error));
    (*index)->magnitude = magnitude;
    return FB_OK;
}
