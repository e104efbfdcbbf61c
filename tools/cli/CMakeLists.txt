add_executable(gcnsim
  command_asm.c
  command_debug.c
  command_disasm.c
  command_draw.c
  command_exec.c
  command_info.c
  command_run.c
  command_test.c
  draw_options.c
  command_trace.c
  command_view.c
  front_end.c
  help.c
  input_options.c
  instrument_options.c
  launch_options.c
  line_filter.c
  main.c
  manual.c
  options.c
  progress.c
  saves.c
  trace_text.c
  shader_info.c
)
set_target_properties(gcnsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gcnsim PRIVATE gcnsim_tools_test gcnsim_tools_common)
