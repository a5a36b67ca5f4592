engine_sources += files('params.c', 'registry.c', 'trained.c')
