engine_sources += files(
  'method.c',
  'method_info.c',
  'params.c',
  'trained.c',
)
