python = import('python').find_installation()
package = python.get_install_dir(pure: false) / 'forestbench'

# ctypes loads it, so the build needs none of Python's headers.
shared_module('forestbench', kwargs: library_settings, install: true, install_dir: package)

python.install_sources(
  files(
    'forestbench/__init__.py',
    'forestbench/_arrays.py',
    'forestbench/_base.py',
    'forestbench/_classifiers.py',
    'forestbench/_clustering.py',
    'forestbench/_context.py',
    'forestbench/_dlpack.py',
    'forestbench/_handles.py',
    'forestbench/_library.py',
    'forestbench/_loading.py',
    'forestbench/_methods.py',
    'forestbench/_neighbors.py',
    'forestbench/py.typed',
  ),
  subdir: 'forestbench', pure: false)
