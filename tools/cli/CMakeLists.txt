add_library(gcnsim_commands STATIC
  command_disasm.c
  command_info.c
  help.c
  input_options.c
  launch_options.c
  options.c
  progress.c
  saves.c
  command_run.c
)
target_link_libraries(gcnsim_commands PUBLIC gcnsim_tools_common)

add_executable(gcnsim main.c)
set_target_properties(gcnsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gcnsim PRIVATE gcnsim_commands)
