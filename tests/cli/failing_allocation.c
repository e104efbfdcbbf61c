// With LD_PRELOAD, this fails the allocation whose number is in FAIL_ALLOCATION; or, if the number is
// negative, that one and all after it. It makes the file named in FAILED_MARK if the program got that far.
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *old, size_t size) __asm__("__libc_realloc");

static long chosen;
static const char *mark;

__attribute__((constructor)) static void start(void) {
    const char *number = getenv("FAIL_ALLOCATION");
    mark = getenv("FAILED_MARK");
    chosen = number && mark ? strtol(number, NULL, 10) : 0;
}

static bool fails(void) {
    static atomic_long count;
    long number = chosen ? ++count : 0;
    if (!chosen || number < labs(chosen) || (chosen > 0 && number > chosen))
        return false;
    close(creat(mark, 0666));
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
void *malloc(size_t size) {
    return fails() ? NULL : libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return fails() ? NULL : libc_calloc(count, size);
}

void *realloc(void *old, size_t size) {
    return fails() ? NULL : libc_realloc(old, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    return fails() ? MAP_FAILED : (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
