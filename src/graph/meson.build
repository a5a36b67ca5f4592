engine_sources += files(
  'boruvka.c',
)
