test_learners = executable('test-learners', 'test_learners.c', dependencies: test_deps)
test('learners', test_learners, suite: 'unit', timeout: 600)
test('learners-gpu', test_learners, args: 'gpu', suite: 'unit', timeout: 600)
