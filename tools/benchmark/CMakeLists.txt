add_executable(trace_jumps trace_jumps.c)
target_link_libraries(trace_jumps PRIVATE gcnsim::gcnsim)
