# Meson's own CUDA language misses .cuh changes and names targets that nvcc 13 rejects, so each
# .cu file is a custom target, linked by the C compiler.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

toolkit = run_command(files('check.sh'), nvcc.full_path(), check: false)
if toolkit.returncode() != 0
  if get_option('cuda').enabled()
    error(toolkit.stderr())
  endif
  warning('building without CUDA: ' + toolkit.stderr())
  subdir_done()
endif

# Code for one target runs on the later cards of its family, so one per family is enough. Newer
# cards compile the PTX when the program first starts.
known_targets = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
gpu_targets = get_option('gpu_targets')
if gpu_targets.length() == 0
  foreach target : ['60', '70', '75', '80', '90', '100', '120']
    if known_targets.contains('sm_' + target)
      gpu_targets += target
    endif
  endforeach
endif

nvcc_args = ['-std=c++17', '-O3', '-lineinfo', '--fmad=false', '--extended-lambda', '--threads=2',
  '-Xcompiler=-fPIC,-fopenmp,-fvisibility=hidden,-ffp-contract=off,-Wall,-Wextra',
  '-Xfatbin=-compress-all', '-gencode=arch=compute_75,code=compute_75']
foreach target : gpu_targets
  # Hopper's warpgroup instructions need the target 90a.
  name = target == '90' ? '90a' : target
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(name)
endforeach
if gpu_targets.contains('60') or gpu_targets.contains('70')
  nvcc_args += '-Wno-deprecated-gpu-targets'
endif
if get_option('werror')
  nvcc_args += ['--Werror=all-warnings', '-Xcompiler=-Werror']
endif
foreach folder : ['src', 'src/include', 'kernels']
  nvcc_args += '-I' + meson.project_source_root() / folder
endforeach

foreach file : cuda_files
  engine_sources += custom_target(file.underscorify(),
    input: '..' / file, output: file.underscorify() + '.o', depfile: file.underscorify() + '.d',
    command: [nvcc, nvcc_args, '-MMD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

engine_args += '-DFB_HAVE_CUDA'
engine_deps += declare_dependency(link_args: [toolkit.stdout().strip(), '-lstdc++', '-ldl', '-lrt'])
summary('GPU targets', ' '.join(gpu_targets))
