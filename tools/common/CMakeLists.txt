# What the programs under tools/ share. Like them, it reaches the simulator through its public headers only.
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(gcnsim_tools_common STATIC
  failure.c
  input.c
  text.c
)
target_include_directories(gcnsim_tools_common PUBLIC ..)
target_link_libraries(gcnsim_tools_common PUBLIC gcnsim::gcnsim PkgConfig::JANSSON m)
