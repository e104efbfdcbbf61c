// Each thread's last error, and the names of errors.
#include "hip/runtime.h"

static _Thread_local hipError_t last_error;

void set_last_error(hipError_t error) {
    last_error = error;
}

hipError_t hipPeekAtLastError(void) {
    return last_error;
}

hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    set_last_error(hipSuccess);
    return error;
}

static const char *find_name(hipError_t error) {
    switch (error) {
    case hipSuccess: return "hipSuccess";
#define ERROR(name, number) \
    case number: return "hipError" #name;
#include "hip/errors.def"
#undef ERROR
    }
    return NULL;
}

const char *hipGetErrorName(hipError_t error) {
    return find_name(find_name(error) ? error : hipErrorUnknown);
}

// HIP 5.2 gives the name here too.
const char *hipGetErrorString(hipError_t error) {
    return hipGetErrorName(error);
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
    REQUIRE_VALID(find_name(error));
    return GIVE(name, find_name(error));
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text) {
    return hipDrvGetErrorName(error, text);
}
