api = static_library('api',
  files(
    'libopf.c',
    'model.c',
    'model_file.c',
    'param_text.c',
    'public/classify.c',
    'public/cluster.c',
    'public/contexts.c',
    'public/fit.c',
    'public/knn_index.c',
    'public/models.c',
    'public/queries.c',
    'public/request.c',
    'public/staging.c',
    'search.c',
    'tree.c',
  ),
  dependencies: engine_dep, gnu_symbol_visibility: 'hidden')
api_dep = declare_dependency(link_with: api, dependencies: engine_dep)

# Only what forestbench.h declares is exported: not the engine, nor the CUDA runtime inside it. It is
# never unloaded, because each thread's context is closed by its code when that thread ends.
library_settings = {'objects': api.extract_all_objects(recursive: false), 'dependencies': engine_dep,
  'link_args': ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete']}
if get_option('parts') == 'python'
  subdir_done()
endif

library = shared_library('forestbench', kwargs: library_settings, version: meson.project_version(),
  soversion: 0, install: true)
install_headers('../include/forestbench.h')
import('pkgconfig').generate(library,
  description: 'Exact Optimum-Path Forest classifiers and nearest-neighbour search')
