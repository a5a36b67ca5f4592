executable('parse-speed', 'parse_speed.c', dependencies: readers_dep, build_by_default: false)
