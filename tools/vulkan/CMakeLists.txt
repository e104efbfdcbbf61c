# Mesa's RADV over a stand-in for the kernel driver: as the program that compiles shader files, and as the Vulkan
# driver of `gcnsim exec`. RADV itself is loaded only at run time.
set(build_folder ${PROJECT_BINARY_DIR}/vulkan)
set(install_folder ${CMAKE_INSTALL_LIBDIR}/gcnsim)

add_library(gcnsim_pm4 STATIC pm4/pm4.c pm4/transfers.c)
target_link_libraries(gcnsim_pm4 PUBLIC gcnsim_host)

# Without a driver of its own, this manifest still hides the machine's real ones from a program.
file(CONFIGURE OUTPUT ${build_folder}/vulkan_icd.json CONTENT [[
{"file_format_version": "1.0.0", "ICD": {"library_path": "./libgcnsim_vulkan.so", "api_version": "1.3.0"}}
]])
install(FILES ${build_folder}/vulkan_icd.json DESTINATION ${install_folder})

pkg_check_modules(VULKAN vulkan>=1.3.230)
pkg_check_modules(DRM libdrm)
pkg_check_modules(SPIRV_CROSS IMPORTED_TARGET spirv-cross-c-shared)
if(NOT VULKAN_FOUND OR NOT DRM_FOUND OR NOT SPIRV_CROSS_FOUND OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "Vulkan's headers, libdrm's or SPIRV-Cross were not found, so GLSL, SPIR-V and Vulkan are left out")
  return()
endif()
find_package(Threads REQUIRED)

add_library(gcnsim_vulkan_common STATIC
  kernel/chip.c
  kernel/ioctl.c
  kernel/memory.c
  kernel/radv.c
  kernel/submit.c
  kernel/sync.c
  reflect.c
)
target_include_directories(gcnsim_vulkan_common SYSTEM PUBLIC ${VULKAN_INCLUDE_DIRS} ${DRM_INCLUDE_DIRS})
target_link_libraries(gcnsim_vulkan_common PUBLIC gcnsim_pm4 PkgConfig::SPIRV_CROSS Threads::Threads ${CMAKE_DL_LIBS})

add_library(gcnsim_vulkan MODULE icd/device.c icd/entry.c icd/names.c icd/runtime.c)
set_target_properties(gcnsim_vulkan PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${build_folder}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/icd/exports.map)
target_link_options(gcnsim_vulkan PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/icd/exports.map
  -Wl,-Bsymbolic,-z,nodelete)
target_link_libraries(gcnsim_vulkan PRIVATE gcnsim_vulkan_common)

add_executable(gcnsim-radv compiler/commands.c compiler/device.c compiler/formats.c compiler/main.c compiler/resources.c)
set_target_properties(gcnsim-radv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${build_folder})
target_link_libraries(gcnsim-radv PRIVATE gcnsim_vulkan_common)

install(TARGETS gcnsim_vulkan gcnsim-radv LIBRARY DESTINATION ${install_folder} RUNTIME DESTINATION ${install_folder})
add_dependencies(gcnsim gcnsim_vulkan gcnsim-radv)
