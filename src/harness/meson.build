driver_sources += files(
  'plan/cells.c',
  'plan/config.c',
  'plan/keys.c',
  'plan/methods.c',
  'plan/plan.c',
  'run/agreement.c',
  'run/cell_loop.c',
  'run/estimate.c',
  'run/export.c',
  'run/manifest.c',
  'run/merge.c',
  'run/resume.c',
  'run/rows.c',
  'run/runner.c',
  'store/detail_files.c',
  'store/journal.c',
  'store/store.c',
  'store/table.c',
  'workers/channel.c',
  'workers/gpu_monitor.c',
  'workers/machine.c',
  'workers/pool.c',
  'workers/repeats.c',
  'workers/worker.c',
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
configured_facts = configure_file(input: 'run/build_facts.h.in', output: 'build_facts.h.configured',
  configuration: {'debug': debug_build.to_int(), 'facts': ', '.join(pairs), 'commit': '@VCS_TAG@'})
driver_sources += vcs_tag(input: configured_facts, output: 'build_facts.h', fallback: 'unknown',
  command: ['git', '--git-dir', meson.project_source_root() / '.git',
    '--work-tree', meson.project_source_root(), 'describe', '--always', '--dirty', '--abbrev=12'])
