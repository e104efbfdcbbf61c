# What the programs under tools/ share. Like them, it uses only the public headers and sim/support.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_library(gcnsim_host STATIC
  arguments/argument.c
  arguments/argument_list.c
  arguments/defaults.c
  arguments/image_argument.c
  arguments/raw_kernarg.c
  base/allocate.c
  base/failure.c
  base/file.c
  base/installation.c
  base/interruption.c
  base/number.c
  base/output.c
  base/schedule.c
  base/text.c
  base/xml.c
  base/yaml.c
  base/yaml_reader.c
  base/yaml_writer.c
  compile/assemble.c
  compile/compile.c
  compile/flags.c
  compile/input.c
  compile/toolchain.c
  compile/triton_metadata.c
  data/array_file.c
  data/generate.c
  data/npy.c
  data/text_cells.c
  data/text_doubts.c
  data/text_numbers.c
  data/text_reader.c
  data/text_writer.c
  data/tolerance.c
  data/unwritten.c
  data/values.c
  image/picture.c
  image/sampler.c
  image/texel_files.c
  image/texels.c
  image/texture.c
  image/texture_spec.c
  options/front_end.c
  options/options.c
  options/output_options.c
  report/buffer_printer.c
  report/findings.c
  report/image_printer.c
  report/profile_files.c
  report/profile_report.c
  report/profile_tables.c
  report/trace_text.c
  report/view_command.c
  session/checking.c
  session/journal.c
  session/process.c
  session/session.c
  session/shared_results.c
  session/suppression_writer.c
  session/suppressions.c
  session/totals.c
  session/tracing.c
  settings/code_store.c
  settings/compiler_flags.c
  settings/float_mode.c
  settings/named_memory.c
  settings/pattern.c
  settings/setting.c
  settings/value.c
  shader/attributes.c
  shader/bindings.c
  shader/exports.c
  shader/module/arguments.c
  shader/module/defaults.c
  shader/module/images.c
  shader/module/interface.c
  shader/module/launch.c
  shader/module/names.c
  shader/module/results.c
  shader/module/setup.c
  shader/module/values.c
  shader/request.c
  shader/scene.c
  shader/setup.c
  spirv/field.c
  spirv/glsl.c
  spirv/module.c
  spirv/radv.c
)
target_include_directories(gcnsim_host PUBLIC .. ${PROJECT_SOURCE_DIR})
target_link_libraries(gcnsim_host PUBLIC gcnsim_library PkgConfig::JANSSON PkgConfig::PNG m
  PRIVATE PkgConfig::YAML)

file(RELATIVE_PATH installed_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gcnsim)
set_property(SOURCE base/installation.c PROPERTY COMPILE_DEFINITIONS INSTALLED_FOLDER="${installed_from_program}")
