# Builds the JIT's stencils. They need GCC's global register variables and a tool that runs during the build, so
# without those, and on other hosts than x86-64, the library only interprets.
option(GCNSIM_JIT "Compile hot code to host code, where the build can" ON)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(GCNSIM_STENCIL_COMPILER ${CMAKE_C_COMPILER} CACHE FILEPATH "The GCC that compiles the JIT's stencils")
else()
  find_program(GCNSIM_STENCIL_COMPILER gcc DOC "The GCC that compiles the JIT's stencils")
endif()
if(GCNSIM_JIT AND GCNSIM_STENCIL_COMPILER AND is_x86_64 AND NOT CMAKE_CROSSCOMPILING)
  set(has_jit TRUE)
else()
  message(STATUS "gcnsim is built without its JIT")
endif()

# None of the user's options apply, since a stencil must be bare code that jumps to the next. The compiler takes a
# hole for an object of its own, so it must not reorder accesses through one. It is told to load constant vectors,
# since it cannot hoist their calculation out of a loop.
set(stencil_options -std=c11 -O2 -w -D_GNU_SOURCE -DMAKING_STENCILS -U_FORTIFY_SOURCE
  -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/sim/include -include sim/exec/jit/stencils/pinned.h
  -ffp-contract=off ${engine_options} -fno-schedule-insns2
  -fno-pic -fno-pie -mcmodel=small -ffunction-sections -fno-ipa-icf -fno-jump-tables -fno-reorder-blocks-and-partition
  -fcf-protection=none -fno-stack-protector -fno-stack-clash-protection -fno-asynchronous-unwind-tables
  -fomit-frame-pointer -falign-jumps=1 -falign-loops=1 -falign-labels=1 -mno-vzeroupper -maccumulate-outgoing-args
  -mtune-ctrl=^inter_unit_moves_to_vec)

# Compiles the stencils of some sources for one level, and lets the sources in `target` refer to them.
function(add_stencils target level)
  cmake_parse_arguments(PARSE_ARGV 2 stencils "" "" "SOURCES;OPTIONS")
  if(NOT has_jit)
    return()
  endif()
  target_compile_definitions(${target} PRIVATE STENCIL_LEVEL=${level})
  foreach(source IN LISTS stencils_SOURCES)
    cmake_path(GET source STEM name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/stencils_${name}_${level}.o)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES COMPILE_DEFINITIONS STENCIL_FILE=${name})
    add_custom_command(OUTPUT ${object}
      COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${GCNSIM_STENCIL_COMPILER} ${stencil_options} ${stencils_OPTIONS}
              -DSTENCIL_FILE=${name} -DSTENCIL_LEVEL=${level} -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
      DEPENDS ${source} DEPFILE ${object}.d COMMENT "Compiling the stencils of ${source} (${level})" VERBATIM)
    set_property(DIRECTORY APPEND PROPERTY stencil_objects ${object})
  endforeach()
endfunction()

# Puts all stencils that have been added into the library.
function(link_stencils)
  if(NOT has_jit)
    target_sources(gcnsim_library PRIVATE jit/stencils/none.c)
    return()
  endif()
  get_property(objects DIRECTORY PROPERTY stencil_objects)
  add_executable(extract_stencils jit/stencils/extract.c)
  target_include_directories(extract_stencils PRIVATE ${PROJECT_SOURCE_DIR})
  add_custom_command(OUTPUT stencils.c COMMAND extract_stencils stencils.c ${objects} DEPENDS extract_stencils ${objects}
    COMMENT "Extracting the stencils" VERBATIM)
  add_library(gcnsim_stencils OBJECT stencils.c)
  target_include_directories(gcnsim_stencils PRIVATE ${PROJECT_SOURCE_DIR})
  # The generated file does not exist yet when a linter reads the list of sources.
  set_target_properties(gcnsim_stencils PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_sources(gcnsim_library PRIVATE $<TARGET_OBJECTS:gcnsim_stencils>)
endfunction()
