// The state of the stand-in for libamdhip64, and how its functions begin and fail.
// There is one device. A call does its work before it returns, and holds one lock while it does.
#ifndef HIP_RUNTIME_H
#define HIP_RUNTIME_H

#include "hip/abi.h"
#include "host/session/process.h"

#include <gcnsim/launch.h>
#include <gcnsim/runtime.h>

typedef enum {
    hipSuccess,
#define ERROR(name, number) hipError##name = (number),
#include "hip/errors.def"
#undef ERROR
} hipError_t;

struct runtime {
    int release; // 5, 6 or 7
    struct process process;
    gcnsim_launch_options launch_defaults; // those of the settings, as hipDeviceSetLimit has changed them
    gcnsim_simulator *simulator;
    const char *call;        // the function that the program called
    hipError_t kernel_error; // is returned by the next call that synchronises
    bool is_launching;       // another call sees this only from a signal handler
    bool is_unusable;        // it could not start, or this is the child of a process that is writing a trace
};

extern struct runtime runtime;

// Takes the lock until the end of the block. HIP's functions may call each other.
#define LOCK __attribute__((cleanup(unlock_runtime), unused)) const bool is_locked = lock_runtime(__func__)
bool lock_runtime(const char *call);
void unlock_runtime(const bool *is_locked);

// Begins a function that returns hipError_t.
#define BEGIN_CALL \
    LOCK;          \
    REQUIRE(!runtime.is_unusable && !runtime.is_launching, refuse_unusable())
hipError_t refuse_unusable(void);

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
hipError_t synchronise(void);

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
