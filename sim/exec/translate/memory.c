// Memory instructions. Each becomes one plain access, or a few with vector ops around them.
#include "sim/effects/lanes.h"
#include "sim/effects/parts.h"
#include "sim/exec/memory/access.h"
#include "sim/exec/translate/translator.h"

enum { SRC2_INDEX_IN_ADDRESS = 0x8000, SRC2_ADDRESS_BITS = 17, SRC2_OFFSET_BITS = 15 };

// One access, before it is emitted.
struct request {
    struct access access;
    struct source address, data;
    unsigned dst;
    unsigned lanes;
    uint32_t offset;
};

static uint16_t flags_of(const struct translator *translator) {
    return translator->operation->access.flags;
}

static const struct op_info *info_for(const struct translator *translator, const struct access *access) {
    static const struct op_info formatted = {.run = access_through_format}, by_lane = {.run = access_by_lane};
    if (access->family == FAMILY_SMEM)
        return scalar_access_info(access, translator->length);
    if (access->is_formatted)
        return &formatted;
    if (translator->dispatch->avoids_fast_paths || access->is_gds)
        return &by_lane;
    unsigned first = access->family == FAMILY_DS        ? MICRO_LDS_TRANSFER
                     : access->family == FAMILY_BUFFER  ? MICRO_BUFFER_TRANSFER
                     : access->family == FAMILY_SCRATCH ? MICRO_SCRATCH_TRANSFER
                                                        : MICRO_GLOBAL_TRANSFER;
    return semantics_of(translator, first + transfer_for(access))->info;
}

// Unaligned addresses work in LDS from gfx9, and in buffers from gfx7, as the HSA runtime configures the
// hardware.
static uint8_t ignored_address_bits(const struct isa_target *target, const struct access *access) {
    if (access->family == FAMILY_DS && (target->generation < ISA_GFX9 || access->kind == ACCESS_ATOMIC))
        return access->size == 12 ? 15 : access->size - 1;
    if (access->family == FAMILY_BUFFER && target->generation == ISA_GFX6)
        return access->size < 4 && !access->is_formatted ? access->size - 1 : 3;
    return 0;
}

static void emit_request(struct translator *translator, struct request request) {
    bool has_scalars = request.access.family != FAMILY_DS;
    struct source base = has_scalars ? source_of(translator, operand_in(translator, ROLE_BASE)) : constant(0);
    struct source soffset =
        has_scalars ? source_of(translator, operand_in(translator, ROLE_OFFSET)) : constant(0);
    request.access.ignored_bits = ignored_address_bits(translator->dispatch->target, &request.access);
    request.access.instruction = translator->instruction;
    struct op *op = emit(translator, info_for(translator, &request.access));
    request.access.instruction = keep(translator, translator->instruction, sizeof *translator->instruction);
    op->access = keep(translator, &request.access, sizeof request.access);
    op->sources[ADDRESS_SOURCE] = request.address;
    op->sources[DATA_SOURCE] = request.data;
    op->sources[BASE_SOURCE] = base;
    op->sources[SOFFSET_SOURCE] = soffset;
    op->dst = (uint16_t)request.dst;
    op->lanes = (uint16_t)request.lanes;
    op->immediate = request.offset;
}

// A compare-and-swap sends the new value first, except in LDS.
static void order_atomic_data(struct translator *translator, struct request *request) {
    struct access *access = &request->access;
    bool compares = access->atomic == ATOMIC_CMPSWAP || access->atomic == ATOMIC_FCMPSWAP;
    access->second_data = source_of(translator, operand_in(translator, ROLE_DATA1));
    if (!compares)
        return;
    if (access->family == FAMILY_DS) {
        struct source compared = request->data;
        request->data = access->second_data;
        access->second_data = compared;
    } else {
        access->second_data = dword_of(request->data, access->size / 4);
    }
}

