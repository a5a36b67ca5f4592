engine_sources += files('gpu.c')
