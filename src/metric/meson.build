engine_sources += files('check.c', 'distance.c', 'metric.c', 'precomputed.c', 'prepare.c')
