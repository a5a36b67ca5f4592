engine_sources += files('builds.c', 'coding.c', 'descend.c', 'index.c', 'kdtree.c', 'kernels.c',
  'portable.c', 'scan.c', 'shortlist.c', 'strategy.c', 'survey.c', 'sweep.c')

# Only these files are compiled for a particular processor; kernels.c chooses at run time.
if host_machine.cpu_family() == 'x86_64'
  avx2_args = ['-mavx2', '-mbmi', '-mpopcnt']
  avx512_args = avx2_args + ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mavx512dq']
  foreach name, args : {'avx2': avx2_args, 'avx512': avx512_args,
                        'avx512_vnni': avx512_args + '-mavx512vnni'}
    engine_parts += static_library('kernels-' + name, name + '.c', c_args: args,
      include_directories: includes, dependencies: engine_deps, gnu_symbol_visibility: 'hidden')
  endforeach
endif

# The compiler's arguments for each build of a kernel that is written once (builds.h).
instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2'], 'avx512': ['-mavx512f', '-mavx512bw']}
endif
cpu_builds = {}
foreach name, flags : instruction_sets
  cpu_builds += {name: [flags, '-fopenmp-simd', '-fno-trapping-math',
    '-DFB_BUILD_NAME="@0@"'.format(name)]}
endforeach
