// Lets simulators share the pages of a large image, copy-on-write. Each case of a test suite has a simulator
// of its own, and would otherwise copy all kernels to run one.
#include "sim/loader/object.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// Sharing holds a file descriptor, so it is kept for images that have proved costly to copy.
enum { LEAST_SHARED_SIZE = 32 << 10, COPIES_BEFORE_SHARING = 8 };

static bool is_within_half_of_limit(int resource, uint64_t amount) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && amount < limit.rlim_cur / 2;
}

static bool fill_file(const gcnsim_code_object *object, int file, uint64_t base) {
    size_t size = object->layout.size;
    if (!is_within_half_of_limit(RLIMIT_NOFILE, (uint64_t)file) ||
        !is_within_half_of_limit(RLIMIT_FSIZE, size) || ftruncate(file, (off_t)size) != 0)
        return false;
    uint8_t *image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (image == MAP_FAILED)
        return false;
    gcnsim_error ignored;
    bool is_placed = code_object_place(object, base, image, &ignored) == GCNSIM_OK;
    munmap(image, size);
    return is_placed;
}

static bool list_moving_relocations(const gcnsim_code_object *object, struct shared_image *shared) {
    for (size_t i = 0; i < object->relocations.count; i++)
        if (depends_on_base(&object->relocations.items[i]) &&
            !LIST_ADD(shared->moving, object->relocations.items[i]))
            return false;
    return true;
}

// If this fails, each simulator goes on copying the image.
static void start_sharing(const gcnsim_code_object *object, struct shared_image *shared, uint64_t base) {
    shared->file = memfd_create("gcnsim code", MFD_CLOEXEC);
    if (shared->file < 0)
        return;
    shared->is_ready = fill_file(object, shared->file, base) && list_moving_relocations(object, shared);
    if (!shared->is_ready)
        close(shared->file);
}

gcnsim_status code_object_place_in_pages(const gcnsim_code_object *object, uint64_t base, uint8_t *pages,
                                         gcnsim_error *error) {
    struct shared_image *shared = &object->lazy->image;
    pthread_mutex_lock(&object->lazy->lock);
    if (object->layout.size >= LEAST_SHARED_SIZE && shared->placements++ == COPIES_BEFORE_SHARING)
        start_sharing(object, shared, base);
    bool is_ready = shared->is_ready;
    pthread_mutex_unlock(&object->lazy->lock);
    if (!is_ready)
        return code_object_place(object, base, pages, error);
    if (mmap(pages, object->layout.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, shared->file, 0) ==
        MAP_FAILED)
        return fail_no_memory(error);
    for (size_t i = 0; i < shared->moving.count; i++)
        TRY(apply_relocation(&shared->moving.items[i], base, pages + shared->moving.items[i].address, error));
    return GCNSIM_OK;
}

void shared_image_free(struct shared_image *shared) {
    if (shared->is_ready)
        close(shared->file);
    free(shared->moving.items);
}
