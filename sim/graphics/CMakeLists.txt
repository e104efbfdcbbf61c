target_sources(gcnsim_library PRIVATE
  compute.c
  descriptor_info.c
  inputs.c
  missing_inputs.c
  pixel.c
  primitive.c
  rasterizer.c
  shader_run.c
  user_data.c
  vertex.c
)
