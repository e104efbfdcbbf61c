# What the programs under tools/ share. Like them, it reaches the simulator through its public headers only.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_library(gcnsim_tools_common STATIC
  argument.c
  argument_list.c
  assemble.c
  buffer_printer.c
  checking.c
  compile.c
  defaults.c
  failure.c
  file.c
  findings.c
  generate.c
  image_argument.c
  image_printer.c
  input.c
  instruments.c
  interruption.c
  npy.c
  output.c
  picture.c
  profile_files.c
  profile_report.c
  profile_tables.c
  profiling.c
  sampler.c
  shortage.c
  suppression_writer.c
  suppressions.c
  texel_files.c
  texels.c
  text.c
  texture.c
  texture_spec.c
  toolchain.c
  trace_text.c
  tracing.c
  values.c
  view_command.c
  yaml.c
  yaml_reader.c
)
target_include_directories(gcnsim_tools_common PUBLIC ..)
target_link_libraries(gcnsim_tools_common PUBLIC gcnsim_library PkgConfig::JANSSON PkgConfig::PNG m
  PRIVATE PkgConfig::YAML)
