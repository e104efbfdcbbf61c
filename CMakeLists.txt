cmake_minimum_required(VERSION 3.21)
project(gcnsim VERSION 0.2.0 DESCRIPTION "Instruction-level simulator of AMD GCN wavefronts" LANGUAGES C)

option(GCNSIM_WERROR "Treat compiler warnings as errors" OFF)
option(GCNSIM_TESTS "Build the tests, where cmocka is installed" ${PROJECT_IS_TOP_LEVEL})
set(GCNSIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions guard against our own bugs, so optimised builds keep them.
set(CMAKE_C_FLAGS_RELEASE "-O2")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -ffp-contract=off
  -fno-semantic-interposition)
# A project that includes this one may have no build type, and the engine is useless unoptimised.
add_compile_options($<$<CONFIG:>:-O2>)
if(GCNSIM_WERROR)
  add_compile_options(-Werror)
endif()
if(GCNSIM_SANITIZE)
  add_compile_options(-fsanitize=${GCNSIM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GCNSIM_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)

add_subdirectory(isa)
add_subdirectory(decoder)
add_subdirectory(sim)
add_subdirectory(tools)
add_subdirectory(tools/package)

if(GCNSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
