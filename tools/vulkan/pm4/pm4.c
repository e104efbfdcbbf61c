// Fetches packets, and executes those that set registers, steer the processor or start work.
#include "vulkan/pm4/packet.h"

#include <inttypes.h>
#include <string.h>

enum { COMPUTE_START_X = 0x2e04, COMPUTE_NUM_THREAD_X = 0x2e07 };

static struct indirect_buffer *current_buffer(struct command_processor *processor) {
    return &processor->buffers[processor->depth - 1];
}

static gcnsim_status skip_dwords(const struct packet *packet, uint32_t count) {
    struct indirect_buffer *buffer = current_buffer(packet->processor);
    if (count > buffer->dwords) {
        refuse(packet->error, "it needs %u dwords, but its buffer has only %u left", count, buffer->dwords);
        return GCNSIM_FAULT;
    }
    buffer->address += count * sizeof(uint32_t);
    buffer->dwords -= count;
    if (buffer->copy)
        buffer->copy += count;
    return GCNSIM_OK;
}

static gcnsim_status ignore(const struct packet *packet) {
    (void)packet;
    return GCNSIM_OK;
}

static gcnsim_status set_registers(const struct packet *packet, uint32_t *range) {
    uint32_t first = field_at(packet, 0, 0, 16), count = packet->count - 1;
    if (first + count > GCNSIM_REGISTER_RANGE)
        return refuse_variant(packet, "the register offset", first);
    memcpy(range + first, packet->body + 1, count * sizeof *range);
    return GCNSIM_OK;
}

static gcnsim_status set_sh_reg(const struct packet *packet) {
    return set_registers(packet, packet->processor->registers.sh);
}

static gcnsim_status set_context_reg(const struct packet *packet) {
    return set_registers(packet, packet->processor->registers.context);
}

static gcnsim_status clear_state(const struct packet *packet) {
    memset(packet->processor->registers.context, 0, sizeof packet->processor->registers.context);
    return GCNSIM_OK;
}

static gcnsim_status set_base(const struct packet *packet) {
    enum { FOR_INDIRECT_ARGUMENTS = 1 };
    if (field_at(packet, 0, 0, 4) == FOR_INDIRECT_ARGUMENTS)
        packet->processor->indirect_base = address_at(packet, 1);
    return GCNSIM_OK;
}

// A chained buffer takes the place of the current one. Any other returns to it.
static gcnsim_status indirect_buffer(const struct packet *packet) {
    struct command_processor *processor = packet->processor;
    bool is_chained = field_at(packet, 2, 20, 1);
    if (!is_chained && processor->depth == MAX_BUFFER_DEPTH)
        return refuse_variant(packet, "the nesting depth", MAX_BUFFER_DEPTH + 1);
    processor->depth += !is_chained;
    *current_buffer(processor) =
        (struct indirect_buffer){address_at(packet, 0) & ~3ULL, field_at(packet, 2, 0, 20), NULL};
    return GCNSIM_OK;
}

static gcnsim_status cond_exec(const struct packet *packet) {
    uint64_t condition;
    TRY(read_memory(packet, address_at(packet, 0), 4, &condition));
    return condition ? GCNSIM_OK : skip_dwords(packet, field_at(packet, packet->count - 1, 0, 14));
}

static gcnsim_status set_predication(const struct packet *packet) {
    enum { CLEAR, BOOL_64 = 3, BOOL_32 };
    bool is_long = packet->count >= 3; // as it is from gfx9
    unsigned control = is_long ? 0 : 1, operation = field_at(packet, control, 16, 3);
    uint64_t address = is_long ? address_at(packet, 1) : address_at(packet, 0) & low_bits(40), value;
    packet->processor->skips_predicated = false;
    if (operation != BOOL_64 && operation != BOOL_32)
        return operation == CLEAR ? GCNSIM_OK : refuse_variant(packet, "PRED_OP", operation);
    TRY(read_memory(packet, address, operation == BOOL_64 ? 8 : 4, &value));
    packet->processor->skips_predicated = (value != 0) != field_at(packet, control, 8, 1);
    return GCNSIM_OK;
}

// No register is ever busy, so only a wait for memory can last.
static gcnsim_status wait_reg_mem(const struct packet *packet) {
    uint64_t value, reference = packet->body[3];
    if (!field_at(packet, 0, 4, 2))
        return GCNSIM_OK;
    TRY(read_memory(packet, address_at(packet, 1) & ~3ULL, 4, &value));
    value &= packet->body[4];
    const bool holds[8] = {true,
                           (value < reference),
                           (value <= reference),
                           (value == reference),
                           (value != reference),
                           (value >= reference),
                           (value > reference),
                           true};
    packet->processor->is_waiting = !holds[field_at(packet, 0, 0, 3)];
    return GCNSIM_OK;
}

