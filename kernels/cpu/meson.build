engine_sources += files(
  'index/axes.c',
  'index/basis.c',
  'index/coding.c',
  'index/duplicates.c',
  'index/index.c',
  'index/kdtree.c',
  'index/marks.c',
  'index/part.c',
  'index/strategy.c',
  'index/survey.c',
  'isa/isa_choice.c',
  'isa/kernels.c',
  'isa/portable.c',
  'metric/metric_kernels.c',
  'rsfk/backend.c',
  'rsfk/codes.c',
  'rsfk/explore.c',
  'rsfk/gather.c',
  'rsfk/leaves.c',
  'rsfk/lists.c',
  'rsfk/tree.c',
  'rsfk/visit.c',
  'search/backend.c',
  'search/contest.c',
  'search/descend.c',
  'search/passes.c',
  'search/search.c',
  'search/shortlist.c',
  'search/sweep.c',
)

# Only these files are compiled for a particular processor; kernels.c chooses at run time.
tuned_kernels = {}
if host_machine.cpu_family() == 'x86_64'
  avx2_args = ['-mavx2', '-mbmi', '-mpopcnt']
  avx512_args = avx2_args + ['-mavx512f', '-mavx512bw', '-mavx512vl', '-mavx512dq']
  tuned_kernels = {'avx2': avx2_args, 'avx512': avx512_args,
    'avx512_vnni': avx512_args + '-mavx512vnni'}
elif host_machine.cpu_family() == 'aarch64'
  tuned_kernels = {'neon': [], 'neon_dotprod': ['-march=armv8.2-a+dotprod']}
endif
foreach name, args : tuned_kernels
  engine_parts += static_library('kernels-' + name, 'isa' / name + '.c',
    c_args: [args, '-fno-trapping-math'], include_directories: includes,
    dependencies: engine_deps, gnu_symbol_visibility: 'hidden')
endforeach

# The compiler's arguments for each build of a kernel that is written once (isa/isa_choice.h).
instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2'], 'avx512': ['-mavx512f', '-mavx512bw']}
endif
cpu_builds = {}
foreach name, flags : instruction_sets
  cpu_builds += {name: [flags, '-fno-trapping-math',
    '-DFB_BUILD_NAME="@0@"'.format(name)]}
endforeach

foreach name, flags : cpu_builds
  engine_parts += static_library('rsfk-' + name, 'rsfk/kernels.c',
    c_args: [flags, '-DFB_BUILD_TABLE=fb_rsfk_' + name], include_directories: includes,
    gnu_symbol_visibility: 'hidden')
  engine_parts += static_library('metric-' + name, 'metric/tiles.c',
    c_args: [flags, '-DFB_BUILD_TABLE=fb_metric_tiles_' + name,
      '-DFB_BUILD_KERNELS=fb_kernels_' + name],
    include_directories: includes, gnu_symbol_visibility: 'hidden')
endforeach
