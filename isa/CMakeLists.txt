add_library(gcnsim_isa STATIC
  descriptor.c
  target.c
)
target_include_directories(gcnsim_isa PUBLIC ${PROJECT_SOURCE_DIR})
