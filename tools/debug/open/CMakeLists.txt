# What a front end needs to get from its command line to a debugger. It adds its own cli/command_NAME.c.
add_library(gcnsim_debug_open STATIC
  opening.c
  recording.c
  spot.c
)
target_link_libraries(gcnsim_debug_open PUBLIC gcnsim_debug_model gcnsim_options)
