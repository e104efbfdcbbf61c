// Which address each lane of a memory instruction uses, and the range checks that hardware applies to it.
#include "isa/buffer_resource.h"
#include "sim/exec/memory/access.h"
#include "sim/memory/address_map.h"

enum { STRIDE_BITS = 14 };

// With gfx7's and gfx8's FLAT_SCRATCH, the high word is an offset and the low word the size.
uint64_t flat_scratch_base(const struct wave *wave) {
    const struct isa_target *target = dispatch_of(wave)->target;
    uint64_t pair = read_pair(wave, isa_flat_scratch_register(target));
    if (isa_has(target, FEATURE_ABSOLUTE_FLAT_SCRATCH) || isa_has(target, FEATURE_ARCHITECTED_FLAT_SCRATCH))
        return pair & low_bits(BUFFER_ADDRESS_BITS); // Mesa sets the bits above, which no address has
    return ADDRESS_HIDDEN_PRIVATE_BASE + (pair >> 32) * FLAT_SCRATCH_OFFSET_UNIT;
}

static struct place private_place(const struct wave *wave, uint32_t offset, unsigned lane) {
    uint64_t interleaved = ((uint64_t)(offset / 4) * WAVE_LANES + lane) * 4 + offset % 4;
    return (struct place){.space = GCNSIM_SPACE_SCRATCH, .address = flat_scratch_base(wave) + interleaved};
}

static struct place lds_place(const struct wave *wave, const struct access *access, uint32_t offset,
                              unsigned byte, unsigned end) {
    uint64_t start = offset & ~(uint32_t)access->ignored_bits;
    if (!access->is_gds)
        return (struct place){GCNSIM_SPACE_LDS, start + byte, start + end > lds_limit(wave, access),
                              start != offset};
    // M0 holds the base of the wave's part of GDS over its size.
    uint32_t m0 = wave->registers[REG_M0];
    uint64_t in_gds = (m0 >> 16) + start;
    return (struct place){GCNSIM_SPACE_GDS, in_gds + byte,
                          start + end > (m0 & 0xffff) || in_gds + end > GDS_SIZE, start != offset};
}

// Hardware picks the aperture by the VGPRs alone, before it adds the instruction's offset.
static struct place flat_place(const struct wave *wave, const struct op *op, unsigned lane, unsigned byte,
                               unsigned end) {
    const struct access *access = op->access;
    const struct source *vgpr = &op->sources[ADDRESS_SOURCE];
    uint64_t start = access->has_wide_address ? read_lane64(wave, vgpr, lane) : read_lane32(wave, vgpr, lane);
    uint64_t address =
        start + read_scalar64(wave, &op->sources[BASE_SOURCE]) + (uint64_t)(int32_t)op->immediate;
    uint64_t aperture = access->family == FAMILY_FLAT ? start & ~low_bits(32) : 0;
    if (aperture == APERTURE_SHARED)
        return lds_place(wave, access, (uint32_t)address, byte, end);
    if (aperture == APERTURE_PRIVATE)
        return private_place(wave, (uint32_t)address + byte, lane);
    return (struct place){.space = GCNSIM_SPACE_GLOBAL, .address = address + byte};
}

// With ADD_TID, the bits of the data format extend the stride instead, so 0 there does not mean unbound.
bool buffer_is_unbound(const uint32_t resource[4]) {
    return !buffer_get(resource, BUFFER_DATA_FORMAT) && !buffer_get(resource, BUFFER_ADD_TID);
}

static uint32_t element_size(const struct isa_target *target, const uint32_t resource[4]) {
    return target->generation >= ISA_GFX9 ? 4 : 2U << buffer_get(resource, BUFFER_ELEMENT_SIZE);
}

static uint32_t index_stride(const uint32_t resource[4]) {
    return 8U << buffer_get(resource, BUFFER_INDEX_STRIDE);
}

bool buffer_is_like_scratch(const struct isa_target *target, const uint32_t resource[4]) {
    return buffer_get(resource, BUFFER_SWIZZLE) && buffer_get(resource, BUFFER_ADD_TID) &&
           element_size(target, resource) == 4 && index_stride(resource) == WAVE_LANES;
}

struct buffer_position {
    uint32_t index, offset, stride;
    uint64_t soffset;
};

static uint32_t buffer_offset(const struct isa_target *target, const uint32_t resource[4],
                              const struct buffer_position *at, unsigned byte) {
    uint32_t offset = at->offset + byte;
    if (!buffer_get(resource, BUFFER_SWIZZLE))
        return at->index * at->stride + offset;
    uint32_t element = element_size(target, resource);
    uint32_t indices = index_stride(resource);
    return (at->index / indices * at->stride + offset / element * element) * indices +
           at->index % indices * element + offset % element;
}

