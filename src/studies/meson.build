driver_sources += files(
  'bundle.c',
  'check_forest.c',
  'check_neighbors.c',
  'classify.c',
  'digest.c',
  'inputs.c',
  'knn.c',
  'knn_inputs.c',
  'probes.c',
  'registry.c',
  'scaling.c',
  'scores.c',
  'settings.c',
  'splits.c',
  'study.c',
  'variants.c',
)
driver_deps += dependency('nettle')
