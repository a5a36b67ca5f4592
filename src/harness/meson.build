driver_sources += files('store.c', 'table.c')
