# The files of a folder are compiled as one, because nvcc spends longer on CUDA's own headers than on
# most of them. So their private names must differ. The slowest folders come first.
cuda_folders = {
  'opf': ['published'],
  'tiles': ['pivots', 'regions', 'unfiltered'],
  'filter': ['filter', 'mma', 'wgmma'],
  'runtime': ['memory', 'primitives', 'runtime', 'transfer'],
  'rsfk': ['backend', 'explore', 'forest', 'lineup', 'lists', 'queries', 'rows', 'screen'],
  'search': ['batch', 'direct', 'islands', 'search', 'verify'],
  'graph': ['axes', 'boruvka', 'graph', 'mirrored', 'ordered', 'paths', 'stages'],
  'rank': ['fast', 'fitness', 'published'],
  'tree': ['descend', 'tree'],
  'index': ['duplicates', 'index', 'kd_order', 'rounding'],
  '.': ['build', 'exact', 'kernels'],
}

subdir('toolkit')
