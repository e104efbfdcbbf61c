# The stand-in for libamdhip64, and the library through which `gcnsim exec` makes programs load it.
set(build_folder ${PROJECT_BINARY_DIR}/hip)
set(install_folder ${CMAKE_INSTALL_LIBDIR}/gcnsim)

# Each export is an alias, or else gets a weak definition that refuses, which a real one replaces.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports.map aliases.txt)
file(STRINGS aliases.txt aliases REGEX "=")
file(STRINGS exports.map lines REGEX "^    [^ ]")
string(REGEX MATCHALL "[A-Za-z0-9_]+" names "${lines}")
set(stubs "#include \"hip/runtime.h\"\n")
set(script "")
foreach(name IN LISTS names)
  if(";${aliases}" MATCHES ";${name}=([A-Za-z0-9_]+)")
    string(APPEND script "${name} = ${CMAKE_MATCH_1};\n")
  else()
    string(APPEND stubs "__attribute__((weak)) hipError_t ${name}(void) { return refuse_call(__func__); } // NOLINT\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT unsupported.c CONTENT "${stubs}")
file(CONFIGURE OUTPUT aliases.ld CONTENT "${script}")

add_library(gcnsim_hip SHARED
  allocation.c
  caller.c
  copy.c
  copy_calls.c
  device.c
  errors.c
  function.c
  graph/capture.c
  graph/dot.c
  graph/executable.c
  graph/graph.c
  graph/node_calls.c
  graph/node_queries.c
  graph/user_object.c
  handles.c
  host_memory.c
  launch.c
  marks.c
  memory.c
  module.c
  module_calls.c
  other_exports.c
  outcome.c
  pointers.c
  pool.c
  properties.c
  queue/event.c
  queue/order.c
  queue/per_thread.c
  queue/queue.c
  queue/signals.c
  queue/stream.c
  queue/transfer.c
  registration.c
  rtc/calls.c
  rtc/program.c
  runtime.c
  save_test.c
  target.c
  texture/array.c
  texture/mipmap.c
  texture/object.c
  texture/reference.c
  watch.c
  ${CMAKE_CURRENT_BINARY_DIR}/unsupported.c
)
set_target_properties(gcnsim_hip PROPERTIES
  OUTPUT_NAME amdhip64 SUFFIX .so.5 LIBRARY_OUTPUT_DIRECTORY ${build_folder}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map;${CMAKE_CURRENT_BINARY_DIR}/aliases.ld")
# The prototypes are in HIP's headers, which the build does without.
target_compile_options(gcnsim_hip PRIVATE -Wno-missing-prototypes -ffunction-sections)
target_link_options(gcnsim_hip PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,-Bsymbolic,--gc-sections,-z,nodelete)
pkg_check_modules(DW REQUIRED IMPORTED_TARGET libdw)
find_package(Threads REQUIRED)
target_link_libraries(gcnsim_hip PRIVATE gcnsim_host PkgConfig::DW Threads::Threads ${CMAKE_DL_LIBS})

file(MAKE_DIRECTORY ${build_folder})
foreach(release 6 7)
  file(CREATE_LINK libamdhip64.so.5 ${build_folder}/libamdhip64.so.${release} SYMBOLIC)
  install(FILES ${build_folder}/libamdhip64.so.${release} DESTINATION ${install_folder})
endforeach()

# It is loaded before everything else, which a sanitizer cannot bear.
add_library(gcnsim_hip_redirect MODULE redirect.c)
set_target_properties(gcnsim_hip_redirect PROPERTIES
  OUTPUT_NAME redirect PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${build_folder})
target_include_directories(gcnsim_hip_redirect PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_options(gcnsim_hip_redirect PRIVATE -fno-sanitize=all -fno-builtin -fno-stack-protector)
target_link_options(gcnsim_hip_redirect PRIVATE -fno-sanitize=all -nostdlib)

install(TARGETS gcnsim_hip gcnsim_hip_redirect LIBRARY DESTINATION ${install_folder})

add_dependencies(gcnsim gcnsim_hip gcnsim_hip_redirect)
target_link_libraries(gcnsim PRIVATE ${CMAKE_DL_LIBS})
