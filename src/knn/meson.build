engine_sources += files('loop.c', 'methods.c')
