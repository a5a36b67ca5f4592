engine_sources += files('codes.c', 'cpu.c', 'explore.c', 'leaves.c', 'methods.c', 'tree.c')

foreach name, flags : cpu_builds
  engine_parts += static_library('rsfk-' + name, '../../kernels/cpu/rsfk_kernels.c',
    c_args: [flags, '-DFB_BUILD_TABLE=fb_rsfk_' + name], include_directories: includes,
    gnu_symbol_visibility: 'hidden')
endforeach
