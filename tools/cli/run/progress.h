// A line on standard error that shows how far a long run has come, if that is a terminal.
#ifndef CLI_RUN_PROGRESS_H
#define CLI_RUN_PROGRESS_H

#include <gcnsim/launch.h>
#include <time.h>

struct progress {
    struct timespec start;
    int shown_width;
};

void start_progress(struct progress *progress, gcnsim_launch_options *options);
void erase_progress(const struct progress *progress);

#endif
