executable('parse-speed', 'parse_speed.c', dependencies: readers_dep, build_by_default: false)
executable('one-row', 'library/one_row.c', dependencies: [api_dep, readers_dep])
