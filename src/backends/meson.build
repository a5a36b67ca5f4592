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
# Before version 1.7, Meson's own search does not know MPICH.
mpi_packages = get_option('mpi_package') != '' ? [get_option('mpi_package')] : ['mpi', 'mpich']
foreach name : mpi_packages
  last = name == mpi_packages[-1]
  mpi = dependency(name, kwargs: name == 'mpi' ? {'language': 'c'} : {},
    required: last or get_option('mpi').disabled() ? get_option('mpi') : false)
  if mpi.found()
    break
  endif
endforeach
if mpi.found()
  world_dep = declare_dependency(sources: files('mpi/world.c'), dependencies: mpi.as_system())
endif
