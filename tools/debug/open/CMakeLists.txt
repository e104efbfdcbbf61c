# What a front end needs to get from its command line to a debugger.
add_library(gcnsim_debug_open STATIC
  session.c
  recording.c
  places.c
  position.c
)
target_link_libraries(gcnsim_debug_open PUBLIC gcnsim_debug_model)
