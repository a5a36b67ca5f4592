engine_sources += files(
  'boruvka.c',
  'linkage.c',
  'merge.c',
  'minimax.c',
  'reachability.c',
  'sort_edges.c',
  'spanning_tree.c',
)
