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
#define ERROR(name, number, text) \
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
    static const struct {
        int number;
        const char *text;
    } rows[] = {
        {hipSuccess, "no error"},
#define ERROR(name, number, text) {number, text},
#include "hip/errors.def"
#undef ERROR
    };
    for (size_t i = 0; runtime.release > 5 && i < sizeof rows / sizeof *rows; i++)
        if (rows[i].number == (int)error)
            return rows[i].text;
    return runtime.release > 5 ? "unknown error" : hipGetErrorName(error);
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
    if (name)
        *name = hipGetErrorName(error);
    return name && find_name(error) ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text) {
    if (text)
        *text = hipGetErrorString(error);
    return text && find_name(error) ? hipSuccess : hipErrorInvalidValue;
}
