engine_sources += files(
  'method_info.c',
  'params.c',
  'trained.c',
)
