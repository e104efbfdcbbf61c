target_sources(gcnsim_library PRIVATE bare_wave.c state.c user_observer.c)
