if pytest.found()
  test('structure', pytest, suite: 'structure', env: {'PYTHONDONTWRITEBYTECODE': '1'},
    args: [meson.current_source_dir(), '-q', '--tb=short', '-p', 'no:cacheprovider'])
endif
