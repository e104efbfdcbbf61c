// The state of the stand-in for libamdhip64, and how its functions begin and fail.
// There is one device. A call holds one lock, except while it waits for the queue.
#ifndef HIP_RUNTIME_H
#define HIP_RUNTIME_H

#include "hip/abi.h"
#include "host/session/process.h"

#include <gcnsim/launch.h>
#include <gcnsim/runtime.h>
#include <pthread.h>

typedef enum {
    hipSuccess,
#define ERROR(name, number, text) hipError##name = (number),
#include "hip/errors.def"
#undef ERROR
} hipError_t;

struct runtime {
    int release; // 5, 6 or 7
    struct process process;
    gcnsim_launch_options launch_defaults; // those of the settings, as hipDeviceSetLimit has changed them
    gcnsim_simulator *simulator;
    hipError_t kernel_error; // is returned by the next call that synchronises
    unsigned thread_count;   // of the program's threads that have made a call
    bool checks_streams;
    bool is_hidden;   // by HIP_VISIBLE_DEVICES
    bool is_unusable; // it could not start, or this is a child that cannot go on with its parent's work
};

extern struct runtime runtime;

// Takes the lock until the end of the block. HIP's functions may call each other.
#define LOCK __attribute__((cleanup(unlock_runtime), unused)) const bool is_locked = lock_runtime(__func__)
bool lock_runtime(const char *call);
void unlock_runtime(const bool *is_locked);

// The function that the program called on this thread.
const char *current_call(void);

// Gives up the lock until the condition is signalled. Returns false if the seconds, which may be infinite,
// pass first.
bool wait_for_signal(pthread_cond_t *condition, double seconds);

// False also in a signal handler that has interrupted such a wait.
bool is_runtime_usable(void);

// Begins a function that returns hipError_t.
#define BEGIN_CALL \
    LOCK;          \
    HIP_TRY(begin_call())
hipError_t begin_call(void);

void set_last_error(hipError_t error);

// Notes the error for hipGetLastError, and returns it. Every failure starts here.
static inline hipError_t failure(hipError_t error) {
    set_last_error(error);
    return error;
}

// The same, with a warning that names the call and its line. Each kind of warning is given only a few times.
#define explain(...) explain_buffer(0, __VA_ARGS__)

// For a warning about the buffer that starts at `buffer`. It also says where that was allocated and freed.
__attribute__((format(printf, 3, 4))) hipError_t explain_buffer(uint64_t buffer, hipError_t error,
                                                                const char *format, ...);

// For a function that is not implemented at all.
hipError_t refuse_call(const char *name);

// Says what gcnsim itself failed to do, which makes `gcnsim exec` exit with 2.
hipError_t report_own_error(const gcnsim_error *error);

// Returns the error of a kernel that has failed since the last such call.
hipError_t take_kernel_error(void);

// The answer of a query. From ROCm 7 it is no error for hipGetLastError.
hipError_t not_ready(void);

#define REQUIRE(condition, error)  \
    do {                           \
        if (!(condition))          \
            return failure(error); \
    } while (0)

#define REQUIRE_VALID(condition) REQUIRE(condition, hipErrorInvalidValue)
#define REQUIRE_FLAGS(condition, flags) \
    REQUIRE(condition, explain(hipErrorInvalidValue, "HIP does not take the flags 0x%x here", flags))
#define REQUIRE_DEVICE(device) REQUIRE((device) == 0, hipErrorInvalidDevice)

// Returns from the calling function unless the call succeeds.
#define HIP_TRY(call)                   \
    do {                                \
        hipError_t try_result = (call); \
        if (try_result != hipSuccess)   \
            return try_result;          \
    } while (0)

// Stores a result through a pointer that the program gave.
#define GIVE(pointer, value) ((pointer) ? (*(pointer) = (value), hipSuccess) : failure(hipErrorInvalidValue))

#endif
