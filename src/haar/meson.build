# The detector belongs to the program, so that libforestbench needs none of these libraries.
haar_sources = files(
  'boxes.c',
  'cascade.c',
  'generate_cascade.c',
  'generate_frames.c',
  'image/file.c',
  'image/image.c',
  'image/pnm.c',
  'integral.c',
  'methods/absent.c',
  'methods/detector.c',
  'methods/fast.c',
  'methods/opencl_methods.c',
  'methods/plain.c',
  'plan.c',
  'resize.c',
)
haar_deps = [engine_dep]
haar_args = []
haar_found = {}

opencl_text = import('fs').read('../../kernels/opencl/haar.cl')
opencl_source = configure_file(input: 'methods/opencl_source.c.in', output: 'opencl_source.c',
  configuration: {'TEXT': opencl_text.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')})

foreach feature, parts : {
  'png': ['libpng', files('image/png.c')],
  'jpeg': ['libturbojpeg', files('image/jpeg.c')],
  'xml': ['libxml-2.0', files('cascade_xml.c')],
  'opencl': ['OpenCL', [files('methods/opencl.c', 'methods/opencl_device.c', 'methods/opencl_scene.c'), opencl_source]],
}
  package = dependency(parts[0], method: 'pkg-config', version: oldest[parts[0]],
    required: get_option(feature), include_type: 'system')
  if package.found()
    haar_deps += package
    haar_found += {feature: package}
    haar_sources += parts[1]
    haar_args += '-DFB_HAVE_' + feature.to_upper()
  endif
endforeach

haar_kernels = []
foreach name, flags : cpu_builds
  haar_kernels += static_library('haar-' + name, '../../kernels/cpu/haar/kernels.c',
    c_args: [flags, '-DFB_BUILD_TABLE=fb_haar_' + name], include_directories: includes)
endforeach

driver_deps += declare_dependency(link_with: static_library('haar', haar_sources,
  c_args: haar_args, dependencies: haar_deps, link_whole: haar_kernels))
