engine_sources += files(
  'backend.c',
  'copies.c',
  'index.c',
  'neighbor.c',
  'plain.c',
  'prepared.c',
  'prim.c',
)
