engine_sources += files(
  'dataset.c',
  'dictionary.c',
  'encode/classes.c',
  'encode/encode.c',
  'encode/roles.c',
  'encode/warnings.c',
  'encoding.c',
  'formats/array.c',
  'formats/binary/idx.c',
  'formats/binary/libopf.c',
  'formats/binary/mapped.c',
  'formats/binary/matlab_check.c',
  'formats/binary/npy.c',
  'formats/binary/optional_library.c',
  'formats/binary/vecs.c',
  'formats/formats.c',
  'formats/raw_table.c',
  'formats/text/arff.c',
  'formats/text/cells.c',
  'formats/text/csv.c',
  'formats/text/labels.c',
  'formats/text/libsvm.c',
  'formats/text/opf_text.c',
  'formats/text/sniff.c',
  'formats/text/sniff_header.c',
  'generate.c',
  'io/decompress.c',
  'io/input.c',
  'locate.c',
  'options.c',
  'scale.c',
  'sources/catalogue.c',
  'sources/load.c',
  'sources/resolve.c',
  'sources/verify.c',
  'split.c',
  'write/write.c',
)
engine_deps += [dependency('zlib'), cc.find_library('bz2', has_headers: 'bzlib.h'),
  dependency('liblzma'), dependency('nettle'), cc.find_library('dl', required: false)]

catalogue = import('fs').read(meson.project_source_root() / 'configs/catalogue.ini')
engine_sources += configure_file(input: 'sources/builtin_catalogue.c.in', output: 'builtin_catalogue.c',
  configuration: {'TEXT': catalogue.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')})

# Downloading is the program's business, so the library leaves it out.
fetch_sources = files('sources/fetch.c', 'io/tar.c')

# matio and HDF5 are not linked but loaded on demand (formats/library.h), which takes their headers
# and the name under which the loader knows them.
foreach name, reader : {'matio': 'formats/binary/matlab.c', 'hdf5': 'formats/binary/hdf5.c'}
  package = dependency(name, method: 'pkg-config', required: get_option(name), include_type: 'system')
  objdump = find_program('objdump', required: get_option(name))
  if not package.found() or not objdump.found()
    continue
  endif
  paths = [package.get_variable('libdir', default_value: '') / 'lib' + name + '.so']
  foreach file : ['lib' + name + '_serial.so', 'lib' + name + '.so']
    paths += run_command(cc.cmd_array(), '-print-file-name=' + file, check: false).stdout().strip()
  endforeach
  headers = run_command(objdump, '-p', paths, check: false).stdout().split('SONAME')
  if headers.length() > 1
    engine_args += '-DFB_@0@_SONAME="@1@"'.format(name.to_upper(), headers[1].split()[0])
    engine_sources += files(reader)
    engine_deps += package.partial_dependency(compile_args: true, includes: true)
  elif get_option(name).enabled()
    error('cannot find the shared library of ' + name)
  endif
endforeach