static struct request plain_request(struct translator *translator) {
    const struct isa_access *kind = &translator->operation->access;
    enum isa_family family = translator->operation->family;
    const struct operand *address = operand_in(translator, ROLE_ADDRESS);
    struct request request = {
        .access = {.family = family,
                   .kind = kind->kind,
                   .atomic = kind->atomic,
                   .size = kind->size,
                   .is_signed = kind->flags & ACCESS_SIGNED,
                   .returns = operand_in(translator, ROLE_DST)->kind != OPERAND_NONE,
                   .is_gds = modifier(translator, MOD_GDS),
                   .m0_limits_lds =
                       family == FAMILY_DS && isa_has(translator->dispatch->target, FEATURE_M0_LIMITS_LDS),
                   .has_wide_address = family == FAMILY_BUFFER ? modifier(translator, MOD_ADDR64)
                                                               : address->kind && address->dwords == 2,
                   .has_index = modifier(translator, MOD_IDXEN),
                   .has_offset = modifier(translator, MOD_OFFEN),
                   .is_formatted = kind->flags & ACCESS_FORMAT,
                   .is_typed = kind->flags & ACCESS_TYPED,
                   .second_data = constant(0)},
        .address = source_of(translator, address),
        .data = source_of(translator, operand_in(translator, ROLE_DATA0)),
        .dst = destination_of(operand_in(translator, ROLE_DST)),
        .lanes = REG_EXEC,
        .offset = modifier(translator, MOD_OFFSET0),
    };
    if (kind->kind == ACCESS_ATOMIC)
        order_atomic_data(translator, &request);
    return request;
}

static struct source low_bits_of_m0(struct translator *translator) {
    unsigned width = translator->dispatch->target->lds_bytes > 1 << 16 ? 18 : 16;
    return emit_scalar(translator, MICRO_SCALAR_AND, in_slot(REG_M0), constant(low_bits(width)));
}

// An LDS address from M0 and the lane's number.
static struct source address_by_lane(struct translator *translator, unsigned lane_stride) {
    struct source lane = emit_row(translator, OP_V_MBCNT_LO_U32_B32, constant(UINT32_MAX), constant(0));
    lane = emit_row(translator, OP_V_MBCNT_HI_U32_B32, constant(UINT32_MAX), lane);
    emit_into(translator, lane.slot, OP_V_MAD_U32_U24, lane, constant(lane_stride),
              low_bits_of_m0(translator));
    return lane;
}

// The LDS side of a transfer between memory and LDS: a dword for each lane, or four.
static struct request lds_side(struct translator *translator, const struct request *memory_side,
                               enum isa_access_kind kind, unsigned rows) {
    uint8_t size = memory_side->access.size > 4 ? memory_side->access.size : 4;
    return (struct request){.access = {.family = FAMILY_DS, .kind = kind, .size = size},
                            .address = address_by_lane(translator, size > 4 ? 16 : 4),
                            .data = in_slot(rows),
                            .dst = rows,
                            .lanes = REG_EXEC,
                            .offset = memory_side->offset};
}

static void emit_through_lds(struct translator *translator, struct request request) {
    unsigned rows = temporary_rows(translator, 4);
    request.dst = rows;
    request.data = in_slot(rows);
    if (request.access.kind == ACCESS_STORE)
        emit_request(translator, lds_side(translator, &request, ACCESS_LOAD, rows));
    emit_request(translator, request);
    if (request.access.kind == ACCESS_LOAD)
        emit_request(translator, lds_side(translator, &request, ACCESS_STORE, rows));
}

// A copy of a source that the first of two accesses would overwrite.
static struct source preserved(struct translator *translator, struct source source, unsigned dwords) {
    const struct operand *dst = operand_in(translator, ROLE_DST);
    unsigned first_result = dst->kind ? operand_slot(dst) : 0;
    unsigned first_result_end = dst->kind ? first_result + dst->dwords / 2 * WAVE_LANES : 0;
    if (source.slot >= first_result_end || source.slot + dwords * WAVE_LANES <= first_result)
        return source;
    unsigned copy = temporary_rows(translator, dwords);
    emit_into(translator, copy, dwords == 2 ? OP_V_MOV_B64 : OP_V_MOV_B32, source, constant(0), constant(0));
    return in_slot(copy);
}

static void emit_two_addresses(struct translator *translator, struct request first) {
    unsigned dwords = first.access.size / 4;
    uint32_t unit = first.access.size * (flags_of(translator) & ACCESS_STRIDE_64 ? 64 : 1);
    struct request second = first;
    second.address = preserved(translator, first.address, 1);
    second.data = preserved(translator, source_of(translator, operand_in(translator, ROLE_DATA1)), dwords);
    second.dst += first.access.returns ? dwords * WAVE_LANES : 0;
    first.offset *= unit;
    second.offset = modifier(translator, MOD_OFFSET1) * unit;
    emit_request(translator, first);
    // Two writes to one address are one write, of the first data.
    if (first.access.kind != ACCESS_STORE || first.offset != second.offset)
        emit_request(translator, second);
}

