// Copies images into a trace, so that a debugger can show the texels that no step touched.
#ifndef SIM_TRACE_IMAGE_WRITER_H
#define SIM_TRACE_IMAGE_WRITER_H

#include "isa/image_resource.h"
#include "sim/support/hash_map.h"
#include "sim/trace/block_writer.h"

struct image_writer {
    struct chunk_writer *file;
    struct hash_map offsets; // of the copies so far, by their checksums, so that launches share them
    struct arena arena;
};

struct image_descriptor {
    uint32_t dwords[IMAGE_RESOURCE_DWORDS];
};

// The descriptors that one run has used. The owner frees `items`.
struct recorded_images {
    LIST(struct image_descriptor);
};

// Call it before an image instruction runs.
void record_image(struct image_writer *writer, struct recorded_images *seen, const struct recorded_run *run,
                  const struct instruction_event *event);
void image_writer_release(struct image_writer *writer);

#endif
