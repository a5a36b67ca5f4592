/* forestbench info: what this build can do on this machine. */
#include "backends/gpu/gpu.h"
#include "cli/command.h"
#include "core/threads.h"
#include "data/formats/containers/optional_library.h"
#include "data/io/archive.h"
#include "interface/cpu.h"
#include "launch/launch.h"
#include "methods/method.h"
#include "report/render/gnuplot.h"
#include "studies/study.h"

#include <stdio.h>

typedef fb_status feature_check(fb_error *reason);

static fb_status check_gnuplot(fb_error *reason)
{
    if (fb_gnuplot_run("/", "--version", NULL) == FB_OK)
        return FB_OK;
    return FB_FAIL(reason, FB_UNAVAILABLE, "install it (gnuplot-nox) to draw figures");
}

static void print_feature(const char *name, feature_check *check)
{
    fb_error reason;
    if (check(&reason) == FB_OK)
        printf("%s: yes\n", name);
    else
        printf("%s: no; %s\n", name, reason.message);
}

static void print_cpu_kernels(void)
{
    fputs("cpu_kernels:", stdout);
    for (const char *const *name = fb_cpu_kernel_names; *name; name++) {
        if (fb_cpu_kernel_runs(*name))
            printf(" %s", *name);
    }
    putchar('\n');
}

static void print_gpu(const fb_gpu_info *gpu)
{
    printf("gpu: %s, compute capability %d.%d, %zu MiB\n", gpu->name, gpu->capability / 10,
           gpu->capability % 10, gpu->memory_bytes >> 20);
    printf("cuda: built with %s; the driver supports %s\n", gpu->runtime, gpu->driver);
    if (*gpu->warning)
        printf("gpu_warning: %s\n", gpu->warning);
    fputs("gpu_kernels:", stdout);
    for (const char *const *name = fb_gpu_kernel_names; *name; name++)
        printf(" %s", *name);
    putchar('\n');
}

/* `no_gpu` is why there is none, or NULL. */
static void print_methods(const char *no_gpu)
{
    puts("\nmethods:");
    for (size_t i = 0; i < fb_method_count; i++) {
        const fb_method *method = &fb_methods[i];
        if (method->info.gpu && no_gpu)
            printf("  %-16s unavailable: %s\n", method->info.name, no_gpu);
        else
            printf("  %-16s available: %s\n", method->info.name, method->info.summary);
    }
}

/* In other words than the classifiers, which scripts find by "available:". */
static void print_study_methods(const fb_study *study)
{
    printf("\nmethods of the %s study:\n", study->name);
    const fb_method_info *info;
    for (size_t i = 0; (info = study->methods(i)); i++) {
        fb_error reason;
        if (info->available && info->available(&reason) != FB_OK)
            printf("  %-16s cannot run: %s\n", info->name, reason.message);
        else
            printf("  %-16s runs: %s\n", info->name, info->summary);
    }
}

static fb_status run_info(const fb_call *call, fb_error *error)
{
    (void)call;
    (void)error;
    printf("version: %s\nthreads: %d\n", FB_VERSION, fb_thread_count(0));
    print_cpu_kernels();
    fb_gpu_info gpu;
    fb_error no_gpu;
    const bool has_gpu = fb_gpu_describe(&gpu, &no_gpu) == FB_OK;
    if (has_gpu)
        print_gpu(&gpu);
    else
        printf("gpu: none; %s\n", no_gpu.message);
    print_feature("mpi", fb_launch_check);
    print_feature("gnuplot", check_gnuplot);
    print_feature("matlab", fb_matlab_available);
    print_feature("hdf5", fb_hdf5_available);
    print_feature("archives", fb_archive_available);
    print_feature("xlsx", fb_xlsx_available);
    print_methods(has_gpu ? NULL : no_gpu.message);
    for (size_t i = 0; i < fb_study_count; i++) {
        if (fb_studies[i]->methods)
            print_study_methods(fb_studies[i]);
    }
    return FB_OK;
}

const fb_command fb_command_info = {
    .name = "info",
    .summary = "list the methods, and whether each can run on this machine",
    .description = "Describes the processor, the GPU and the optional features, and lists the "
                   "methods. For whatever is unavailable, it says why.",
    .run = run_info,
};
