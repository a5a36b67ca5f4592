foreach name : ['escape', 'figures', 'gate', 'statistics']
  test('report-' + name,
    executable('test-report-' + name, 'test_' + name + '.c', dependencies: [test_deps, driver_dep]),
    suite: 'unit')
endforeach
