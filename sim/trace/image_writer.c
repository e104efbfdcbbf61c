#include "sim/trace/image_writer.h"

#include "sim/exec/dispatch.h"
#include "sim/exec/image/view.h"

#include <errno.h>
#include <zlib.h>

enum { MOST_IMAGES = 256 }; // of one run

// Returns the offset of the chunk that has these bytes, or 0. Images leave half of the size limit to steps.
static uint64_t store_image(struct image_writer *writer, uint8_t *bytes, size_t size) {
    uint64_t hash = add_to_hash((uint64_t)crc32_z(0, bytes, size) << 32 | adler32_z(1, bytes, size), size);
    uint64_t *offset = hash_map_find(&writer->offsets, hash, NULL, NULL);
    if (offset)
        return *offset;
    offset = arena_allocate(&writer->arena, 1, sizeof *offset);
    if (!offset || !hash_map_put(&writer->offsets, hash, NULL, NULL, offset)) {
        writer->file->failure = ENOMEM;
        return 0;
    }
    struct byte_buffer content = {.bytes = bytes, .size = size};
    *offset = write_attachment(writer->file, CHUNK_IMAGE, &content, writer->file->max_size / 2);
    return *offset;
}

static bool is_new(struct image_writer *writer, struct recorded_images *seen,
                   const struct image_descriptor *descriptor) {
    for (size_t i = 0; i < seen->count; i++)
        if (!memcmp(&seen->items[i], descriptor, sizeof *descriptor))
            return false;
    if (!LIST_ADD(*seen, *descriptor))
        writer->file->failure = ENOMEM;
    return true;
}

void record_image(struct image_writer *writer, struct recorded_images *seen, const struct recorded_run *run,
                  const struct instruction_event *event) {
    struct image_descriptor descriptor = {0};
    gcnsim_register reg = register_in_role(&event->uses->reads, ROLE_BASE);
    memcpy(descriptor.dwords, &event->wave->registers[reg.first],
           min_u64(reg.count, IMAGE_RESOURCE_DWORDS) * sizeof *descriptor.dwords);
    if (seen->count == MOST_IMAGES || !is_new(writer, seen, &descriptor))
        return;
    struct image_view view;
    gcnsim_error ignored;
    if (decode_image(run->dispatch->target, descriptor.dwords, false, &view, &ignored) || view.is_null)
        return;
    const struct region *region = address_space_find(run->dispatch->memory, view.base);
    uint64_t size = region ? min_u64(view.layout.size, region->base + region->size - view.base) : 0;
    if (!size || size > MAX_ATTACHMENT_SIZE || !region->host)
        return;
    uint64_t offset = store_image(writer, region->host + (view.base - region->base), size);
    if (!offset)
        return;
    put_number(&writer->file->record, run->id);
    put_number(&writer->file->record, view.base);
    put_number(&writer->file->record, offset);
    add_to_catalog(writer->file, RECORD_IMAGE);
}

void image_writer_release(struct image_writer *writer) {
    free(writer->offsets.entries);
    arena_free(&writer->arena);
}
