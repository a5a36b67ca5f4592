rank_kernels = []
foreach name, flags : cpu_builds
  rank_kernels += static_library('rank-' + name, '../../kernels/cpu/rank/kernels.c',
    c_args: [flags, '-DFB_BUILD_TABLE=fb_rank_' + name], include_directories: includes)
endforeach

driver_deps += declare_dependency(link_with: static_library('rank',
  files('methods/evolve.c', 'methods/learn.c', 'methods/methods.c', 'problem.c', 'quality.c',
    'queries.c', 'weights_file.c'),
  dependencies: engine_dep, link_whole: rank_kernels))
