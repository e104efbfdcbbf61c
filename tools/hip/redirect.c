// The dynamic linker loads this through LD_AUDIT and consults it on each library search. So gcnsim's
// libamdhip64 wins over RPATH and absolute paths, and is not loaded into processes that do not use HIP. This
// file calls no library function, since that would load a second libc, which breaks Valgrind.
#include "host/session/environment.h"

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

static const char library[] = "libamdhip64.so";

// gcnsim's libamdhip64 emulates the release of HIP that its file name ends in.
static char library_path[PATH_MAX];
static char *release; // the last character of that

static char **program_arguments, **program_environment;
static bool has_program_started;

// What follows the prefix, or NULL if the text does not start with it.
static const char *after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++)
            return NULL;
    return text;
}

// `path` has PATH_MAX bytes, which start as zeros.
static char *append(char *path, const char *text) {
    char *end = path;
    while (*end)
        end++;
    while (*text && end < path + PATH_MAX - 1)
        *end++ = *text++;
    return end;
}

// glibc gives a constructor the arguments of main.
__attribute__((constructor)) static void find_library_path(int count, char **arguments, char **environment) {
    (void)count;
    program_arguments = arguments;
    program_environment = environment;
    for (; *environment && !release; environment++) {
        const char *folder = after(*environment, FOLDER_VARIABLE "=");
        if (folder) {
            append(library_path, folder);
            append(library_path, library);
            release = append(library_path, ".5") - 1;
        }
    }
}

static long system_call(long number, long a, long b, long c, long d) {
#if defined(__x86_64__)
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(fourth) : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
                     x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#else
    (void)number, (void)a, (void)b, (void)c, (void)d;
    return -1;
#endif
}

// With LD_AUDIT, glibc sets thread-local storage aside before it knows what libraries need, and
// ThreadSanitizer needs most of a megabyte. That much in every process would overflow small thread stacks. So
// a program that links it is started again with more, before any of its code has run.
static void restart_with_more_storage(void) {
    static const char setting[] = ":glibc.rtld.optional_static_tls=2097152";
    static char tunables[PATH_MAX], program[PATH_MAX];
    char **variable = program_environment;
    while (*variable && !after(*variable, "GLIBC_TUNABLES="))
        variable++;
    if (!*variable)
        return;
    for (const char *at = *variable; *at; at++)
        if (after(at, setting))
            return;
    append(tunables, *variable);
    if (append(tunables, setting) == tunables + PATH_MAX - 1)
        return;
    *variable = tunables;
    if (system_call(SYS_readlinkat, 0, (long)"/proc/self/exe", (long)program, PATH_MAX - 1) > 0)
        system_call(SYS_execve, (long)program, (long)program_arguments, (long)program_environment, 0);
}

unsigned la_version(unsigned version) {
    (void)version;
    return 1;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
void la_preinit(uintptr_t *cookie) {
    (void)cookie;
    has_program_started = true;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    const char *file = name;
    for (const char *at = name; *at; at++)
        if (*at == '/')
            file = at + 1;
    if (flag == LA_SER_ORIG && !has_program_started && after(file, "libtsan.so"))
        restart_with_more_storage();
    // The default folders are searched last, so by then there is no libhiprtc. gcnsim's library stands in.
    const char *version = flag == LA_SER_ORIG      ? after(file, library)
                          : flag == LA_SER_DEFAULT ? after(file, "libhiprtc.so")
                                                   : NULL;
    if (!release || !version)
        return (char *)name;
    if (version[0] == '.' && version[1] >= '5' && version[1] <= '7')
        *release = version[1];
    else if (!*version)
        *release = '7';
    else
        return (char *)name;
    return library_path;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
