#include "api/public/staging.h"

#include "backends/gpu/gpu.h"

#include <stdlib.h>

fb_staging fb_staging_begin(const fb_method *method, fb_context *context, fb_error *error)
{
    return (fb_staging){.gpu = method->backend->gpu, .context = context, .error = error};
}

bool fb_is_on_gpu(const fb_staging *staging, const void *items)
{
    return staging->gpu && items && fb_gpu_holds(items);
}

static void *allocated(fb_staging *staging, void *block)
{
    if (!block && staging->status == FB_OK)
        staging->status = FB_OUT_OF_MEMORY(staging->error);
    return staging->status == FB_OK ? block : NULL;
}

static void copy(fb_staging *staging, void *to, const void *from, size_t bytes)
{
    if (staging->status == FB_OK)
        staging->status = fb_gpu_copy(to, from, bytes, staging->context, staging->error);
}

const void *fb_stage_input(fb_staging *staging, const void *items, size_t count, size_t size)
{
    if (!fb_is_on_gpu(staging, items))
        return items;
    void *host = allocated(staging, fb_arena_alloc(&staging->arena, count, size));
    copy(staging, host, items, count * size);
    return allocated(staging, host);
}

void *fb_stage_output(fb_staging *staging, void *items, size_t count, size_t size)
{
    if (!fb_is_on_gpu(staging, items))
        return items;
    void *host = allocated(staging, fb_arena_alloc(&staging->arena, count, size));
    const size_t place = staging->output_count++;
    staging->outputs[place].device = items;
    staging->outputs[place].host = host;
    staging->outputs[place].bytes = count * size;
    return host;
}

fb_matrix fb_stage_rows(fb_staging *staging, fb_matrix rows)
{
    rows.values = fb_stage_input(staging, rows.values, rows.rows, rows.features * sizeof(float));
    return rows;
}

fb_status fb_staging_end(fb_staging *staging, fb_status status)
{
    staging->status = status;
    for (size_t i = 0; i < staging->output_count; i++)
        copy(staging, staging->outputs[i].device, staging->outputs[i].host,
             staging->outputs[i].bytes);
    fb_arena_free(&staging->arena);
    return staging->status;
}

typedef struct {
    char *to;
    const char *from;
} copy_job;

static void copy_part(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const copy_job *job = state;
    memcpy(job->to + first, job->from + first, end - first);
}

void *fb_copy_to_host(fb_staging *staging, const void *items, size_t count, size_t size)
{
    enum { PART_BYTES = 4 << 20 };
    void *host = fb_alloc(count, size);
    if (allocated(staging, host) && fb_is_on_gpu(staging, items))
        copy(staging, host, items, count * size);
    else if (staging->status == FB_OK)
        fb_parallel_for(fb_context_threads(staging->context), count * size, PART_BYTES, copy_part,
                        &(copy_job){host, items});
    if (staging->status == FB_OK)
        return host;
    free(host);
    return NULL;
}

bool fb_works_in_place(const fb_method *method, const fb_params *params)
{
    const unsigned gathers_rows = FB_NEEDS_EVALUATION | FB_TAKES_UNLABELLED;
    return method->backend == &fb_backend_cuda && !method->fit &&
           params->metric == FB_METRIC_euclidean &&
           !(fb_method_learner(method, params)->abilities & gathers_rows);
}
