target_sources(gcnsim_library PRIVATE causes.c policy.c report.c source_names.c)
