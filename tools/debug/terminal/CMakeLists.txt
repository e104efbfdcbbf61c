# The program behind `gcnsim debug`.
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)

add_executable(gcnsim-debug
  breakpoints.c
  commands.c
  examine.c
  info.c
  list.c
  main.c
  moves.c
  pictures.c
  position.c
  prompt.c
  shader.c
  stack.c
  test.c
  values.c
  variables.c
  why.c
)
set_target_properties(gcnsim-debug PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gcnsim-debug PRIVATE gcnsim_debug_open PkgConfig::LIBEDIT)
add_dependencies(gcnsim gcnsim-debug)
install(TARGETS gcnsim-debug)
