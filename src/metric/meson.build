engine_sources += files('check.c', 'metric.c')
