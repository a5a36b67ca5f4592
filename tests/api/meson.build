# Linked as a user's program is: to the shared library, and so to nothing but the public API.
foreach name : ['library', 'learning', 'guest']
  test(name, executable('test-' + name, 'test_' + name + '.c', link_with: library,
    dependencies: test_deps), suite: 'unit')
endforeach
test('models', executable('test-models', 'test_models.c', dependencies: [test_deps, api_dep]),
  suite: 'unit')
test('timed-calls', executable('test-timed-calls', 'test_timed_calls.c',
  dependencies: [test_deps, api_dep]), suite: 'unit')
