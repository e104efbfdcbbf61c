#include "cli/run/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void show_progress(void *context, uint64_t groups_done, uint64_t group_count) {
    struct progress *progress = context;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long seconds = now.tv_sec - progress->start.tv_sec - (now.tv_nsec < progress->start.tv_nsec);
    if (seconds < 1)
        return;
    // The numbers only grow, so each line covers the one before.
    progress->shown_width =
        fprintf(stderr, "\rgcnsim: %" PRIu64 " of %" PRIu64 " workgroups done (%d%%) after %ld s",
                groups_done, group_count, (int)(100 * (double)groups_done / (double)group_count), seconds);
    fflush(stderr);
}

void start_progress(struct progress *progress, gcnsim_launch_options *options) {
    *progress = (struct progress){0};
    if (!isatty(STDERR_FILENO))
        return;
    clock_gettime(CLOCK_MONOTONIC, &progress->start);
    options->on_progress = show_progress;
    options->context = progress;
}

void erase_progress(const struct progress *progress) {
    if (progress->shown_width > 0) {
        fprintf(stderr, "\r%*s\r", progress->shown_width - 1, "");
        fflush(stderr);
    }
}
