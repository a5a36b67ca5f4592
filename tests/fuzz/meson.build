# A target NAME is fuzz_NAME.c, with its starting inputs in seeds/NAME/ and, if it helps, a
# dictionary NAME.dict. With -Dfuzz=true it is linked to libFuzzer (see ./run). Otherwise it is a
# test that replays the seeds, among them every input that once found a fault.
fuzz_targets = [
  'cascade',
  'config',
  'data',
  'encoding',
  'image',
  'ini',
  'labels',
  'model',
  'number',
  'results',
  'tar',
  'weights',
]

foreach name : fuzz_targets
  sources = files('fuzz_' + name + '.c', 'fuzz.c')
  if get_option('fuzz')
    executable('fuzz-' + name, sources, dependencies: driver_dep, link_args: '-fsanitize=fuzzer')
  else
    test('seeds-' + name, executable('replay-' + name, sources, 'replay.c', dependencies: driver_dep),
      args: meson.current_source_dir() / 'seeds' / name, env: scratch_in_memory, suite: 'unit')
  endif
endforeach
