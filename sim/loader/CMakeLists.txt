pkg_check_modules(LOADER_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libelf libdw msgpack yaml-0.1 zlib libzstd)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_package(Threads REQUIRED)

target_sources(gcnsim_library PRIVATE
  bundle.c
  code_object.c
  container.c
  debug_info.c
  debug_parameters.c
  document.c
  identity.c
  image.c
  kernels.c
  listing.c
  metadata.c
  name_index.c
  names.c
  open_file.c
  printf.c
  printf_conversion.c
  relocation.c
  shader.c
  shader_code.c
  shader_metadata.c
  shader_raw.c
  shader_registers.c
  shared_image.c
  survey.c
  symbols.c
  target_id.c
)
target_link_libraries(gcnsim_library PRIVATE PkgConfig::LOADER_LIBRARIES ${IBERTY_LIBRARY} Threads::Threads)
