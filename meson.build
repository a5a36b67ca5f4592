project('forestbench', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')

# The oldest versions that will do, which docs/getting-started.md lists too.
oldest = {
  'gcc': '>=9', 'clang': '>=11',
  'nettle': '>=3.4', 'zlib': '>=1.2.11', 'liblzma': '>=5.2', 'libutf8proc': '>=2.1',
  'libarchive': '>=3.3', 'hdf5': '>=1.10', 'matio': '>=1.5.17',
  'libpng': '>=1.6', 'libturbojpeg': '>=2.0', 'libxml-2.0': '>=2.9', 'OpenCL': '>=1.2',
  'cmocka': '>=1.1.5',
}
if not cc.version().version_compare(oldest.get(cc.get_id(), '>=0'))
  error('@0@ @1@ is too old; the build needs @2@'.format(cc.get_id(), cc.version(), oldest[cc.get_id()]))
endif

# The distance is defined without fused multiply-adds (docs/methods.md).
add_project_arguments('-ffp-contract=off', '-fno-math-errno', '-fopenmp-simd', '-D_GNU_SOURCE',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla', language: 'c')

add_project_arguments('-DFB_VERSION="@0@"'.format(meson.project_version()), language: 'c')

includes = include_directories('src', 'src/include', 'kernels')

# Each folder adds its own files and dependencies to these lists.
engine_sources = []
engine_parts = []
engine_args = []
engine_deps = [cc.find_library('m'), dependency('threads'), dependency('iconv')]

subdir('src/core')
subdir('src/data')
subdir('src/metric')
subdir('src/index')
subdir('kernels/cpu')
subdir('kernels/cuda')
subdir('src/backends')
subdir('src/graph')
subdir('src/methods')
subdir('src/learners')
subdir('src/launch')

engine = static_library('engine', engine_sources, c_args: engine_args, link_whole: engine_parts,
  include_directories: includes, dependencies: engine_deps, gnu_symbol_visibility: 'hidden')
engine_dep = declare_dependency(link_with: engine, include_directories: includes,
  dependencies: engine_deps)

subdir('src/api')
if get_option('parts') == 'python'
  subdir('src/python')
endif
if get_option('parts') != 'all'
  subdir_done()
endif

readers = static_library('readers', reader_sources, c_args: reader_args,
  dependencies: [engine_dep, reader_deps])
readers_dep = declare_dependency(link_with: readers, dependencies: [engine_dep, reader_deps])

driver_sources = []
driver_deps = [api_dep, readers_dep]

subdir('src/haar')
subdir('src/rank')
subdir('src/studies')
subdir('src/harness')
subdir('src/report')
subdir('src/cli')

# Declared here so that it lands at the top of the build folder.
program = executable('forestbench', 'src/cli/main.c', dependencies: driver_dep, install: true)
programs = [program]
if mpi.found()
  programs += executable('forestbench-mpi', 'src/cli/main_mpi.c',
    dependencies: [driver_dep, world_dep], install: true, install_dir: mpi_install_dir)
endif
alias_target('programs', programs)

# The program writes its own manual page, which a cross build cannot ask it to do.
if meson.can_run_host_binaries()
  custom_target('manual', command: [program, 'manual'], capture: true, output: 'forestbench.1',
    install: true, install_dir: get_option('mandir') / 'man1')
endif

share = get_option('datadir')
install_subdir('configs', install_dir: share / 'forestbench', exclude_files: 'catalogue.ini')
install_subdir('bench/adapters', install_dir: share / 'forestbench/bench',
  exclude_directories: '__pycache__')
install_data('configs/catalogue.ini', 'scripts/knn-mpi.sbatch', install_dir: share / 'forestbench')
install_subdir('plots', install_dir: share / 'forestbench', exclude_files: 'meson.build')
install_subdir('docs', install_dir: share / 'doc/forestbench', strip_directory: true)
install_data('LICENSE', 'CITATION.cff', install_dir: share / 'doc/forestbench')
install_data('scripts/completion.bash', rename: 'forestbench',
  install_dir: share / 'bash-completion/completions')

subdir('bench')

cmocka = dependency('cmocka', version: oldest['cmocka'], required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
