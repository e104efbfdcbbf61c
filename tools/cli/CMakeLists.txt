add_library(gcnsim_commands STATIC
  command_disasm.c
  command_info.c
  command_run.c
  help.c
  input_options.c
  launch_options.c
  options.c
  progress.c
  saves.c
)
target_link_libraries(gcnsim_commands PUBLIC gcnsim_tools_common)

add_executable(gcnsim main.c)
set_target_properties(gcnsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gcnsim PRIVATE gcnsim_commands)

# The run command links only with the engine.
get_target_property(library_sources gcnsim_library SOURCES)
if(library_sources MATCHES "dispatch\\.c")
  target_compile_definitions(gcnsim PRIVATE GCNSIM_HAS_ENGINE)
endif()
