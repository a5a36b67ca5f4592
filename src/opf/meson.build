engine_sources += files('forest.c', 'mst.c', 'published.c', 'traditional.c')
