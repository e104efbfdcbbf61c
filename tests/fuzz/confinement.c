// Whatever an input names, a harness uses no file outside its folder, starts no program and takes little
// memory. The linker's --wrap sends the calls here.
#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/output.h"
#include "host/compile/toolchain.h"
#include "sim/support/pages.h"

#include <string.h>

enum { MOST_PAGES_SIZE = 4 << 20 };

#define WRAP(name) \
    __typeof__(name) real_##name __asm__("__real_" #name), confined_##name __asm__("__wrap_" #name)

WRAP(open_file);
WRAP(prepare_output);
WRAP(find_clang);
WRAP(pages_allocate);

static gcnsim_status check_path(const char *path, gcnsim_error *error) {
    return *path == '/' || strstr(path, "..") ? refuse(error, "outside the fuzzer's folder") : GCNSIM_OK;
}

gcnsim_status confined_open_file(const char *path, struct file *file, gcnsim_error *error) {
    *file = CLOSED_FILE;
    TRY(check_path(path, error));
    return real_open_file(path, file, error);
}

gcnsim_status confined_prepare_output(const char *path, struct output *output, gcnsim_error *error) {
    *output = (struct output){.path = path};
    TRY(check_path(path, error));
    return real_prepare_output(path, output, error);
}

gcnsim_status confined_find_clang(const char *chosen, struct clang *clang, gcnsim_error *error) {
    (void)chosen, (void)clang;
    return refuse(error, "a fuzzer starts no compiler");
}

// Dense pages are filled, which takes long for a large buffer.
void *confined_pages_allocate(size_t size, enum page_use use) {
    return use == PAGES_DENSE && size > MOST_PAGES_SIZE ? NULL : real_pages_allocate(size, use);
}
