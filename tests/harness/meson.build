foreach topic : ['checks', 'plan', 'studies', 'table']
  test('harness-' + topic, executable('test-harness-' + topic, 'test_@0@.c'.format(topic),
    dependencies: [driver_dep, test_deps]), suite: 'unit')
endforeach

# For tests/cli/test_run*.py.
programs += executable('forestbench-faulty', 'faulty.c', dependencies: driver_dep,
  link_args: '-Wl,--wrap=fb_method_find')
