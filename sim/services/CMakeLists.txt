target_sources(gcnsim_library PRIVATE heap.c hostcall.c printf_buffer.c printf_conversion.c printf_messages.c)
