# The library with its internal names, for the project's own programs. tools/package makes the public ones from it.
add_library(gcnsim_library STATIC
  register.c
  simulator.c
)
target_include_directories(gcnsim_library PUBLIC include)
target_compile_definitions(gcnsim_library PRIVATE GCNSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(gcnsim_library PRIVATE gcnsim_decoder m)

add_subdirectory(support)
add_subdirectory(target)
add_subdirectory(effects)
add_subdirectory(memory)
add_subdirectory(format)
add_subdirectory(loader)
add_subdirectory(assembler)
add_subdirectory(exec)
add_subdirectory(services)
add_subdirectory(report)
add_subdirectory(device)
add_subdirectory(launch)
add_subdirectory(graphics)
add_subdirectory(wave)
add_subdirectory(check)
add_subdirectory(profile)
add_subdirectory(trace)
add_subdirectory(dataflow)
