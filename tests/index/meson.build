test_index = executable('test-index', 'test_index.c', dependencies: test_deps)
test('index', test_index, suite: 'unit', timeout: 600)
test('index-gpu', test_index, args: 'gpu', suite: 'unit', timeout: 600)
test('gpu-routes', executable('test-gpu-routes', 'test_gpu_routes.c', dependencies: test_deps),
  suite: ['unit', 'gpu'], timeout: 600)
