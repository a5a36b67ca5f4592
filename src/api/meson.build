api = static_library('api',
  files(
    'libopf.c',
    'model.c',
    'model_file.c',
    'param_text.c',
    'public.c',
    'search.c',
    'tree.c',
    'thread_context.c',
  ),
  dependencies: engine_dep, gnu_symbol_visibility: 'hidden')
api_dep = declare_dependency(link_with: api, dependencies: engine_dep)

# Only what forestbench.h declares is exported: not the engine, nor the CUDA runtime inside it. It is
# never unloaded, because each thread's context is closed by its code when that thread ends.
library = shared_library('forestbench', objects: api.extract_all_objects(recursive: false),
  dependencies: engine_dep, link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  version: meson.project_version(), soversion: 0, install: true)

install_headers('../include/forestbench.h')
import('pkgconfig').generate(library,
  description: 'Exact Optimum-Path Forest classifiers and nearest-neighbour search')