// `ends` are where the grid ends, in workgroups unless COMPUTE_DISPATCH_INITIATOR says otherwise.
static gcnsim_status start_dispatch(const struct packet *packet, const uint32_t ends[3], uint32_t initiator) {
    enum { PARTIAL_TG_EN = 1 << 1, FORCE_START_AT_000 = 1 << 2, USE_THREAD_DIMENSIONS = 1 << 5 };
    struct command_processor *processor = packet->processor;
    struct pm4_dispatch dispatch;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t threads = gcnsim_read_driver_register(&processor->registers, COMPUTE_NUM_THREAD_X + axis);
        uint64_t full = bit_field(threads, 0, 16), partial = bit_field(threads, 16, 16);
        uint32_t first = initiator & FORCE_START_AT_000
                             ? 0
                             : gcnsim_read_driver_register(&processor->registers, COMPUTE_START_X + axis);
        uint64_t end = initiator & USE_THREAD_DIMENSIONS ? ends[axis] : ends[axis] * full;
        if (end && initiator & PARTIAL_TG_EN && partial && partial < full && end >= full)
            end -= full - partial;
        if (end <= first * full)
            return GCNSIM_OK;
        if (end - first * full > UINT32_MAX)
            return refuse_variant(packet, "the workgroup count", ends[axis]);
        dispatch.first_workgroup[axis] = first;
        dispatch.grid[axis] = (uint32_t)(end - first * full);
    }
    return processor->callbacks.dispatch(processor, &dispatch, packet->error);
}

static gcnsim_status dispatch_direct(const struct packet *packet) {
    return start_dispatch(packet, packet->body, packet->body[3]);
}

// A compute queue gives the address of the arguments, and the graphics queue an offset.
static gcnsim_status dispatch_indirect(const struct packet *packet) {
    uint64_t address =
        packet->count > 2 ? address_at(packet, 0) : packet->processor->indirect_base + packet->body[0];
    uint32_t ends[3];
    void *arguments;
    TRY(reach_memory(packet, address, sizeof ends, &arguments));
    memcpy(ends, arguments, sizeof ends);
    return start_dispatch(packet, ends, packet->body[packet->count - 1]);
}

static gcnsim_status draw(const struct packet *packet) {
    if (packet->processor->callbacks.draw)
        return packet->processor->callbacks.draw(packet->processor, packet->error);
    refuse(packet->error,
           "a Vulkan program's draws, blits and resolves need more of the graphics pipeline than "
           "gcnsim has; 'gcnsim draw' runs their shaders");
    return GCNSIM_UNSUPPORTED;
}

// A packet without a handler is not implemented.
static const struct packet_kind {
    const char *name;
    packet_handler *execute;
    uint32_t least_count;
} kinds[256] = {
    [0x10] = {"NOP", ignore, 0},
    [0x11] = {"SET_BASE", set_base, 3},
    [0x12] = {"CLEAR_STATE", clear_state, 0},
    [0x13] = {"INDEX_BUFFER_SIZE", ignore, 0},
    [0x15] = {"DISPATCH_DIRECT", dispatch_direct, 4},
    [0x16] = {"DISPATCH_INDIRECT", dispatch_indirect, 2},
    [0x1e] = {"ATOMIC_MEM", NULL, 0},
    [0x20] = {"SET_PREDICATION", set_predication, 2},
    [0x22] = {"COND_EXEC", cond_exec, 3},
    [0x24] = {"DRAW_INDIRECT", draw, 0},
    [0x25] = {"DRAW_INDEX_INDIRECT", draw, 0},
    [0x26] = {"INDEX_BASE", ignore, 0},
    [0x27] = {"DRAW_INDEX_2", draw, 0},
    [0x28] = {"CONTEXT_CONTROL", ignore, 0},
    [0x2a] = {"INDEX_TYPE", ignore, 0},
    [0x2c] = {"DRAW_INDIRECT_MULTI", draw, 0},
    [0x2d] = {"DRAW_INDEX_AUTO", draw, 0},
    [0x2f] = {"NUM_INSTANCES", ignore, 0},
    [0x32] = {"INDIRECT_BUFFER_SI", indirect_buffer, 3},
    [0x34] = {"STRMOUT_BUFFER_UPDATE", NULL, 0},
    [0x35] = {"DRAW_INDEX_OFFSET_2", draw, 0},
    [0x37] = {"WRITE_DATA", write_data, 3},
    [0x38] = {"DRAW_INDEX_INDIRECT_MULTI", draw, 0},
    [0x3c] = {"WAIT_REG_MEM", wait_reg_mem, 5},
    [0x3f] = {"INDIRECT_BUFFER", indirect_buffer, 3},
    [0x40] = {"COPY_DATA", copy_data, 5},
    [0x41] = {"CP_DMA", cp_dma, 5},
    [0x42] = {"PFP_SYNC_ME", ignore, 0},
    [0x43] = {"SURFACE_SYNC", ignore, 0},
    [0x46] = {"EVENT_WRITE", event_write, 1},
    [0x47] = {"EVENT_WRITE_EOP", event_write_eop, 5},
    [0x48] = {"EVENT_WRITE_EOS", event_write_eos, 4},
    [0x49] = {"RELEASE_MEM", release_mem, 6},
    [0x50] = {"DMA_DATA", dma_data, 6},
    [0x51] = {"CONTEXT_REG_RMW", NULL, 0},
    [0x58] = {"ACQUIRE_MEM", ignore, 0},
    [0x5e] = {"LOAD_UCONFIG_REG", NULL, 0},
    [0x5f] = {"LOAD_SH_REG", NULL, 0},
    [0x61] = {"LOAD_CONTEXT_REG", NULL, 0},
    [0x63] = {"LOAD_SH_REG_INDEX", NULL, 0},
    // The registers of these two ranges configure caches, rings and fixed-function units.
    [0x68] = {"SET_CONFIG_REG", ignore, 0},
    [0x79] = {"SET_UCONFIG_REG", ignore, 0},
    [0x7a] = {"SET_UCONFIG_REG_INDEX", ignore, 0},
    [0x69] = {"SET_CONTEXT_REG", set_context_reg, 1},
    [0x76] = {"SET_SH_REG", set_sh_reg, 1},
    [0x9b] = {"SET_SH_REG_INDEX", set_sh_reg, 1},
    [0x9f] = {"LOAD_CONTEXT_REG_INDEX", NULL, 0},
};

