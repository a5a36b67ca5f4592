#include "cpu/metric/metric_kernels.h"

#include "core/memory.h"
#include "cpu/isa/isa_choice.h"
#include "cpu/metric/tiles.h"

FB_CPU_BUILDS(fb_metric_tiles, fb_metric_tiles);

/* The build whose name starts the kernels' own: avx512 serves avx512-vnni too. */
static const fb_metric_tiles *find_build(const char *name)
{
    const size_t portable = FB_COUNT(fb_metric_tiles_builds) - 1;
    for (size_t i = 0; i < portable; i++) {
        const fb_metric_tiles *build = fb_metric_tiles_builds[i];
        if (build && strncmp(name, build->name, strlen(build->name)) == 0)
            return build;
    }
    return fb_metric_tiles_builds[portable];
}

fb_cpu_kernels fb_cpu_kernels_for(const fb_metric *metric, const fb_cpu_kernels *euclidean)
{
    fb_cpu_kernels kernels = *euclidean;
    if (metric == FB_EUCLIDEAN)
        return kernels;
    const fb_cpu_kernels *own = &find_build(euclidean->name)->metrics[metric->id];
    memcpy(kernels.tile, own->tile, sizeof kernels.tile);
    memcpy(kernels.reach, own->reach, sizeof kernels.reach);
    kernels.measure = own->measure;
    return kernels;
}
