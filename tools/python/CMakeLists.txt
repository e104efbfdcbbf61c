# The Python package. Without Python's headers the rest still builds. Put BUILD/python on PYTHONPATH to use it in place.
if(GCNSIM_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()
if(NOT SKBUILD)
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin)
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND AND SKBUILD)
  message(FATAL_ERROR "the package needs the headers of Python 3.11 or later; install python3-dev")
elseif(NOT Python_FOUND)
  message(STATUS "Python's headers were not found, so its package is left out")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/gcnsim)
add_library(gcnsim_python MODULE
  native/arguments.c
  native/array.c
  native/call.c
  native/code.c
  native/launch.c
  native/mapping.c
  native/module.c
  native/results.c
  native/settings.c
  native/shader.c
  native/shader_file.c
  native/simulator.c
  native/wave.c
)
set_target_properties(gcnsim_python PROPERTIES
  OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(gcnsim_python PRIVATE Py_LIMITED_API=0x030b0000)
target_link_libraries(gcnsim_python PRIVATE gcnsim_host Python::Module)
target_link_options(gcnsim_python PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)

# Links give the build folder the layout of a wheel.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gcnsim gcnsim/*)
file(MAKE_DIRECTORY ${package}/bin)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gcnsim/${source} ${package}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_BINARY_DIR}/gcnsim ${package}/bin/gcnsim SYMBOLIC)
set(description ${package}-${PROJECT_VERSION}.dist-info)
file(WRITE ${description}/METADATA "Metadata-Version: 2.1\nName: gcnsim\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${description}/entry_points.txt "[pytest11]\ngcnsim.pytest_plugin = gcnsim.pytest_plugin\n")
add_dependencies(gcnsim_python gcnsim)

if(SKBUILD)
  install(TARGETS gcnsim_python LIBRARY DESTINATION .)
endif()
