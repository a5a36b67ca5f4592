test_haar = executable('test-haar', 'test_haar.c', dependencies: [driver_dep, test_deps])
test('haar-cpu', test_haar, args: 'cpu', suite: 'unit', timeout: 120)
# Not in the suite that runs under the sanitizers, which cannot see into a driver.
test('haar-opencl', test_haar, args: 'opencl', suite: 'opencl', timeout: 600)

if 'opencl' in haar_found
  test('opencl-choice', executable('test-opencl-choice', 'test_opencl_choice.c',
    '../../src/haar/methods/opencl_device.c', dependencies: [test_deps, haar_found['opencl']]),
    suite: 'unit')
endif
