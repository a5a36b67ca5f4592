test('metric', executable('test-metric', 'test_metric.c', dependencies: test_deps), suite: 'unit')
