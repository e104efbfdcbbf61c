add_library(gcnsim_isa STATIC
  descriptor.c
  constants.c
  encoding.c
  group.c
  names.c
  operation.c
  registers.c
  spelling.c
  target.c
  variant.c
)
target_include_directories(gcnsim_isa PUBLIC ${PROJECT_SOURCE_DIR})
