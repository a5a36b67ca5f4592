api = static_library('api',
  files(
    'libopf.c',
    'model.c',
    'model_file.c',
    'param_text.c',
    'public.c',
    'search.c',
  ),
  dependencies: [engine_dep, dependency('nettle')], gnu_symbol_visibility: 'hidden')
api_dep = declare_dependency(link_with: api, dependencies: [engine_dep, dependency('nettle')])

# Only what forestbench.h declares is exported: not the engine, nor the CUDA runtime inside it.
library = shared_library('forestbench', objects: api.extract_all_objects(recursive: false),
  dependencies: [engine_dep, dependency('nettle')], link_args: '-Wl,--exclude-libs,ALL',
  version: meson.project_version(), soversion: 0, install: true)

install_headers('../include/forestbench.h')
import('pkgconfig').generate(library,
  description: 'Exact Optimum-Path Forest classifiers and nearest-neighbour search')
