// The dynamic linker loads this through LD_AUDIT, and asks it about each library that it is to look for. So
// the stand-in wins over RPATH and absolute paths, and stays out of processes that do not use HIP.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const char library[] = "libamdhip64.so";

// The name under which the stand-in is loaded tells it which release of HIP to be.
static char stand_in[PATH_MAX];

unsigned la_version(unsigned version) {
    (void)version;
    return 1;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    const char *file = basename(name);
    Dl_info self;
    if (flag != LA_SER_ORIG || strncmp(file, library, strlen(library)) != 0 || !dladdr(library, &self))
        return (char *)name;
    const char *version = file + strlen(library);
    bool has_version = version[0] == '.' && version[1] >= '5' && version[1] <= '7';
    if (!has_version && *version)
        return (char *)name;
    if (has_version || !*stand_in)
        snprintf(stand_in, sizeof stand_in, "%.*s%s.%c", (int)(basename(self.dli_fname) - self.dli_fname),
                 self.dli_fname, library, has_version ? version[1] : '5');
    return stand_in;
}
