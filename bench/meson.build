executable('parse-speed', 'parse_speed.c', dependencies: engine_dep, build_by_default: false)
