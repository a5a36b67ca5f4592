test_rsfk = executable('test-rsfk', 'test_rsfk.c', dependencies: test_deps)
foreach kernel : ['', 'half', 'float']
  test(('rsfk-cuda ' + kernel).strip(), test_rsfk, args: ['rsfk-cuda', kernel], suite: ['unit', 'gpu'])
endforeach
test('rsfk-cpu', test_rsfk, args: 'rsfk-cpu', suite: 'unit', timeout: 300)
