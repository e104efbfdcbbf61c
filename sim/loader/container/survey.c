// Finds the size and the targets of a binary in memory, without opening it.
#include "sim/loader/container/bundle.h"
#include "sim/loader/object.h"

#include <gcnsim/runtime.h>
#define ZLIB_CONST
#include <zlib.h>

// A first-version header does not say where zlib's data ends, so only unpacking it does.
static gcnsim_status measure_zlib(struct span packed, size_t *size, gcnsim_error *error) {
    z_stream stream = {.next_in = packed.bytes, .avail_in = (uInt)min_u64(packed.size, UINT32_MAX)};
    if (inflateInit(&stream) != Z_OK)
        return fail_no_memory(error);
    int result = Z_OK;
    for (uint8_t discarded[4096]; result == Z_OK;) {
        stream.next_out = discarded;
        stream.avail_out = sizeof discarded;
        result = inflate(&stream, Z_NO_FLUSH);
    }
    *size = stream.total_in;
    inflateEnd(&stream);
    return result == Z_STREAM_END
               ? GCNSIM_OK
               : fail(error, GCNSIM_ERROR, "damaged offload bundle: its compressed data does not end");
}

static gcnsim_status list_one_binary(struct span file, stored_list *list, size_t *size, gcnsim_error *error) {
    if (is_amdgpu_elf(file))
        return list_bare_elf(file, 0, list, size, error);
    if (!is_bundle(file))
        return fail(error, GCNSIM_ERROR, "not a code object or an offload bundle");
    TRY(bundle_list(file, 0, list, size, error));
    if (list->count && list->items[0].packing == PACKING_ZLIB &&
        list->items[0].source.bytes == file.bytes + *size) {
        size_t packed_size = 0;
        TRY(measure_zlib(list->items[0].source, &packed_size, error));
        *size += packed_size;
    }
    return GCNSIM_OK;
}

gcnsim_status gcnsim_survey_binary(const void *bytes, size_t limit, size_t *size,
                                   gcnsim_target_callback *on_target, void *context, gcnsim_error *error) {
    const size_t more_than_any = SIZE_MAX / 4; // so that its end is still an address
    stored_list list = {0};
    gcnsim_status status =
        list_one_binary((struct span){bytes, min_u64(limit, more_than_any)}, &list, size, error);
    for (size_t i = 0; status == GCNSIM_OK && on_target && i < list.count; i++) {
        char target[TARGET_ID_TEXT_SIZE];
        target_id_print(&list.items[i].id, target);
        on_target(target, context);
    }
    free(list.items);
    return status;
}
