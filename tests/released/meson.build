# Programs that were linked to 0.1.0 ask for libforestbench.so.0.
test('released-soname', find_program('test'), suite: 'unit', depends: library,
  args: ['-e', import('fs').parent(library.full_path()) / 'libforestbench.so.0'])
test('released-program', executable('test-released-program', 'test_program.c', link_with: library,
  c_args: '-DRELEASED="@0@"'.format(meson.current_source_dir() / '0.1.0'), dependencies: cmocka),
  suite: 'unit')
