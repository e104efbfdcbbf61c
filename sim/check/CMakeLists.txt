target_sources(gcnsim_library PRIVATE
  barrier.c
  bounds.c
  checks.c
  group_pool.c
  mention.c
  race.c
  race_access.c
  race_history.c
  race_order.c
  race_polling.c
)
