// The exports that return no hipError_t, and belong nowhere else.
// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's
#include "hip/runtime.h"
#include "host/data/values.h"

// Older compilers call these for _Float16 in host code.
uint16_t __gnu_f2h_ieee(float number) {
    uint16_t half;
    store_real(GCNSIM_TYPE_F16, number, &half);
    return half;
}

float __gnu_h2f_ieee(uint16_t half) {
    return (float)load_real(GCNSIM_TYPE_F16, &half);
}

struct hip_channel_format hipCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (struct hip_channel_format){x, y, z, w, kind};
}

void __hipGetPCH(const char **bytes, unsigned *size) {
    refuse_call(__func__);
    *bytes = NULL;
    *size = 0;
}

// An error code would be taken for a pointer.
#define UNSUPPORTED_TEXT(name)                    \
    const char *name(void) {                      \
        refuse_call(#name);                       \
        return "not implemented in gcnsim's HIP"; \
    }

UNSUPPORTED_TEXT(amd_dbgapi_get_build_name)
UNSUPPORTED_TEXT(amd_dbgapi_get_git_hash)
UNSUPPORTED_TEXT(hipApiName)
UNSUPPORTED_TEXT(hipGetCmdName)
UNSUPPORTED_TEXT(hiprtcGetErrorString)
// NOLINTEND(bugprone-reserved-identifier)
