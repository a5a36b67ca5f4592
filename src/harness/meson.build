driver_sources += files(
  'agreement.c',
  'cells.c',
  'channel.c',
  'config.c',
  'estimate.c',
  'export.c',
  'journal.c',
  'keys.c',
  'machine.c',
  'manifest.c',
  'merge.c',
  'plan.c',
  'pool.c',
  'resume.c',
  'rows.c',
  'runner.c',
  'store.c',
  'table.c',
  'worker.c',
)

# What the manifest says about the build.
build_flags = ['-O' + get_option('optimization'), '-std=' + get_option('c_std'), '-ffp-contract=off',
  '-fno-math-errno'] + get_option('c_args')
if get_option('b_sanitize') != 'none'
  build_flags += '-fsanitize=@0@'.format(get_option('b_sanitize'))
endif
facts = {
  'build.compiler': cc.get_id() + ' ' + cc.version(),
  'build.flags': ' '.join(build_flags),
  'build.type': get_option('buildtype'),
}
foreach linked : engine_deps + driver_deps + [mpi]
  if linked.found() and linked.type_name() not in ['internal', 'library']
    if linked.version() != 'unknown'
      facts += {'library.' + linked.name(): linked.version()}
    endif
  endif
endforeach
pairs = []
foreach key, value : facts
  pairs += '{"@0@", "@1@"}'.format(key, value.replace('\\', '\\\\').replace('"', '\\"'))
endforeach
debug_build = (get_option('optimization') in ['0', 'g', '1'] or get_option('b_coverage')
  or get_option('b_sanitize') != 'none')

# The commit is filled in at each build, and the rest when the build is configured.
configured_facts = configure_file(input: 'build_facts.h.in', output: 'build_facts.h.configured',
  configuration: {'debug': debug_build.to_int(), 'facts': ', '.join(pairs), 'commit': '@VCS_TAG@'})
driver_sources += vcs_tag(input: configured_facts, output: 'build_facts.h', fallback: 'unknown',
  command: ['git', '--git-dir', meson.project_source_root() / '.git',
    '--work-tree', meson.project_source_root(), 'describe', '--always', '--dirty', '--abbrev=12'])
