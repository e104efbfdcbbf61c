target_sources(gcnsim_library PRIVATE bare_wave.c register.c
  state.c user_observer.c)
