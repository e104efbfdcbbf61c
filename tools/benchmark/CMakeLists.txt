add_executable(trace_jumps trace_jumps.c)
target_link_libraries(trace_jumps PRIVATE gcnsim_library)

add_executable(launch_cost launch_cost.c)
target_link_libraries(launch_cost PRIVATE gcnsim_library)
