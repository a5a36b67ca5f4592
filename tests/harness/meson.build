foreach topic : ['checks', 'plan', 'repeats', 'studies', 'table']
  test('harness-' + topic, executable('test-harness-' + topic, 'test_@0@.c'.format(topic),
    dependencies: [driver_dep, test_deps]), suite: 'unit')
endforeach

# For tests/cli/run.
programs += executable('forestbench-faulty', 'faulty.c', dependencies: driver_dep,
  link_args: '-Wl,--wrap=fb_method_find')

# For tests/cli/run/test_run_timing.py, which puts this folder on the library path.
programs += shared_library('nvidia-ml', 'stand_in_nvml.c', soversion: 1, gnu_symbol_visibility: 'default',
  c_args: '-Wno-missing-prototypes')
