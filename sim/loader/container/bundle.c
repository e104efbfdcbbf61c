#include "sim/loader/container/bundle.h"

#include "sim/loader/object.h"
#include "sim/support/byte_buffer.h"

#include <inttypes.h>
#include <limits.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#define DAMAGED_BUNDLE(error, ...) fail(error, GCNSIM_ERROR, "damaged offload bundle: " __VA_ARGS__)
#define MAX_UNPACKED_BYTES (UINT64_C(16) << 30)

enum { MAX_TABLE_BYTES = 1 << 16, MAX_ENTRY_ID = 255, ENTRY_HEADER_SIZE = 24, UNPACK_STEP = 1 << 16 };

// Unpacks piece by piece, so that memory follows what the data holds, not what a header claims.
struct unpacker {
    ZSTD_DCtx *zstd; // NULL for zlib
    z_stream zlib;
    struct span input;
};

static bool unpack_zstd(struct unpacker *unpacker, uint8_t *output, size_t size) {
    ZSTD_inBuffer in = {unpacker->input.bytes, unpacker->input.size, 0};
    ZSTD_outBuffer out = {.size = size};
    out.dst = output;
    while (out.pos < size) {
        size_t before = in.pos + out.pos;
        if (ZSTD_isError(ZSTD_decompressStream(unpacker->zstd, &out, &in)) || in.pos + out.pos == before)
            return false;
    }
    unpacker->input = span_after(unpacker->input, in.pos);
    return true;
}

static bool unpack_zlib(struct unpacker *unpacker, uint8_t *output, size_t size) {
    z_stream *stream = &unpacker->zlib;
    stream->next_in = unpacker->input.bytes;
    stream->avail_in = unpacker->input.size < UINT_MAX ? (uInt)unpacker->input.size : UINT_MAX;
    stream->next_out = output;
    stream->avail_out = (uInt)size;
    int result = inflate(stream, Z_NO_FLUSH);
    unpacker->input = span_after(unpacker->input, (size_t)(stream->next_in - unpacker->input.bytes));
    return (result == Z_OK || result == Z_STREAM_END) && stream->avail_out == 0;
}

static gcnsim_status unpack_range(struct unpacker *unpacker, uint64_t offset, size_t size,
                                  struct byte_buffer *copy, gcnsim_error *error) {
    for (uint64_t done = 0; done < offset + size;) {
        size_t step = min_u64((done < offset ? offset : offset + size) - done, UNPACK_STEP);
        if (!buffer_reserve(copy, step))
            return fail_no_memory(error);
        if (!(unpacker->zstd ? unpack_zstd : unpack_zlib)(unpacker, copy->bytes + copy->size, step))
            return DAMAGED_BUNDLE(error, "its compressed data is corrupt or cut short");
        // Bytes before the range must be unpacked too, but are not kept.
        copy->size += done < offset ? 0 : step;
        done += step;
    }
    return GCNSIM_OK;
}

gcnsim_status stored_code_copy(const struct stored_code *code, uint8_t **copy, gcnsim_error *error) {
    *copy = NULL;
    if (code->size > MAX_MODULE_BYTES)
        return fail(error, GCNSIM_ERROR, "a code object of %" PRIu64 " bytes is over the limit of 1 GiB",
                    code->size);
    if (code->packing == PACKING_NONE) {
        *copy = malloc(code->size);
        if (!*copy)
            return fail_no_memory(error);
        memcpy(*copy, code->source.bytes + code->offset, code->size);
        return GCNSIM_OK;
    }
    bool is_zstd = code->packing == PACKING_ZSTD;
    struct unpacker unpacker = {.zstd = is_zstd ? ZSTD_createDCtx() : NULL, .input = code->source};
    if (is_zstd ? !unpacker.zstd : inflateInit(&unpacker.zlib) != Z_OK)
        return fail_no_memory(error);
    struct byte_buffer unpacked = {0};
    gcnsim_status status = unpack_range(&unpacker, code->offset, code->size, &unpacked, error);
    *copy = unpacked.bytes;
    if (unpacker.zstd)
        ZSTD_freeDCtx(unpacker.zstd);
    else
        inflateEnd(&unpacker.zlib);
    return status;
}

// An id is "KIND-TRIPLE-TARGET". A target that is not AMD's keeps what follows the last dash, for messages.
static void read_entry_id(const char *text, struct target_id *id) {
    const char *last_dash = strrchr(text, '-');
    target_id_parse(strstr(text, "-gfx") || !last_dash || !last_dash[1] ? text : last_dash + 1, id);
}

