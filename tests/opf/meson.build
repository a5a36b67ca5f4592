test_opf = executable('test-opf', 'test_opf.c', dependencies: test_deps)
test('opf', test_opf, suite: 'unit', timeout: 600)
test('opf-gpu', test_opf, args: 'gpu', suite: 'unit', timeout: 600)

test_reference = executable('test-reference', 'test_reference.c', dependencies: test_deps)
test('reference', test_reference, suite: 'full-size', timeout: 600)
test('reference-gpu', test_reference, args: 'gpu', suite: 'full-size', timeout: 600)
