# The viewer. Without its libraries the rest still builds, and `gcnsim view` says what to install.
pkg_check_modules(VIEWER_LIBRARIES IMPORTED_TARGET sdl2>=2.26 SDL2_ttf>=2.20 fontconfig)
if(NOT VIEWER_LIBRARIES_FOUND)
  message(STATUS "SDL2, SDL2_ttf or fontconfig was not found, so the viewer is left out")
  return()
endif()

add_executable(gcnsim-view
  actions.c
  bars.c
  canvas.c
  expression.c
  font.c
  frame.c
  frame_log.c
  input.c
  keys.c
  main.c
  moves.c
  panels/effect.c
  panels/findings.c
  panels/lanes.c
  panels/listing.c
  panels/memory.c
  panels/picture.c
  panels/scalars.c
  panels/shader.c
  panels/source.c
  panels/test.c
  panels/timeline.c
  panels/variables.c
  panels/vectors.c
  panels/why.c
  pictures.c
  prompt.c
  screenshot.c
  viewport.c
  widgets.c
  window.c
)
set_target_properties(gcnsim-view PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gcnsim-view PRIVATE gcnsim_debug_open PkgConfig::VIEWER_LIBRARIES)
# SDL's headers would otherwise bring in all of the compiler's intrinsics, which is slow.
target_compile_definitions(gcnsim-view PRIVATE SDL_DISABLE_IMMINTRIN_H)
add_dependencies(gcnsim gcnsim-view)
install(TARGETS gcnsim-view)