// `whole` tells where the bundle is stored and how large it is. `end` receives the end of its last entry.
static gcnsim_status read_table(struct span table, struct stored_code whole, stored_list *list, uint64_t *end,
                                gcnsim_error *error) {
    size_t at = strlen(BUNDLE_MAGIC) + 8;
    if (!table.bytes || table.size < at || !span_starts_with(table, BUNDLE_MAGIC))
        return DAMAGED_BUNDLE(error, "its header is missing or cut short");
    *end = at;
    for (uint64_t left = load_bytes(table.bytes + at - 8, 8); left > 0; left--) {
        if (!range_fits(at, ENTRY_HEADER_SIZE, table.size))
            return DAMAGED_BUNDLE(error, "its table of entries is cut short");
        struct stored_code code = whole;
        code.offset = load_bytes(table.bytes + at, 8);
        code.size = load_bytes(table.bytes + at + 8, 8);
        uint64_t id_size = load_bytes(table.bytes + at + 16, 8);
        at += ENTRY_HEADER_SIZE;
        if (id_size == 0 || id_size > MAX_ENTRY_ID || !range_fits(at, id_size, table.size))
            return DAMAGED_BUNDLE(error, "an entry's name is missing, too long or cut short");
        char id[MAX_ENTRY_ID + 1] = {0};
        memcpy(id, table.bytes + at, id_size);
        at += id_size;
        if (!range_fits(code.offset, code.size, whole.size))
            return DAMAGED_BUNDLE(error, "entry '%s' runs past its end; the file may be truncated", id);
        *end = max_u64(*end, code.offset + code.size);
        read_entry_id(id, &code.id);
        if (code.size > 0 && strncmp(id, "host-", 5) != 0 && !LIST_ADD(*list, code))
            return fail_no_memory(error);
    }
    return GCNSIM_OK;
}

// After the magic come the version and the method, in 16 bits each; the total size, from version 2; the
// unpacked size; and a 64-bit hash. Sizes have 32 bits before version 3, and 64 from it.
static gcnsim_status read_compressed_header(struct span bytes, struct stored_code *whole, size_t *size,
                                            gcnsim_error *error) {
    if (bytes.size < 32)
        return DAMAGED_BUNDLE(error, "its compression header is cut short");
    unsigned version = (unsigned)load_bytes(bytes.bytes + 4, 2);
    unsigned method = (unsigned)load_bytes(bytes.bytes + 6, 2);
    if (version < 1 || version > 3 || method > 1)
        return DAMAGED_BUNDLE(error, "header version %u with compression method %u is unknown", version,
                              method);
    size_t width = version == 3 ? 8 : 4, unpacked_at = version == 1 ? 8 : 8 + width;
    size_t header_size = unpacked_at + width + 8;
    uint64_t total = version == 1 ? bytes.size : load_bytes(bytes.bytes + 8, width);
    if (total < header_size || total > bytes.size)
        return DAMAGED_BUNDLE(error, "it claims %" PRIu64 " bytes and has %zu; the file may be truncated",
                              total, bytes.size);
    whole->packing = method == 0 ? PACKING_ZLIB : PACKING_ZSTD;
    whole->source = (struct span){bytes.bytes + header_size, total - header_size};
    whole->size = load_bytes(bytes.bytes + unpacked_at, width);
    if (whole->size > MAX_UNPACKED_BYTES)
        return fail(error, GCNSIM_ERROR, "the offload bundle unpacks to more than the limit of 16 GiB");
    *size = total;
    if (version == 1) {
        // A version 1 header does not say where the bundle ends, but a zstd frame does. With zlib only the
        // header is skipped, and the search for the next bundle safely goes on through the compressed data.
        size_t frame = ZSTD_findFrameCompressedSize(whole->source.bytes, whole->source.size);
        *size = header_size + (ZSTD_isError(frame) ? 0 : frame);
    }
    return GCNSIM_OK;
}

bool is_bundle(struct span bytes) {
    // The compressed magic has only four letters, so the zero byte of the version tells it from ordinary
    // text.
    return span_starts_with(bytes, BUNDLE_MAGIC) ||
           (span_starts_with(bytes, COMPRESSED_BUNDLE_MAGIC) && (bytes.size < 6 || bytes.bytes[5] == 0));
}

gcnsim_status bundle_list(struct span bytes, size_t unit, stored_list *list, size_t *size,
                          gcnsim_error *error) {
    struct stored_code whole = {.unit = unit, .source = bytes, .size = bytes.size};
    bool is_plain = span_starts_with(bytes, BUNDLE_MAGIC);
    if (!is_plain)
        TRY(read_compressed_header(bytes, &whole, size, error));
    struct stored_code start = whole;
    start.size = min_u64(whole.size, MAX_TABLE_BYTES);
    uint8_t *unpacked = NULL;
    uint64_t end = 0;
    gcnsim_status status = is_plain ? GCNSIM_OK : stored_code_copy(&start, &unpacked, error);
    if (status == GCNSIM_OK)
        status = read_table((struct span){is_plain ? bytes.bytes : unpacked, start.size}, whole, list, &end,
                            error);
    free(unpacked);
    if (is_plain)
        *size = end;
    return status;
}
