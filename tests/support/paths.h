/* The tuned code paths that a test program covers: the CPU's, or with the argument "gpu", the
 * GPU's. Paths that this machine cannot run are left out. */
#ifndef FB_TESTS_PATHS_H
#define FB_TESTS_PATHS_H

#include "index/index.h"

typedef struct {
    const fb_scan_backend *backend;
    const char *kernel;
    size_t threads;
} code_path;

extern code_path code_paths[];
extern size_t code_path_count;
extern bool on_gpu;

/* Call it first in main. Returns false, having said why, if the whole program is to be skipped. */
bool find_code_paths(int argc, char **argv);

enum { EXIT_SKIPPED = 77 };

#endif
