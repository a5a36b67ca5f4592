cli_sources = files(
  'cli.c',
  'commands.c',
  'compare.c',
  'complete.c',
  'data_info.c',
  'data_options.c',
  'data_source.c',
  'experiment.c',
  'export.c',
  'export_split.c',
  'help.c',
  'info.c',
  'manual.c',
  'merge.c',
  'method_options.c',
  'neighbors.c',
  'options.c',
  'predict.c',
  'progress.c',
  'report.c',
  'run.c',
  'single_run.c',
  'train.c',
  'worker.c',
)

# Everything of the program but main(), for forestbench, forestbench-mpi and the tests.
driver = static_library('driver', driver_sources, cli_sources, dependencies: driver_deps)
driver_dep = declare_dependency(link_with: driver, dependencies: driver_deps)
