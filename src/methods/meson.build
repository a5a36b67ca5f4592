engine_sources += files(
  'accuracy.c',
  'learner.c',
  'method.c',
  'method_info.c',
  'params.c',
  'rows.c',
  'trained.c',
)
