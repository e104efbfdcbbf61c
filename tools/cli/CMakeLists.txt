# Reading a command's options, which the front ends and the HIP runtime do too.
add_library(gcnsim_options STATIC
  front_end.c
  instrument_options.c
  launch_options.c
  options.c
  output_options.c
)
target_link_libraries(gcnsim_options PUBLIC gcnsim_tools_common)

add_executable(gcnsim
  asm_filter.c
  command_asm.c
  command_debug.c
  command_disasm.c
  command_draw.c
  command_exec.c
  command_info.c
  command_run.c
  command_test.c
  command_trace.c
  command_view.c
  disasm_filter.c
  exec_process.c
  help.c
  input_options.c
  line_filter.c
  main.c
  manual.c
  progress.c
  results.c
  run_stage.c
  saves.c
  shader_info.c
  shader_options.c
  shader_session.c
  source_lines.c
  view_invocation.c
)
set_target_properties(gcnsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gcnsim PRIVATE gcnsim_options gcnsim_tools_test)
