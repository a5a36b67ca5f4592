test_rank = executable('test-rank', 'test_rank.c', dependencies: [driver_dep, test_deps])
test('rank-cpu', test_rank, args: 'cpu', suite: 'unit', timeout: 120)
test('rank-gpu', test_rank, args: 'gpu', suite: ['unit', 'gpu'], timeout: 120)
