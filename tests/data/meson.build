# Every file written is synced, which takes seconds in all on a disk.
scratch_in_memory = import('fs').is_dir('/dev/shm') ? {'TMPDIR': '/dev/shm'} : {}

foreach name : ['ini', 'number', 'scale', 'split', 'unicode', 'write']
  test('data-' + name,
    executable('test-data-' + name, 'test_' + name + '.c', dependencies: test_deps),
    env: scratch_in_memory, suite: 'unit')
endforeach
