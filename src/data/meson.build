engine_sources += files(
  'catalogue.c', 'classes.c', 'dataset.c', 'decompress.c', 'dictionary.c', 'doubts.c', 'encode.c',
  'encoding.c', 'generate.c', 'input.c', 'load.c', 'locate.c', 'mapped.c',
  'number.c', 'options.c', 'resolve.c', 'roles.c',
  'scale.c', 'sheet.c', 'split.c', 'verify.c', 'write.c',
  'formats/arff.c', 'formats/array.c', 'formats/cells.c', 'formats/csv.c', 'formats/formats.c',
  'formats/idx.c', 'formats/labels.c', 'formats/libopf.c', 'formats/library.c', 'formats/libsvm.c',
  'formats/matlab_check.c', 'formats/npy.c', 'formats/opf_text.c', 'formats/sniff.c',
  'formats/sniff_header.c', 'formats/vecs.c')
engine_deps += [dependency('zlib'), cc.find_library('bz2', has_headers: 'bzlib.h'),
  dependency('liblzma'), dependency('nettle'), cc.find_library('dl', required: false)]

catalogue = import('fs').read(meson.project_source_root() / 'configs/catalogue.ini')
engine_sources += configure_file(input: 'builtin_catalogue.c.in', output: 'builtin_catalogue.c',
  configuration: {'TEXT': catalogue.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')})

# Downloading is the program's business, so the library leaves it out.
fetch_sources = files('fetch.c', 'tar.c')

# matio and HDF5 are not linked but loaded on demand (formats/library.h), which takes their headers
# and the name under which the loader knows them.
foreach name, reader : {'matio': 'formats/matlab.c', 'hdf5': 'formats/hdf5.c'}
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
