// Commands, and the order in which they run. Streams and graphs both turn into commands that wait for each
// other.
//
// A command runs as soon as it can, the oldest first, and the call that submits it waits for that. So a run
// repeats. The call returns earlier only if the command is held up: by a callback, by a kernel that waits for
// memory or for the clock, or by hipStreamWaitValue. Kernels run one at a time, on a thread of their own and
// without the runtime's lock. Each callback has a thread too.
#ifndef HIP_QUEUE_QUEUE_H
#define HIP_QUEUE_QUEUE_H

#include "hip/queue/order.h"

struct command;

// Takes ownership of the work. The caller gets a reference, adds any dependencies, and calls release_command.
struct command *create_command(struct work work, unsigned track, unsigned long long stream_number);
// `earlier` may be NULL.
void add_dependency(struct command *command, struct command *earlier);
// Lets the command run once its dependencies are complete. It starts only when run_queue or a wait is called.
void release_command(struct command *command);

// Makes `*holder` refer to the command, which may be NULL, and drops the reference that it had.
void hold_command(struct command **holder, struct command *command);

// The functions below give up the lock while they wait. A NULL command counts as complete.

// Gives new callbacks a moment, so that a launch does not overtake those that wait behind a quick one.
void let_callbacks_finish(void);

// Runs commands until this one is complete or is held up.
void run_queue(struct command *command);

// From then on, the host's calls are ordered after the command.
void wait_for_command(struct command *command);

// As wait_for_command, if the command is complete. So that programs meet both answers, the first question
// about a launch that has only just been made gets a no.
bool query_command(struct command *command);

bool is_complete(const struct command *command);
double completion_seconds(const struct command *command);

// Waits for all commands, but gives up on those that the program is holding up. For the end of a process or
// module.
void drain_queue(void);

// While a kernel runs, only commands may use the simulator.
bool is_kernel_running(void);
void wait_for_simulator(void);
// Returns false, without waiting further, if the kernel is waiting for the host.
bool wait_for_simulator_unless_stalled(void);

// The child of a fork has none of the queue's threads. Returns false if one of them was at work.
bool restart_queue_after_fork(void);

// For the running launch.

// A gcnsim_stall_callback.
bool serve_stalled_kernel(void *context, bool is_idle);
bool has_kernel_stalled(void);
bool is_another_launch_ready(void);

#endif
