test('trees', executable('test-trees', 'test_trees.c', dependencies: test_deps), suite: 'unit')
