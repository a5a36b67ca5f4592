# The files of this folder belong to the library, and need only libc.
engine_sources += files(
  'dataset.c',
  'dictionary.c',
  'encoding.c',
  'generate.c',
  'locate.c',
  'options.c',
  'refit.c',
  'scale.c',
  'split.c',
)

if get_option('parts') != 'all'
  subdir_done()
endif

# Its subfolders read and write files, and only the program links them. In the order of their
# includes: io, table, encode, warnings, formats, write, sources.
reader_sources = files(
  'distances.c',
  'encode/classes.c',
  'encode/encode.c',
  'encode/fit.c',
  'encode/marks.c',
  'encode/omit.c',
  'formats/array.c',
  'formats/binary/fbin.c',
  'formats/binary/idx.c',
  'formats/binary/libopf.c',
  'formats/binary/libopf_distances.c',
  'formats/binary/mapped.c',
  'formats/binary/npy.c',
  'formats/binary/vecs.c',
  'formats/containers/choose.c',
  'formats/containers/container.c',
  'formats/containers/matlab_check.c',
  'formats/containers/npz.c',
  'formats/containers/optional_library.c',
  'formats/containers/plain_file.c',
  'formats/containers/read.c',
  'formats/containers/unpack.c',
  'formats/text/arff.c',
  'formats/text/arff_header.c',
  'formats/text/cells.c',
  'formats/text/csv.c',
  'formats/text/labels.c',
  'formats/text/libsvm.c',
  'formats/text/libsvm_size.c',
  'formats/text/lines.c',
  'formats/text/opf_text.c',
  'formats/text/orange.c',
  'formats/text/records.c',
  'formats/text/rows.c',
  'formats/text/sniff.c',
  'formats/text/sniff_header.c',
  'formats/text/sniff_mark.c',
  'formats/text/store.c',
  'io/checksum.c',
  'io/decompress.c',
  'io/dynamic.c',
  'io/input.c',
  'io/tar.c',
  'sources/account.c',
  'sources/catalogue.c',
  'sources/fetch.c',
  'sources/load.c',
  'sources/recognise.c',
  'sources/resolve.c',
  'sources/transfer.c',
  'sources/verify.c',
  'table/match.c',
  'table/raw_table.c',
  'table/roles.c',
  'warnings/features.c',
  'warnings/labels.c',
  'warnings/spellings.c',
  'write/write.c',
)
reader_args = []
nettle = dependency('nettle', version: oldest['nettle'])
reader_deps = [dependency('zlib', version: oldest['zlib']), cc.find_library('bz2', has_headers: 'bzlib.h'),
  dependency('liblzma', version: oldest['liblzma']), nettle, cc.find_library('dl', required: false)]

catalogue = import('fs').read(meson.project_source_root() / 'configs/catalogue.ini')
reader_sources += configure_file(input: 'sources/builtin_catalogue.c.in', output: 'builtin_catalogue.c',
  configuration: {'TEXT': catalogue.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')})

# These are not linked but loaded on demand (io/dynamic.h), which takes their headers and the name
# under which the loader knows them.
found_readers = []
foreach name, parts : {
  'archive': ['libarchive', 'io/archive.c'],
  'hdf5': ['hdf5', 'formats/containers/hdf5.c'],
  'matio': ['matio', 'formats/containers/matlab.c'],
}
  if get_option(name).disabled()
    continue
  endif
  # Some builds of HDF5 come without a pkg-config file, which hides matio's too.
  package = dependency(parts[0], method: 'pkg-config', required: false, include_type: 'system')
  if package.found()
    usable = package.version().version_compare(oldest[parts[0]])
  else
    usable = cc.has_header(name + '.h')
  endif
  objdump = find_program('objdump', required: get_option(name))
  if not usable or not objdump.found()
    assert(not get_option(name).enabled(), 'found no @0@ @1@'.format(parts[0], oldest[parts[0]]))
    continue
  endif
  paths = package.found() ? [package.get_variable('libdir', default_value: '') / 'lib' + name + '.so'] : []
  foreach file : ['lib' + name + '_serial.so', 'lib' + name + '.so']
    paths += run_command(cc.cmd_array(), '-print-file-name=' + file, check: false).stdout().strip()
  endforeach
  headers = run_command(objdump, '-p', paths, check: false).stdout().split('SONAME')
  if headers.length() > 1
    found_readers += name
    reader_args += '-DFB_@0@_SONAME="@1@"'.format(name.to_upper(), headers[1].split()[0])
    reader_sources += files(parts[1])
    reader_deps += package.partial_dependency(compile_args: true, includes: true)
  elif get_option(name).enabled()
    error('cannot find the shared library of ' + name)
  endif
endforeach
if 'archive' not in found_readers
  reader_sources += files('io/archive_absent.c')
endif

package = dependency('libxml-2.0', method: 'pkg-config', required: get_option('xml'),
  include_type: 'system')
if package.found()
  reader_args += '-DFB_HAVE_XML'
  reader_sources += files('formats/containers/xlsx/part.c', 'formats/containers/xlsx/sheet.c',
    'formats/containers/xlsx/workbook.c')
  reader_deps += package
endif
