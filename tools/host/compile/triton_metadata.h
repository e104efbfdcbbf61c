// Triton keeps a kernel's workgroup size and its LDS out of the code object, in a JSON file beside it. A
// launch without them gives wrong numbers.
#ifndef HOST_COMPILE_TRITON_METADATA_H
#define HOST_COMPILE_TRITON_METADATA_H

#include <gcnsim/launch.h>

struct triton_metadata {
    uint32_t block_size; // 0 if there is no such file
    uint32_t lds_size;
    char kernel[256];
};

// Reads NAME.json for NAME.hsaco, whatever its ending. Any other JSON, or none, gives zeros.
struct triton_metadata read_triton_metadata(const char *code_path);

// Fills in the block and the dynamic LDS where `options` has none, if the metadata is about this kernel. The
// code works with no other block, so that is refused.
gcnsim_status apply_triton_metadata(const struct triton_metadata *metadata, const gcnsim_kernel *kernel,
                                    gcnsim_launch_options *options, gcnsim_error *error);

#endif
