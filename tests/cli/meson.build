# Debian's pytest belongs to the system's Python, which need not be the first on the PATH.
pytest = find_program('pytest-3', 'pytest', required: false)
if pytest.found()
  test('cli', pytest, suite: 'cli', timeout: 900, depends: programs,
    args: [meson.current_source_dir(), '-q', '-rs', '-p', 'no:cacheprovider',
      '--junitxml', meson.current_build_dir() / 'pytest.xml'],
    env: {'FORESTBENCH': program.full_path(), 'PYTHONDONTWRITEBYTECODE': '1'})
else
  warning('pytest was not found, so the tests of the command line are left out')
endif
