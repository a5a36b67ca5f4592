engine_sources += files('check.c', 'plain.c', 'scan.c')