// The header is at `start`, and the processor has moved past it.
static gcnsim_status execute(struct packet *packet, uint32_t header, struct indirect_buffer start) {
    const struct packet_kind *kind = &kinds[bit_field(header, 8, 8)];
    struct command_processor *processor = packet->processor;
    void *dwords = start.copy;
    // The largest count marks a packet with no body, which pads a buffer.
    packet->count = (uint32_t)((bit_field(header, 16, 14) + 1) & low_bits(14));
    TRY(skip_dwords(packet, packet->count));
    if (!dwords)
        TRY(reach_memory(packet, start.address, (1 + packet->count) * sizeof header, &dwords));
    packet->body = (const uint32_t *)dwords + 1;
    if (!kind->execute) {
        refuse(packet->error, "it is not implemented");
        return GCNSIM_UNSUPPORTED;
    }
    if (packet->count < kind->least_count)
        return refuse_variant(packet, "the length", packet->count);
    if (header & 1 && processor->skips_predicated)
        return GCNSIM_OK;
    TRY(kind->execute(packet));
    if (processor->is_waiting)
        *current_buffer(processor) = start;
    return GCNSIM_OK;
}

static gcnsim_status fetch_and_execute(struct command_processor *processor, gcnsim_error *error) {
    enum { TYPE_FILLER = 2, TYPE_OPCODE };
    struct packet packet = {.processor = processor, .error = error};
    struct indirect_buffer start = *current_buffer(processor);
    uint64_t header = start.copy ? *start.copy : 0;
    if (!start.copy)
        TRY(read_memory(&packet, start.address, 4, &header));
    TRY(skip_dwords(&packet, 1));
    if (header >> 30 != TYPE_OPCODE)
        return header >> 30 == TYPE_FILLER ? GCNSIM_OK
                                           : refuse_variant(&packet, "PM4 packet type", header >> 30);
    gcnsim_status status = execute(&packet, (uint32_t)header, start);
    unsigned opcode = (unsigned)bit_field(header, 8, 8);
    if (status != GCNSIM_OK && *error->message && kinds[opcode].name)
        refuse(error, "the packet %s: %s", kinds[opcode].name, error->message);
    else if (status != GCNSIM_OK && *error->message)
        refuse(error, "the packet with opcode 0x%x: %s", opcode, error->message);
    return status;
}

static void leave_finished_buffers(struct command_processor *processor) {
    while (processor->depth && !current_buffer(processor)->dwords)
        processor->depth--;
}

void pm4_start(struct command_processor *processor, struct indirect_buffer buffer) {
    processor->buffers[0] = (struct indirect_buffer){buffer.address & ~3ULL, buffer.dwords, buffer.copy};
    processor->depth = 1;
    processor->is_waiting = false;
    leave_finished_buffers(processor);
}

gcnsim_status pm4_step(struct command_processor *processor, gcnsim_error *error) {
    processor->is_waiting = false;
    gcnsim_status status = fetch_and_execute(processor, error);
    if (status != GCNSIM_OK)
        processor->depth = 0;
    leave_finished_buffers(processor);
    return status;
}
