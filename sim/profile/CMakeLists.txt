target_sources(gcnsim_library PRIVATE access_costs.c counting.c profile.c)
