# Linked as a user's program is: to the shared library, and so to nothing but the public API.
test('library', executable('test-library', 'test_library.c', link_with: library,
  dependencies: test_deps), suite: 'unit')
test('models', executable('test-models', 'test_models.c', dependencies: [test_deps, api_dep]),
  suite: 'unit')
test('timed-calls', executable('test-timed-calls', 'test_timed_calls.c',
  dependencies: [test_deps, api_dep]), suite: 'unit')
