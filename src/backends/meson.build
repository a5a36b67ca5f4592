engine_sources += files(
  'backends.c',
  'gpu/gpu.c',
  'mpi/leader.c',
  'mpi/merge.c',
  'mpi/messages.c',
  'mpi/requests.c',
  'mpi/server.c',
)

if get_option('parts') != 'all'
  subdir_done()
endif

# Only forestbench-mpi and its tests link MPI.
mpi = dependency('mpi', language: 'c', required: get_option('mpi'))
if mpi.found()
  world_dep = declare_dependency(sources: files('mpi/world.c'), dependencies: mpi.as_system())
endif
