/* The tuned code paths that a test program covers: the CPU's, or with the argument "gpu", the
 * GPU's. Paths that this machine cannot run are left out. */
#ifndef FB_TESTS_PATHS_H
#define FB_TESTS_PATHS_H

#include "index/backend.h"

typedef struct {
    const fb_backend *backend;
    const char *kernel, *route; /* "" leaves the choice to the back end */
    size_t threads;
} code_path;

extern code_path code_paths[];
extern size_t code_path_count;
extern bool on_gpu;

/* Call it first in main. Returns false, having said why, if the whole program is to be skipped. */
bool find_code_paths(int argc, char **argv);

/* Builds an index in test_context, and asserts that the path that was forced is the one recorded.
 */
fb_index *build_on_path(code_path path, fb_matrix rows);

struct CMUnitTest;

/* Runs the tests once more under each formula but the Euclidean, as test_metric, on the paths that
 * differ for it. Returns the number of failures. */
int run_under_other_metrics(const struct CMUnitTest *tests, size_t count);

enum { EXIT_SKIPPED = 77 };

#endif
