test_opf = executable('test-opf', 'test_opf.c', dependencies: test_deps)
test('opf', test_opf, suite: 'unit', timeout: 600)
test('opf-gpu', test_opf, args: 'gpu', suite: 'unit', timeout: 600)
