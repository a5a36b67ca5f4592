engine_sources += files(
  'check.c',
  'index.c',
  'plain.c',
)
