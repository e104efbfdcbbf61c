target_sources(gcnsim_library PRIVATE heap.c hostcall.c messages.c)
