test('core', executable('test-core', 'test_core.c', dependencies: test_deps), suite: 'unit')
test('threads', executable('test-threads', 'test_threads.c', dependencies: test_deps), suite: 'unit')
test('process', executable('test-process', 'test_process.c', dependencies: test_deps), suite: 'unit')
test('option', executable('test-option', 'test_option.c', dependencies: test_deps), suite: 'unit')