// Whether NUM_RECORDS counts records or bytes differs by generation. `end` counts from the lane's offset.
static bool is_out_of_range(const struct isa_target *target, const struct access *access,
                            const uint32_t resource[4], const struct buffer_position *at, unsigned end) {
    if (buffer_get(resource, BUFFER_ADD_TID) && !access->has_index)
        return false;
    bool counts_records = at->stride != 0;
    if (target->generation == ISA_GFX8)
        counts_records &= buffer_get(resource, BUFFER_SWIZZLE);
    if (target->generation == ISA_GFX9)
        counts_records &= access->has_index;
    uint64_t records = buffer_get(resource, BUFFER_RECORDS);
    if (counts_records)
        return at->index >= records;
    return (uint64_t)at->index * at->stride + at->offset + at->soffset + end > records;
}

// A formatted element of `end` bytes needs no more alignment than its size.
static uint64_t ignored_buffer_bits(const struct access *access, unsigned end) {
    return access->ignored_bits & (access->is_formatted && end < 4 ? end - 1 : UINT8_MAX);
}

static struct place buffer_place(const struct wave *wave, const struct op *op, unsigned lane, unsigned byte,
                                 unsigned end) {
    const struct isa_target *target = dispatch_of(wave)->target;
    const struct access *access = op->access;
    const uint32_t *resource = resource_of(wave, op);
    const struct source *vgpr = &op->sources[ADDRESS_SOURCE];
    uint64_t vgprs = read_lane64(wave, vgpr, lane);
    struct buffer_position at = {
        .index = access->has_index ? (uint32_t)vgprs : 0,
        .offset =
            op->immediate + (access->has_offset ? (uint32_t)(vgprs >> (access->has_index ? 32 : 0)) : 0),
        .stride = buffer_get(resource, BUFFER_STRIDE),
        .soffset = read_scalar32(wave, &op->sources[SOFFSET_SOURCE]),
    };
    if (buffer_get(resource, BUFFER_ADD_TID)) {
        at.index += lane;
        if (target->generation >= ISA_GFX8 && !access->is_formatted)
            at.stride |= buffer_get(resource, BUFFER_DATA_FORMAT) << STRIDE_BITS;
    }
    uint64_t base = buffer_base(resource) + at.soffset;
    uint64_t misalignment =
        (base + buffer_offset(target, resource, &at, 0)) & ignored_buffer_bits(access, end);
    uint64_t address = base + buffer_offset(target, resource, &at, byte) - misalignment;
    return (struct place){
        .space =
            buffer_base(resource) - ADDRESS_SCRATCH < UINT32_MAX ? GCNSIM_SPACE_SCRATCH : GCNSIM_SPACE_GLOBAL,
        .address = address,
        .is_rounded = misalignment != 0,
        .is_dropped = (buffer_is_unbound(resource) && !access->is_typed) ||
                      is_out_of_range(target, access, resource, &at, end),
    };
}

// Compilers add any uniform offset to the resource's base. A negative one spills into the stride field, so
// the sum is cut to 48 bits and the other fields are ignored.
static struct place addr64_place(const struct wave *wave, const struct op *op, unsigned lane, unsigned byte,
                                 unsigned end) {
    uint64_t ignored = ignored_buffer_bits(op->access, end);
    uint64_t address = buffer_base(resource_of(wave, op)) +
                       read_lane64(wave, &op->sources[ADDRESS_SOURCE], lane) +
                       read_scalar32(wave, &op->sources[SOFFSET_SOURCE]) + op->immediate;
    return (struct place){GCNSIM_SPACE_GLOBAL, (address & low_bits(BUFFER_ADDRESS_BITS) & ~ignored) + byte,
                          buffer_is_unbound(resource_of(wave, op)) && !op->access->is_typed,
                          (address & ignored) != 0};
}

struct place place_of(const struct wave *wave, const struct op *op, unsigned lane, unsigned byte,
                      unsigned end) {
    uint32_t offset = read_lane32(wave, &op->sources[ADDRESS_SOURCE], lane) + op->immediate;
    switch (op->access->family) {
    case FAMILY_DS: return lds_place(wave, op->access, offset, byte, end);
    case FAMILY_SCRATCH:
        return private_place(wave, offset + read_scalar32(wave, &op->sources[BASE_SOURCE]) + byte, lane);
    case FAMILY_BUFFER:
        return op->access->has_wide_address ? addr64_place(wave, op, lane, byte, end)
                                            : buffer_place(wave, op, lane, byte, end);
    default: return flat_place(wave, op, lane, byte, end);
    }
}
