engine_sources += files(
  'boruvka.c',
  'merge.c',
  'minimax.c',
  'sort_edges.c',
)
