engine_sources += files(
  'params.c',
  'trained.c',
)
