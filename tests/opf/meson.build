test_opf = executable('test-opf', 'test_opf.c', dependencies: test_deps)
test('opf', test_opf, suite: 'unit', timeout: 600)
test('opf-gpu', test_opf, args: 'gpu', suite: 'unit', timeout: 600)

test_reference = executable('test-reference', 'test_reference.c', dependencies: test_deps)
test('reference', test_reference, suite: 'full-size', timeout: 600)
test('reference-gpu', test_reference, args: 'gpu', suite: 'full-size', timeout: 600)

test('small-card', executable('test-small-card', 'test_small_card.c', dependencies: test_deps),
  suite: 'unit', timeout: 600)

# As on a Turing card: the driver compiles the compute_75 PTX, which has no Hopper instructions, and
# whose kernels are held to 64 KB of shared memory when they are built.
test('opf-gpu-ptx', test_opf, args: 'gpu', env: {'CUDA_FORCE_PTX_JIT': '1'}, suite: 'unit',
  timeout: 600)
