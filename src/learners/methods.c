/* The table of methods: which learner runs on which back end under each name. */
#include "backends/gpu/gpu.h"
#include "core/memory.h"
#include "index/plain.h"
#include "interface/cpu.h"
#include "learners/neighbors/neighbors.h"
#include "learners/opf/published.h"
#include "learners/opf/supervised.h"

enum {
    OPF_PARAMS = FB_PARAMS_METRIC,
    FAMILY_PARAMS = OPF_PARAMS | FB_PARAMS_FAMILY,
    RSFK_PARAMS = FB_PARAMS_K | FB_PARAMS_METRIC | FB_PARAMS_KERNEL | FB_PARAMS_RSFK,
    KNN_PARAMS = FB_PARAMS_K | FB_PARAMS_METRIC | FB_PARAMS_RANKS | FB_PARAMS_SHARD,
    TUNED_PARAMS = FB_PARAMS_THREADS | FB_PARAMS_KERNEL | FB_PARAMS_ROUTE
};

const fb_method fb_methods[] = {
    {{"opf-traditional",
      "OPF as published: Prim's tree, then the competition over the complete graph", OPF_PARAMS,
      .check = fb_method_check},
     .agreement = FB_AGREES_IN_FOREST,
     .learner = &fb_learner_supervised,
     .backend = &fb_backend_plain,
     .fit = fb_opf_fit_traditionally},
    {{"opf-mst", "OPF with costs propagated along Prim's tree", FAMILY_PARAMS,
      .check = fb_method_check},
     .learner = &fb_learner_supervised,
     .backend = &fb_backend_plain},
    {{"opf-fast", "exact OPF with SIMD and threads; the same forest as opf-mst",
      FAMILY_PARAMS | TUNED_PARAMS | FB_PARAMS_RANKS, .check = fb_method_check},
     .learner = &fb_learner_supervised,
     .backend = &fb_backend_cpu},
    {{"opf-cuda", "OPF as published for CUDA: Thrust's min_element and one kernel per step",
      OPF_PARAMS, .gpu = true, .check = fb_method_check},
     .agreement = FB_AGREES_IN_COSTS,
     .learner = &fb_learner_supervised,
     .backend = &fb_backend_cuda,
     .fit = fb_opf_fit_as_published_on_gpu,
     .kernel = "exact"},
    {{"opf-cuda-fast", "exact OPF on the GPU's tensor cores; the same forest as opf-mst",
      FAMILY_PARAMS | FB_PARAMS_KERNEL | FB_PARAMS_ROUTE | FB_PARAMS_RANKS, .gpu = true,
      .check = fb_method_check},
     .learner = &fb_learner_supervised,
     .backend = &fb_backend_cuda},
    {{"knn-mpi", "exact kNN by a plain loop, with the queries scattered over MPI ranks", KNN_PARAMS,
      .check = fb_method_check},
     .learner = &fb_learner_neighbors,
     .backend = &fb_backend_plain},
    {{"knn-fast", "exact kNN with SIMD and threads", KNN_PARAMS | TUNED_PARAMS,
      .check = fb_method_check},
     .learner = &fb_learner_neighbors,
     .backend = &fb_backend_cpu},
    {{"knn-cuda-fast", "exact kNN on tensor cores", KNN_PARAMS | TUNED_PARAMS, .gpu = true,
      .check = fb_method_check},
     .learner = &fb_learner_neighbors,
     .backend = &fb_backend_cuda},
    {{"rsfk-cuda", "Random Sample Forest kNN on the GPU (approximate)", RSFK_PARAMS, .gpu = true,
      .check = fb_method_check},
     .agreement = FB_APPROXIMATE,
     .learner = &fb_learner_neighbors,
     .backend = &fb_backend_rsfk_cuda},
    {{"rsfk-cpu", "Random Sample Forest kNN with SIMD and threads (approximate)",
      RSFK_PARAMS | FB_PARAMS_THREADS | FB_PARAMS_ROUTE, .check = fb_method_check},
     .agreement = FB_APPROXIMATE,
     .learner = &fb_learner_neighbors,
     .backend = &fb_backend_rsfk_cpu},
};

const size_t fb_method_count = FB_COUNT(fb_methods);
