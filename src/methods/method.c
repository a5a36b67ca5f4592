#include "methods/method.h"

#include "backends/gpu/gpu.h"
#include "backends/mpi/group.h"

#include <stdio.h>

const fb_method_info *fb_method_at(size_t index)
{
    return index < fb_method_count ? &fb_methods[index].info : NULL;
}

fb_status fb_method_find(const char *name, const fb_method **method, fb_error *error)
{
    const fb_method_info *info;
    FB_TRY(fb_method_list_find(fb_method_at, name, &info, error));
    *method = (const fb_method *)info;
    return FB_OK;
}

fb_status fb_method_set(const fb_method *method, fb_params *params, const char *name,
                        const char *value, fb_error *error)
{
    return fb_params_set(method->info.name, method->info.params, params, name, value, error);
}

const fb_learner *fb_method_learner(const fb_method *method, const fb_params *params)
{
    if (!(method->info.params & FB_PARAMS_LEARNER))
        return method->learner;
    return params->algorithm ? fb_clustering_learners[params->algorithm - 1]
                             : fb_learners[params->learner];
}

fb_index_options fb_method_index_options(const fb_method *method, const fb_params *params)
{
    fb_index_options options = {.metric = params->metric,
                                .by_formula = method->fit != NULL,
                                .shard = params->shard,
                                .k = params->k,
                                .trees = params->trees,
                                .leaf_size = params->leaf_size,
                                .explore = params->explore,
                                .seed = params->seed};
    snprintf(options.kernel, sizeof options.kernel, "%s",
             method->kernel ? method->kernel : params->kernel);
    snprintf(options.route, sizeof options.route, "%s", params->route);
    return options;
}

fb_status fb_method_check(const fb_method_info *info, const fb_params *params, fb_error *error)
{
    const fb_method *method = (const fb_method *)info;
    if (info->params & FB_PARAMS_LEARNER)
        FB_TRY(fb_learner_check(fb_method_learner(method, params), params, error));
    const fb_index_options options = fb_method_index_options(method, params);
    return fb_backend_check(method->backend, &options, error);
}

fb_status fb_method_start(const fb_method *method, fb_context *context, fb_error *error)
{
    if (method->backend->gpu)
        FB_TRY(fb_gpu_start(context, error));
    return fb_mpi_group_start(context, method->backend->gpu, error);
}
