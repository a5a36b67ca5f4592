test('mpi-group', executable('test-mpi-group', 'test_group.c', 'threads_group.c', dependencies: test_deps),
  suite: 'unit', timeout: 120)

mpirun = find_program('mpirun', required: false)
if mpi.found() and mpirun.found()
  long_messages = executable('long-messages', 'long_messages.c',
    dependencies: [engine_dep, world_dep])
  # Open MPI leaks at exit.
  test('long-messages', mpirun, suite: 'mpi', env: {'ASAN_OPTIONS': 'detect_leaks=0'},
    args: ['--allow-run-as-root', '--oversubscribe', '-n', '3', long_messages, '1000000', '65537'])
endif

# The launcher looks for the ranks' program beside the one that is running, and only names it.
configure_file(output: 'forestbench-mpi', input: 'stand-in.sh', copy: true)
test('launch', executable('test-launch', 'test_launch.c', dependencies: test_deps), suite: 'unit')
