engine_sources += files(
  'learners.c',
  'methods.c',
  'neighbors/neighbors.c',
  'opf/forest.c',
  'opf/margins.c',
  'opf/predecessors.c',
  'opf/published.c',
  'opf/supervised.c',
)
