// The exports that belong nowhere else.
// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's
#include "hip/runtime.h"
#include "host/data/values.h"

#include <dlfcn.h>

// `version` is 100 times the major one plus the minor one.
hipError_t hipGetProcAddress(const char *name, void **function, int version, uint64_t flags,
                             int *is_missing) {
    enum { PER_THREAD_FLAG = 2 };
    Dl_info self, found = {0};
    void *address = NULL;
    // The dynamic linker has a lock of its own, which must not be taken under the runtime's.
    void *library = name && dladdr(&runtime, &self) ? dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library) {
        char *other = format_text("%s%s", name,
                                  flags & PER_THREAD_FLAG && runtime.release >= 7 ? "_spt"
                                  : version >= 600                                ? "R0600"
                                                                                  : "");
        address = dlsym(library, other);
        address = address ? address : dlsym(library, name);
        if (address && (!dladdr(address, &found) || found.dli_fbase != self.dli_fbase))
            address = NULL;
        free(other);
        dlclose(library);
    }
    BEGIN_CALL;
    REQUIRE_VALID(name && *name && function);
    *function = address;
    if (is_missing)
        *is_missing = !address;
    return address ? hipSuccess : failure(hipErrorInvalidValue);
}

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
// NOLINTEND(bugprone-reserved-identifier)