// The operand lies a signed number of dwords from the address. The offset or the address's top bits give that
// number.
static void emit_src2(struct translator *translator, struct request update) {
    struct request load = update;
    load.access.kind = ACCESS_LOAD;
    load.dst = temporary_rows(translator, 2);
    load.offset = (uint32_t)sign_extend(update.offset, SRC2_OFFSET_BITS) * 4;
    if (update.offset & SRC2_INDEX_IN_ADDRESS) {
        struct source index =
            emit_row(translator, OP_V_ASHR_I32, update.address, constant(SRC2_ADDRESS_BITS));
        update.address =
            emit_row(translator, OP_V_AND_B32, update.address, constant(low_bits(SRC2_ADDRESS_BITS)));
        emit_into(translator, index.slot, OP_V_LSHL_ADD_U32, index, constant(2), update.address);
        load.address = index;
        load.offset = 0;
    }
    emit_request(translator, load);
    update.data = in_slot(load.dst);
    update.offset = 0;
    emit_request(translator, update);
}

// One update of a counter by the number of active lanes, all of which get its old value.
static void emit_counter(struct translator *translator, struct request request) {
    unsigned dst = request.dst;
    request.access.kind = ACCESS_ATOMIC;
    request.access.atomic = translator->instruction->opcode == OP_DS_APPEND ? ATOMIC_ADD : ATOMIC_SUB;
    request.access.size = 4;
    request.access.m0_limits_lds = false;
    request.address = request.access.is_gds ? constant(0) : low_bits_of_m0(translator);
    request.data = emit_scalar(translator, MICRO_SCALAR_COUNT, in_slot(REG_EXEC), constant(0));
    request.lanes = emit_scalar(translator, OP_S_MOV_B64, constant(1), constant(0)).slot;
    request.dst = temporary_rows(translator, 1);
    emit_request(translator, request);
    struct source old = emit_scalar(translator, OP_V_READLANE_B32, in_slot(request.dst), constant(0));
    emit_into(translator, dst, OP_V_MOV_B32, old, constant(0), constant(0))->lanes = REG_EXEC;
}

// With SRAM ECC a load writes the whole register, and the other half becomes zero.
static void emit_half(struct translator *translator, struct request request) {
    unsigned shift = d16_shift(&translator->operation->access);
    unsigned dst = request.dst;
    if (request.access.kind == ACCESS_STORE && shift)
        request.data = emit_row(translator, OP_V_LSHR_B32, request.data, constant(shift));
    request.dst = temporary_rows(translator, 1);
    emit_request(translator, request);
    if (request.access.kind == ACCESS_LOAD)
        emit_insert(translator, dst, in_slot(request.dst), shift, 16,
                    translator->dispatch->sram_ecc ? constant(0) : in_slot(dst));
}

// A wave that polls memory must bypass the caches, so only a coherent read can be part of a polling loop.
static bool may_be_polling(const struct translator *translator, const struct access *access) {
    bool is_coherent = modifier(translator, MOD_GLC) || modifier(translator, MOD_SC1);
    return access->family != FAMILY_DS && access->kind != ACCESS_STORE && access->returns && is_coherent;
}

void translate_memory(struct translator *translator) {
    uint16_t flags = flags_of(translator);
    struct request request = plain_request(translator);
    if (may_be_polling(translator, &request.access))
        emit_operation(translator, MICRO_NOTE_POLLING);
    if (flags & ACCESS_ADD_TID)
        request.address = address_by_lane(translator, 4);
    if (modifier(translator, MOD_TFE))
        emit_unsupported(translator, "partially resident memory (tfe) is not modelled");
    else if (flags & ACCESS_TO_LDS || modifier(translator, MOD_LDS))
        emit_through_lds(translator, request);
    else if (flags & ACCESS_TWO_ADDRESSES)
        emit_two_addresses(translator, request);
    else if (flags & ACCESS_SRC2)
        emit_src2(translator, request);
    else if (translator->operation->op_class == CLASS_COUNTER)
        emit_counter(translator, request);
    else if (flags & ACCESS_D16 && !(flags & ACCESS_FORMAT))
        emit_half(translator, request);
    else
        emit_request(translator, request);
}

void translate_lane_exchange(struct translator *translator, const struct semantics *semantics) {
    struct op *op = emit(translator, semantics->info);
    op->dst = (uint16_t)destination_of(operand_in(translator, ROLE_DST));
    op->sources[ADDRESS_SOURCE] = source_of(translator, operand_in(translator, ROLE_ADDRESS));
    op->sources[DATA_SOURCE] = source_of(translator, operand_in(translator, ROLE_DATA0));
    op->immediate = modifier(translator, MOD_OFFSET0);
    if (translator->instruction->opcode == OP_DS_SWIZZLE_B32) {
        int8_t map[WAVE_LANES];
        swizzle_lane_map(translator->dispatch->target, translator->instruction, map);
        op->lane_map = keep(translator, map, sizeof map);
    }
}
