engine_sources += files('boruvka.c', 'cuda.c', 'cuda_fast.c', 'fast.c', 'forest.c', 'mst.c',
  'on_scan.c', 'published.c', 'traditional.c')
