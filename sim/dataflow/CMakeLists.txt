target_sources(gcnsim_library PRIVATE alu_inputs.c dataflow.c memory_inputs.c)
