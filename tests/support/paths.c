#include "support/paths.h"

#include "backends/backends.h"
#include "backends/gpu/gpu.h"
#include "core/memory.h"
#include "interface/cpu.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

code_path code_paths[32];
size_t code_path_count;
bool on_gpu;

static const char *const cpu_routes[] = {"sweep+fp32",      "sweep+int16+parts", "sweep+int8",
                                         "tree+fp32+parts", "tree+int16",        "sweep+int8+axes",
                                         "tree+int16+axes"};

static fb_status try_path(code_path path, fb_matrix rows, fb_index **index)
{
    fb_index_options options = {.metric = test_metric};
    snprintf(options.kernel, sizeof options.kernel, "%s", path.kernel);
    snprintf(options.route, sizeof options.route, "%s", path.route);
    test_context.threads = path.threads;
    return fb_index_build(path.backend, rows, &options, index, &test_context, &test_error);
}

fb_index *build_on_path(code_path path, fb_matrix rows)
{
    fb_index *index;
    assert_ok(try_path(path, rows, &index));
    assert_non_null(strstr(test_context.trace.path, path.kernel));
    char words[sizeof test_context.trace.path], *rest;
    snprintf(words, sizeof words, "%s", path.route);
    for (char *word = strtok_r(words, "+", &rest); word; word = strtok_r(NULL, "+", &rest))
        assert_non_null(strstr(test_context.trace.path, word));
    return index;
}

static void add_path(const fb_backend *backend, const char *kernel, const char *route)
{
    const float value = 1;
    const code_path path = {backend, kernel, route, 1 + code_path_count % 3};
    fb_index *index;
    const fb_status status = try_path(path, (fb_matrix){&value, 1, 1}, &index);
    fb_index_free(index);
    printf("path %s %s: %s\n", kernel, route, status == FB_OK ? "tested" : test_error.message);
    if (status != FB_UNAVAILABLE)
        code_paths[code_path_count++] = path;
}

static void add_paths(const fb_backend *backend, const char *const *kernels,
                      const char *const *routes)
{
    for (; *kernels; kernels++)
        add_path(backend, *kernels, "");
    for (; routes && *routes; routes++)
        add_path(backend, "", *routes);
}

bool find_code_paths(int argc, char **argv)
{
    on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    if (!on_gpu) {
        add_paths(&fb_backend_cpu, fb_cpu_kernel_names, NULL);
        for (size_t i = 0; i < FB_COUNT(cpu_routes); i++)
            add_path(&fb_backend_cpu, "", cpu_routes[i]);
    } else if (fb_gpu_start(&test_context, &test_error) == FB_OK) {
        add_paths(&fb_backend_cuda, fb_gpu_kernel_names, fb_gpu_route_names);
    } else {
        printf("%s\n", test_error.message);
        if (getenv("FORESTBENCH_REQUIRE_GPU"))
            exit(EXIT_FAILURE);
    }
    return code_path_count > 0;
}

static void find_metric_paths(const fb_metric *metric)
{
    code_path_count = 0;
    if (on_gpu) {
        add_path(&fb_backend_cuda, "", "");
        add_path(&fb_backend_cuda, "exact", "");
        if (metric->traits & FB_BOUND_BOX)
            add_path(&fb_backend_cuda, "", "tree");
        return;
    }
    for (const char *const *kernel = fb_cpu_kernel_names; *kernel; kernel++) {
        add_path(&fb_backend_cpu, *kernel, "sweep");
        if (metric->traits & FB_BOUND_BOX)
            add_path(&fb_backend_cpu, *kernel, "tree");
    }
}

int run_under_other_metrics(const struct CMUnitTest *tests, size_t count)
{
    int failures = 0;
    for (const fb_metric *metric = FB_EUCLIDEAN + 1; metric < FB_PRECOMPUTED; metric++) {
        printf("metric %s\n", metric->name);
        test_metric = metric->id;
        find_metric_paths(metric);
        failures += _cmocka_run_group_tests(metric->name, tests, count, NULL, NULL);
    }
    test_metric = FB_METRIC_euclidean;
    return failures;
}
