test_support = static_library('test-support', files('support/awkward.c', 'support/paths.c', 'support/support.c'),
  dependencies: [engine_dep, cmocka])
test_deps = [readers_dep, cmocka,
  declare_dependency(link_with: test_support, include_directories: include_directories('.'))]

subdir('core')
subdir('data')
subdir('metric')
subdir('index')
subdir('graph')
subdir('opf')
subdir('learners')
subdir('mpi')
subdir('rsfk')
subdir('haar')
subdir('rank')
subdir('api')
subdir('released')
subdir('harness')
subdir('report')
subdir('cli')
subdir('structure')
subdir('fuzz')
