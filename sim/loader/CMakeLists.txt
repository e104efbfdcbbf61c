pkg_check_modules(LOADER_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libelf libdw msgpack yaml-0.1 zlib libzstd)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_package(Threads REQUIRED)

target_sources(gcnsim_library PRIVATE
  code_object.c
  document.c
  identity.c
  image.c
  kernels.c
  listing.c
  metadata.c
  name_index.c
  names.c
  open_file.c
  relocation.c
  shared_image.c
  symbols.c
  container/bundle.c
  container/container.c
  container/survey.c
  dwarf/debug_info.c
  dwarf/frames.c
  dwarf/launch_scope.c
  dwarf/parameters.c
  dwarf/producer.c
  dwarf/scopes.c
  dwarf/types.c
  dwarf/variables.c
  shader/code.c
  shader/driver_code.c
  shader/metadata.c
  shader/raw.c
  shader/registers.c
  shader/shader.c
)
target_link_libraries(gcnsim_library PRIVATE PkgConfig::LOADER_LIBRARIES ${IBERTY_LIBRARY} Threads::Threads)
