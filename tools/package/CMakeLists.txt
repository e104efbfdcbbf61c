# libgcnsim as users get it, and the rules that install and pack everything.
include(CMakePackageConfigHelpers)

# Both libraries are made from one object, in which only gcnsim_* symbols are left global. So the short names
# inside, and libiberty's, cannot clash with a program's own.
set(sealed ${CMAKE_CURRENT_BINARY_DIR}/gcnsim.o)
add_custom_command(OUTPUT ${sealed}
  COMMAND ${CMAKE_LINKER} -r -o ${sealed}.open --whole-archive $<TARGET_FILE:gcnsim_library>
          $<TARGET_FILE:gcnsim_decoder> $<TARGET_FILE:gcnsim_isa> --no-whole-archive ${IBERTY_LIBRARY}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=gcnsim_* ${sealed}.open ${sealed}
  DEPENDS gcnsim_library gcnsim_decoder gcnsim_isa
  COMMENT "Hiding the library's internal symbols"
  VERBATIM)
add_custom_target(gcnsim_sealed DEPENDS ${sealed})

set(system_libraries ${LOADER_LIBRARIES_LDFLAGS} -lpthread -lm)
list(REMOVE_DUPLICATES system_libraries)

function(add_public_library target kind export_name)
  add_library(${target} ${kind} ${sealed})
  add_dependencies(${target} gcnsim_sealed)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME gcnsim EXPORT_NAME ${export_name} LINKER_LANGUAGE C)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sim/include>)
  target_link_libraries(${target} PRIVATE ${system_libraries})
  install(TARGETS ${target} EXPORT gcnsim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

add_public_library(gcnsim_shared SHARED gcnsim)
add_public_library(gcnsim_static STATIC static)
add_library(gcnsim::gcnsim ALIAS gcnsim_shared)
add_library(gcnsim::static ALIAS gcnsim_static)
add_executable(gcnsim::program ALIAS gcnsim)
# Structures may grow in a minor release, so a program is rebuilt for it.
set_target_properties(gcnsim_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(gcnsim PROPERTIES EXPORT_NAME program)
include(gcnsim-add-tests.cmake)

install(TARGETS gcnsim EXPORT gcnsim)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/sim/include/ TYPE INCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/kernels TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE
  TYPE DOC)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME gcnsim)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gcnsim)
write_basic_package_version_file(gcnsim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT gcnsim NAMESPACE gcnsim:: FILE gcnsim-targets.cmake DESTINATION ${package_folder})
install(FILES gcnsim-config.cmake gcnsim-add-tests.cmake ${CMAKE_CURRENT_BINARY_DIR}/gcnsim-config-version.cmake
  DESTINATION ${package_folder})

# Paths count from the file itself, so that it holds for any prefix.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN system_libraries " " private_libraries)
configure_file(gcnsim.pc.in gcnsim.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnsim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program writes its own manual page, from the tables behind --help.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT gcnsim.1 COMMAND gcnsim --manual > gcnsim.1.new
    COMMAND ${CMAKE_COMMAND} -E rename gcnsim.1.new gcnsim.1 DEPENDS gcnsim)
  add_custom_target(gcnsim_manual ALL DEPENDS gcnsim.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gcnsim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "the gcnsim authors")
  set(CPACK_PACKAGE_DESCRIPTION "gcnsim runs AMD GPU code objects on a CPU, to test and debug kernels without hardware.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "clang-22, lld-22, rocm-device-libs, mesa-vulkan-drivers, glslang-tools, fonts-dejavu-core")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libcmocka-dev)
  include(CPack)
endif()
