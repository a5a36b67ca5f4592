engine_sources += files(
  'clock.c',
  'error.c',
  'file.c',
  'ini.c',
  'memory.c',
  'number.c',
  'process.c',
  'random.c',
  'sort.c',
  'text.c',
  'threads.c',
  'trace.c',
  'unicode.c',
)

# Static where the archive exists, so that a copied program needs one library fewer.
inih = cc.find_library('inih', static: true, has_headers: 'ini.h', required: false)
engine_deps += inih.found() ? inih : dependency('inih')
