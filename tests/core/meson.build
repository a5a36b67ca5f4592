test('core', executable('test-core', 'test_core.c', dependencies: test_deps), suite: 'unit')
