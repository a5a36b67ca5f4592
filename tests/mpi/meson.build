test('mpi-group', executable('test-mpi-group', 'test_group.c', 'threads_group.c', dependencies: test_deps),
  suite: 'unit', timeout: 120)

mpirun = find_program('mpirun.' + get_option('mpi_package'), 'mpirun', required: false)
if mpi.found() and mpirun.found()
  long_messages = executable('long-messages', 'long_messages.c',
    dependencies: [engine_dep, world_dep])
  # Open MPI leaks at exit. Its options are given as variables, which MPICH passes over.
  test('long-messages', mpirun, suite: 'mpi', args: ['-n', '3', long_messages, '1000000', '65537'],
    env: {'ASAN_OPTIONS': 'detect_leaks=0', 'OMPI_ALLOW_RUN_AS_ROOT': '1',
      'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1', 'OMPI_MCA_rmaps_base_oversubscribe': '1',
      'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe'})
endif

# The launcher looks for the ranks' program beside the one that is running, and only names it.
configure_file(output: 'forestbench-mpi', input: 'stand-in.sh', copy: true)
test('launch', executable('test-launch', 'test_launch.c', dependencies: test_deps), suite: 'unit')

# The ranks' program once more, for tests/cli/test_mpich.py.
mpich = dependency('mpich', method: 'pkg-config', required: false, include_type: 'system')
if mpi.found() and mpich.found()
  programs += executable('forestbench-mpich', '../../src/cli/main_mpi.c',
    '../../src/backends/mpi/world.c', dependencies: [driver_dep, mpich])
endif
