#include "host/compile/triton_metadata.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/text.h"

#include <gcnsim/register.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 20, MOST_WAVES = 1024 };

// A file of that name may be anything, such as a pipe or the saved results of a run.
static json_t *load_small_file(const char *path) {
    struct stat facts;
    struct file file;
    gcnsim_error ignored;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > LARGEST_FILE ||
        open_file(path, &file, &ignored) != GCNSIM_OK)
        return NULL;
    json_t *json = NULL;
    if (map_file(&file, &ignored) == GCNSIM_OK) {
        size_t skipped = byte_order_mark_size(file.bytes, file.size);
        json = json_loadb(file.bytes + skipped, file.size - skipped, JSON_ALLOW_NUL, NULL);
    }
    close_file(&file);
    return json;
}

struct triton_metadata read_triton_metadata(const char *code_path) {
    struct triton_metadata metadata = {0};
    const char *ending = strrchr(file_name(code_path), '.');
    if (!ending)
        return metadata;
    char *path = format_text("%.*s.json", (int)(ending - code_path), code_path);
    json_t *json = load_small_file(path);
    free(path);
    const char *name;
    json_int_t waves, lds;
    if (json && !json_unpack(json, "{s:s, s:I, s:I}", "name", &name, "num_warps", &waves, "shared", &lds) &&
        waves > 0 && waves <= MOST_WAVES && lds >= 0 && lds <= UINT32_MAX) {
        metadata = (struct triton_metadata){(uint32_t)waves * GCNSIM_LANES, (uint32_t)lds, ""};
        snprintf(metadata.kernel, sizeof metadata.kernel, "%s", name);
    }
    json_decref(json);
    return metadata;
}

gcnsim_status apply_triton_metadata(const struct triton_metadata *metadata, const gcnsim_kernel *kernel,
                                    gcnsim_launch_options *options, gcnsim_error *error) {
    if (!metadata->block_size ||
        strncmp(metadata->kernel, gcnsim_kernel_describe(kernel)->name, sizeof metadata->kernel - 1) != 0)
        return GCNSIM_OK;
    const uint32_t block[3] = {metadata->block_size, 1, 1};
    if (options->block[0] && memcmp(options->block, block, sizeof block) != 0)
        return refuse(
            error,
            "Triton compiled the kernel for a block of %u, as its .json file says; leave the block out",
            metadata->block_size);
    memcpy(options->block, block, sizeof block);
    if (!options->dynamic_lds_size)
        options->dynamic_lds_size = metadata->lds_size;
    return GCNSIM_OK;
}
