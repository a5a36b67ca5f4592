test_scan = executable('test-scan', 'test_scan.c', dependencies: test_deps)
test('scan', test_scan, suite: 'unit', timeout: 600)
test('scan-gpu', test_scan, args: 'gpu', suite: 'unit', timeout: 600)
