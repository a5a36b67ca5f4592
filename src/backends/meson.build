engine_sources += files(
  'gpu/gpu.c',
  'mpi/launch.c',
  'mpi/leader.c',
  'mpi/merge.c',
  'mpi/messages.c',
  'mpi/requests.c',
  'mpi/server.c',
)

# An installed program finds forestbench-mpi by a relative path, so the prefix can be moved.
mpi_install_dir = get_option('libexecdir') / 'forestbench'
libexec_from_bin = mpi_install_dir
foreach folder : get_option('bindir').split('/')
  libexec_from_bin = '..' / libexec_from_bin
endforeach
engine_args += '-DFB_LIBEXEC_FROM_BIN="@0@"'.format(libexec_from_bin)

# Only forestbench-mpi and its tests link MPI.
mpi = dependency('mpi', language: 'c', required: get_option('mpi'))
if mpi.found()
  world_dep = declare_dependency(sources: files('mpi/world.c'), dependencies: mpi.as_system())
endif
