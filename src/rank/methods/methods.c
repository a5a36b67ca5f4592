/* The four methods. Those on the CPU differ only in how they find fitnesses. */
#include "backends/gpu/gpu.h"
#include "core/threads.h"
#include "cpu/isa/isa_choice.h"
#include "cpu/rank/kernels.h"
#include "rank/methods/evolve.h"

#include <stdlib.h>

FB_CPU_BUILDS(fb_rank_kernels, fb_rank);

typedef struct {
    fb_rank_judge head;
    fb_rank_entry *list;
} plain_judge;

static void judge_plainly(const fb_rank_judge *self, const float *weights, const uint32_t *rows,
                          size_t count, uint32_t *fitness)
{
    for (size_t i = 0; i < count; i++)
        fitness[rows[i]] =
            fb_rank_fitness(self->problem, weights + rows[i] * self->problem->factors,
                            ((const plain_judge *)self)->list, 1);
}

static fb_status evolve_plainly(const fb_rank_run *run, fb_error *error)
{
    const plain_judge judge = {{judge_plainly, &run->problem, {NULL, 1}},
                               fb_alloc(run->problem.longest, sizeof(fb_rank_entry))};
    if (!judge.list)
        return FB_OUT_OF_MEMORY(error);
    fb_trace_path(&run->context->trace, "plain");
    const fb_status status = fb_rank_evolve(run, &judge.head, error);
    free(judge.list);
    return status;
}

typedef struct {
    fb_rank_judge head;
    const fb_rank_kernels *kernels;
    float *scratch;
    size_t scratch_each;
} tuned_judge;

typedef struct {
    const tuned_judge *judge;
    const float *weights;
    const uint32_t *rows;
    uint32_t *fitness;
} judging;

static void judge_tile(void *state, size_t first, size_t end, int thread)
{
    const judging *work = state;
    const tuned_judge *self = work->judge;
    self->kernels->judge(self->head.problem, work->weights, work->rows + first, end - first,
                         self->scratch + (size_t)thread * self->scratch_each, work->fitness);
}

static void judge_in_tiles(const fb_rank_judge *head, const float *weights, const uint32_t *rows,
                           size_t count, uint32_t *fitness)
{
    const tuned_judge *self = (const tuned_judge *)head;
    fb_parallel_for(head->threads, count, self->kernels->tile, judge_tile,
                    &(judging){self, weights, rows, fitness});
}

static fb_status evolve_in_tiles(const fb_rank_run *run, fb_error *error)
{
    size_t build;
    FB_TRY(fb_cpu_build_choose("rank-fast", run->params->kernel, &build, error));
    tuned_judge judge = {{judge_in_tiles, &run->problem, fb_context_threads(run->context)},
                         .kernels = fb_rank_builds[build]};
    judge.scratch_each = fb_rank_scratch_rows(&run->problem) * judge.kernels->tile;
    judge.scratch = fb_alloc((size_t)judge.head.threads.count, judge.scratch_each * sizeof(float));
    if (!judge.scratch)
        return FB_OUT_OF_MEMORY(error);
    fb_trace_path(&run->context->trace, "%s", judge.kernels->name);
    const fb_status status = fb_rank_evolve(run, &judge.head, error);
    free(judge.scratch);
    return status;
}

static fb_status check_kernel(const fb_method_info *info, const fb_params *params, fb_error *error)
{
    (void)info;
    size_t build;
    return fb_cpu_build_choose("rank-fast", params->kernel, &build, error);
}

static fb_status find_gpu(fb_error *error)
{
    fb_gpu_info info;
    return fb_gpu_describe(&info, error);
}

static fb_status evolve_as_published(const fb_rank_run *run, fb_error *error)
{
    FB_TRY(fb_gpu_start(run->context, error));
    return fb_gpu()->rank_published(run, error);
}

static fb_status evolve_on_gpu(const fb_rank_run *run, fb_error *error)
{
    FB_TRY(fb_gpu_start(run->context, error));
    return fb_gpu()->rank_fast(run, error);
}

static const fb_rank_method methods[] = {
    {{"rank-plain", .summary = "one individual at a time, on one thread"}, evolve_plainly},
    {{"rank-fast", "SIMD across individuals, with threads", FB_PARAMS_THREADS | FB_PARAMS_KERNEL,
      .check = check_kernel},
     evolve_in_tiles},
    {{"rank-cuda", "as published: a GPU thread for each individual, and sorting on the host",
      .gpu = true, .available = find_gpu},
     evolve_as_published},
    {{"rank-cuda-fast", "wholly on the GPU, with scores as a matrix product", .gpu = true,
      .available = find_gpu},
     evolve_on_gpu},
};

const fb_method_info *fb_rank_methods(size_t index)
{
    return index < FB_COUNT(methods) ? &methods[index].info : NULL;
}
