engine_sources += files(
  'backend.c',
  'index.c',
  'neighbor.c',
  'plain.c',
  'prepared.c',
  'prim.c',
)
