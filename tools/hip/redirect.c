// The dynamic linker loads this through LD_AUDIT and consults it on each library search. So gcnsim's
// libamdhip64 wins over RPATH and absolute paths, and is not loaded into processes that do not use HIP. This
// file calls no library function, since that would load a second libc, which breaks Valgrind.
#include "host/session/environment.h"

#include <limits.h>
#include <link.h>
#include <stddef.h>

static const char library[] = "libamdhip64.so";

// gcnsim's libamdhip64 emulates the release of HIP that its file name ends in.
static char library_path[PATH_MAX];
static char *release; // the last character of that

// What follows the prefix, or NULL if the text does not start with it.
static const char *after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

static char *append(char *end, const char *text) {
    while (*text && end < library_path + sizeof library_path - 1)
        *end++ = *text++;
    return end;
}

// glibc gives a constructor the arguments of main.
__attribute__((constructor)) static void find_library_path(int count, char **arguments, char **environment) {
    (void)count, (void)arguments;
    for (; *environment && !release; environment++) {
        const char *folder = after(*environment, FOLDER_VARIABLE "=");
        if (folder)
            release = append(append(append(library_path, folder), library), ".5") - 1;
    }
}

unsigned la_version(unsigned version) {
    (void)version;
    return 1;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    const char *file = name;
    for (const char *at = name; *at; at++)
        if (*at == '/')
            file = at + 1;
    const char *version = after(file, library);
    if (flag != LA_SER_ORIG || !release || !version)
        return (char *)name;
    if (version[0] == '.' && version[1] >= '5' && version[1] <= '7')
        *release = version[1];
    else if (*version)
        return (char *)name;
    return library_path;
}
