engine_sources += files('launch.c', 'order.c', 'programs.c')

# An installed program finds forestbench-mpi by a relative path, so the prefix can be moved.
mpi_install_dir = get_option('libexecdir') / 'forestbench'
libexec_from_bin = mpi_install_dir
foreach folder : get_option('bindir').split('/')
  libexec_from_bin = '..' / libexec_from_bin
endforeach
engine_args += '-DFB_LIBEXEC_FROM_BIN="@0@"'.format(libexec_from_bin)
