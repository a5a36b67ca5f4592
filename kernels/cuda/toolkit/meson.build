# Meson's own CUDA language misses .cuh changes and names targets that nvcc 13 rejects, so each
# folder is a custom target, linked by the C compiler.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if not nvcc.found()
  subdir_done()
endif

cuda_libraries = ['-lstdc++', '-ldl', '-lrt', '-lpthread']
probe = meson.current_build_dir() / 'probe.o'
toolkit = run_command(files('check.sh'), nvcc.full_path(), probe, check: false)
cudart = toolkit.stdout().strip()
unusable = toolkit.stderr().strip()
if toolkit.returncode() == 0
  links = cc.links('void launch_probe(void); int main(void) { launch_probe(); }',
    args: [probe, cudart, cuda_libraries], name: 'Code from nvcc')
  unusable = links ? '' : 'the C compiler cannot link what nvcc makes; use one GCC for both'
endif
if toolkit.returncode() != 0 or not links
  if get_option('cuda').enabled()
    error(unusable)
  endif
  warning('building without CUDA: ' + unusable)
  summary('CUDA', 'no: ' + unusable.split('\n')[0])
  subdir_done()
endif

chosen = run_command(files('targets.sh'), nvcc.full_path(), get_option('gpu_targets'), check: false)
if chosen.returncode() != 0
  error(chosen.stderr())
endif
gpu_targets = chosen.stdout().split('\n')[0].split()
ptx_targets = chosen.stdout().split('\n')[1].split()

nvcc_args = ['-std=c++17', '-O3', '-lineinfo', '--fmad=false', '--extended-lambda', '--threads=2',
  '-Xcompiler=-fPIC,-fvisibility=hidden,-ffp-contract=off,-Wall,-Wextra',
  '-Xfatbin=-compress-all']
foreach target : ptx_targets
  nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(target)
endforeach
foreach target : gpu_targets
  # Hopper's warpgroup instructions need the target 90a.
  name = target == '90' ? '90a' : target
  nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(name)
endforeach
if gpu_targets.length() > 0 and gpu_targets[0].to_int() < 75
  nvcc_args += '-Wno-deprecated-gpu-targets'
endif
if get_option('werror')
  nvcc_args += ['--Werror=all-warnings', '-Xcompiler=-Werror']
endif
foreach folder : ['src', 'src/include', 'kernels']
  nvcc_args += '-I' + meson.project_source_root() / folder
endforeach

# In a header, because nvcc splits a definition on its command line at commas.
configure_file(output: 'gpu_targets.h',
  configuration: {'FB_GPU_TARGETS': '"@0@"'.format(','.join(gpu_targets))})
nvcc_args += ['-include', meson.current_build_dir() / 'gpu_targets.h']

foreach folder, names : cuda_folders
  lines = []
  foreach name : names
    lines += '#include "cuda/@0@/@1@.cu"'.format(folder, name)
  endforeach
  unit = 'cuda_' + folder.underscorify()
  source = configure_file(input: 'folder.cu.in', output: unit + '.cu',
    configuration: {'FOLDER': folder, 'INCLUDES': '\n'.join(lines)})
  engine_sources += custom_target(unit, input: source, output: unit + '.o', depfile: unit + '.d',
    command: [nvcc, nvcc_args, '-MMD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
endforeach

engine_args += '-DFB_HAVE_CUDA'
engine_deps += declare_dependency(link_args: [cudart] + cuda_libraries)
summary({'GPU targets': gpu_targets, 'PTX for later cards': ptx_targets}, list_sep: ' ')
