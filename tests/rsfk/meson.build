test_rsfk = executable('test-rsfk', 'test_rsfk.c', dependencies: test_deps)
foreach kernel : ['', 'half', 'float']
  test(('rsfk-cuda ' + kernel).strip(), test_rsfk, args: ['rsfk-cuda', kernel], suite: ['unit', 'gpu'])
endforeach
test('rsfk-cpu', test_rsfk, args: 'rsfk-cpu', suite: 'unit', timeout: 300)
test('recall', executable('test-recall', 'test_recall.c', dependencies: [test_deps, api_dep]),
  suite: 'unit')
