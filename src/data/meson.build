engine_sources += files(
  'catalogue.c', 'classes.c', 'dataset.c', 'decompress.c', 'dictionary.c', 'encode.c', 'encoding.c',
  'generate.c', 'input.c', 'load.c', 'locate.c', 'mapped.c',
  'number.c', 'options.c', 'resolve.c', 'roles.c',
  'scale.c', 'sheet.c', 'split.c', 'write.c',
  'formats/arff.c', 'formats/array.c', 'formats/cells.c', 'formats/csv.c', 'formats/formats.c',
  'formats/idx.c', 'formats/labels.c', 'formats/libopf.c', 'formats/library.c', 'formats/libsvm.c',
  'formats/npy.c', 'formats/opf_text.c', 'formats/sniff.c', 'formats/sniff_header.c',
  'formats/vecs.c')
engine_deps += [dependency('zlib'), cc.find_library('bz2', has_headers: 'bzlib.h'),
  dependency('liblzma'), dependency('nettle'), cc.find_library('dl', required: false)]

catalogue = import('fs').read(meson.project_source_root() / 'configs/catalogue.ini')
engine_sources += configure_file(input: 'builtin_catalogue.c.in', output: 'builtin_catalogue.c',
  configuration: {'TEXT': catalogue.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')})
