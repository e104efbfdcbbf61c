// A schedule as users write it: in-order, interleaved, random or random:SEED.
#ifndef HOST_BASE_SCHEDULE_H
#define HOST_BASE_SCHEDULE_H

#include <gcnsim/launch.h>

// 'random' alone gets a new seed in each command. `picks_seed`, unless NULL, is set to whether it is that.
gcnsim_status parse_schedule(const char *text, gcnsim_schedule *schedule, bool *picks_seed,
                             gcnsim_error *error);

struct schedule_name {
    char text[32];
};

// The text that repeats the schedule.
struct schedule_name name_schedule(gcnsim_schedule schedule);

// Makes the commands that this process starts pick the same seed as each other.
void share_picked_seed(void);

#endif
