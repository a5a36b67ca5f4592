engine_sources += files('clock.c', 'error.c', 'file.c', 'memory.c', 'random.c', 'text.c',
  'threads.c', 'trace.c')
