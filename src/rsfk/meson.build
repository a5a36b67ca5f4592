engine_sources += files('codes.c', 'cpu.c', 'explore.c', 'leaves.c', 'methods.c', 'tree.c',
  '../../kernels/cpu/rsfk_choose.c')

rsfk_builds = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  rsfk_builds += {'avx2': ['-mavx2'], 'avx512': ['-mavx512f', '-mavx512bw']}
endif
foreach name, flags : rsfk_builds
  engine_parts += static_library('rsfk-' + name, '../../kernels/cpu/rsfk_kernels.c',
    c_args: [flags, '-fopenmp-simd', '-fno-trapping-math',
      '-DFB_RSFK_TABLE=fb_rsfk_' + name, '-DFB_RSFK_NAME="@0@"'.format(name)],
    include_directories: includes, gnu_symbol_visibility: 'hidden')
endforeach
