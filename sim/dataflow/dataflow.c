#include "decoder/decoder.h"
#include "isa/image_resource.h"
#include "isa/registers.h"
#include "sim/dataflow/query.h"
#include "sim/effects/unified_file.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"
#include "sim/target/target_id.h"

#include <gcnsim/shader.h>

_Static_assert(MAX_REGISTER_USES <= GCNSIM_MAX_REGISTER_USES, "room for any instruction");

static const gcnsim_register exec_register = {GCNSIM_FILE_SCALAR, REG_EXEC, 2};

static gcnsim_status decode(const char *name, const void *bytes, size_t size,
                            const struct isa_target **target, struct instruction *instruction,
                            gcnsim_error *error) {
    TRY(processor_from_user(name, target, error));
    const char *problem = decode_instruction(*target, bytes, size, instruction);
    return problem ? fail(error, GCNSIM_ERROR, "%s", problem) : GCNSIM_OK;
}

static gcnsim_type type_in_role(const struct instruction *instruction, enum operand_role role) {
    switch (instruction->operands[role].type) {
    case TYPE_U16:
    case TYPE_V2U16: return GCNSIM_TYPE_U16;
    case TYPE_I16:
    case TYPE_V2I16: return GCNSIM_TYPE_I16;
    case TYPE_F16:
    case TYPE_V2F16: return GCNSIM_TYPE_F16;
    case TYPE_BF16:
    case TYPE_V2BF16: return GCNSIM_TYPE_BF16;
    case TYPE_U32: return GCNSIM_TYPE_U32;
    case TYPE_I32: return GCNSIM_TYPE_I32;
    case TYPE_F32:
    case TYPE_V2F32: return GCNSIM_TYPE_F32;
    case TYPE_U64: return GCNSIM_TYPE_U64;
    case TYPE_I64: return GCNSIM_TYPE_I64;
    case TYPE_F64: return GCNSIM_TYPE_F64;
    default: break;
    }
    // The table has a matrix as plain dwords, so the factors give the type of its result.
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    if (role != ROLE_DST || operation->family != FAMILY_MATRIX || operation->matrix.a == ELEMENT_I8)
        return GCNSIM_TYPE_UNKNOWN;
    return operation->matrix.a == ELEMENT_F64 ? GCNSIM_TYPE_F64 : GCNSIM_TYPE_F32;
}

static bool reaches_memory(const struct isa_operation *operation) {
    return operation->access.kind != ACCESS_NONE || operation->family == FAMILY_IMAGE ||
           operation->op_class == CLASS_COUNTER || operation->transposed_bits;
}

static void describe_interpolation(const struct instruction *instruction, gcnsim_instruction_info *info) {
    enum { DESTINATION_BIT = 3 }; // of op_sel
    enum isa_opcode opcode = instruction->opcode;
    bool is_move = opcode == OP_V_INTERP_MOV_F32;
    info->is_interpolation = true;
    info->is_partial = is_move ? instruction->operands[ROLE_SRC0].value != GCNSIM_P0
                               : opcode == OP_V_INTERP_P1_F32 || opcode == OP_V_INTERP_P1LL_F16 ||
                                     opcode == OP_V_INTERP_P1LV_F16;
    info->has_half_attribute = !is_move && opcode != OP_V_INTERP_P1_F32 && opcode != OP_V_INTERP_P2_F32;
    info->is_high_half = instruction->modifiers[MOD_HIGH];
    info->writes_high_half = modifier_bit(instruction, MOD_OP_SEL, DESTINATION_BIT);
    info->attribute = (unsigned)instruction->modifiers[MOD_ATTRIBUTE];
    info->channel = (unsigned)instruction->modifiers[MOD_CHANNEL];
}

static void describe_graphics(const struct instruction *instruction, const struct register_uses *uses,
                              gcnsim_instruction_info *info) {
    enum isa_family family = isa_operation(instruction->opcode)->family;
    gcnsim_register base = register_in_role(&uses->reads, ROLE_BASE);
    info->is_export = family == FAMILY_EXPORT;
    if (family == FAMILY_INTERP) {
        describe_interpolation(instruction, info);
    } else if (family == FAMILY_IMAGE) {
        info->descriptors[GCNSIM_DESCRIBES_IMAGE] = base;
        info->descriptors[GCNSIM_DESCRIBES_SAMPLER] = register_in_role(&uses->reads, ROLE_SAMPLER);
    } else if (base.count == GCNSIM_BUFFER_DESCRIPTOR_DWORDS) {
        info->descriptors[GCNSIM_DESCRIBES_BUFFER] = base;
    }
}

gcnsim_status gcnsim_describe_instruction(const char *target, const void *bytes, size_t size,
                                          uint64_t address, gcnsim_instruction_info *info,
                                          gcnsim_error *error) {
    const struct isa_target *processor;
    struct instruction instruction;
    TRY(decode(target, bytes, size, &processor, &instruction, error));
    struct register_uses uses;
    list_register_uses(processor, &instruction, &uses);
    const struct isa_operation *operation = isa_operation(instruction.opcode);
    *info = (gcnsim_instruction_info){
        .read_count = uses.reads.count,
        .write_count = uses.writes.count,
        .result = register_in_role(&uses.writes, ROLE_DST),
        .result_type = type_in_role(&instruction, ROLE_DST),
        .is_vector = !isa_is_scalar(operation),
        .is_barrier = instruction.opcode == OP_S_BARRIER,
        .is_memory = reaches_memory(operation),
        .source_type = type_in_role(&instruction, ROLE_SRC0),
        .is_call = operation->op_class == CLASS_CALL,
        .is_jump = operation->op_class == CLASS_JUMP,
    };
    memcpy(info->reads, uses.reads.registers, uses.reads.count * sizeof *info->reads);
    memcpy(info->writes, uses.writes.registers, uses.writes.count * sizeof *info->writes);
    describe_graphics(&instruction, &uses, info);
    info->is_branch = instruction_branch_target(&instruction, address, &info->branch_target);
    return GCNSIM_OK;
}

gcnsim_register source_register(const struct query *query, unsigned role) {
    return register_in_role(&query->uses.reads, role);
}

static gcnsim_register dword_of_range(const struct query *query, gcnsim_register reg, unsigned dword) {
    gcnsim_register one = {reg.file, (uint16_t)(reg.first + dword), 1};
    return gcnsim_canonical_register(one, query->execution->accum_offset);
}

uint32_t register_value(const struct query *query, gcnsim_register reg, unsigned dword, unsigned lane) {
    return query->execution->read(dword_of_range(query, reg, dword), lane, query->execution->context);
}

uint32_t source_value(const struct query *query, enum operand_role role, unsigned lane) {
    const struct operand *operand = &query->instruction.operands[role];
    gcnsim_register reg = source_register(query, role);
    if (operand->kind == OPERAND_SPECIAL && reg.count == 2) // VCCZ or EXECZ
        return !(register_value(query, reg, 0, 0) | register_value(query, reg, 1, 0));
    return reg.count ? register_value(query, reg, 0, lane) : (uint32_t)operand->value;
}

static bool is_same_place(const gcnsim_place *a, const gcnsim_place *b) {
    if (a->is_memory || b->is_memory)
        return a->is_memory == b->is_memory && a->space == b->space && a->address == b->address;
    bool has_lanes = gcnsim_has_lanes(a->reg);
    return a->reg.file == b->reg.file && a->reg.first == b->reg.first && (!has_lanes || a->lane == b->lane);
}

// Keeps the inputs in the order of their roles.
static void add(struct query *query, gcnsim_place place, gcnsim_input_role role) {
    gcnsim_inputs *inputs = query->inputs;
    for (size_t i = 0; i < inputs->count; i++)
        if (is_same_place(&inputs->items[i].place, &place))
            return;
    if (inputs->count == GCNSIM_MAX_INPUTS)
        return;
    size_t at = inputs->count++;
    for (; at > 0 && inputs->items[at - 1].role > role; at--)
        inputs->items[at] = inputs->items[at - 1];
    inputs->items[at] = (gcnsim_input){place, role};
}

void add_dword(struct query *query, gcnsim_register reg, unsigned dword, unsigned lane,
               gcnsim_input_role role) {
    if (dword < reg.count)
        add(query, (gcnsim_place){.reg = dword_of_range(query, reg, dword), .lane = lane}, role);
}

void add_operand(struct query *query, unsigned operand_role, unsigned lane, gcnsim_input_role role) {
    gcnsim_register reg = source_register(query, operand_role);
    for (unsigned dword = 0; dword < reg.count; dword++)
        add_dword(query, reg, dword, lane, role);
}

void add_access(struct query *query, const gcnsim_access *access, gcnsim_input_role role) {
    gcnsim_place place = {.is_memory = true,
                          .lane = access->lane,
                          .space = access->space,
                          .address = access->address,
                          .size = access->size};
    if (!access->is_dropped)
        add(query, place, role);
}

void add_lane_reads(struct query *query, unsigned lane, gcnsim_input_role role) {
    for (size_t i = 0; i < query->execution->access_count; i++) {
        const gcnsim_access *access = &query->execution->accesses[i];
        if (access->lane == lane && !access->is_write)
            add_access(query, access, role);
    }
}

void add_exec(struct query *query, unsigned lane) {
    add_dword(query, exec_register, lane / 32, lane, GCNSIM_INPUT_CONDITION);
}

// Lists the registers that the instruction used, after any index. Returns false if it was dropped.
static bool resolve_registers(struct query *query) {
    const gcnsim_execution *execution = query->execution;
    struct instruction *instruction = &query->instruction;
    struct allocation allocation = {execution->vgpr_count, execution->agpr_count, execution->accum_offset};
    if (!allocation.vgprs)
        allocation =
            (struct allocation){execution->accum_offset + VGPR_COUNT, VGPR_COUNT, execution->accum_offset};
    uint32_t scalars[SCALAR_REGISTER_COUNT] = {
        [REG_M0] = register_value(query, (gcnsim_register){GCNSIM_FILE_SCALAR, REG_M0, 1}, 0, 0)};
    uint32_t mode = register_value(query, (gcnsim_register){GCNSIM_FILE_MODE, 0, 1}, 0, 0);
    if (!apply_gpr_index(instruction, mode, scalars[REG_M0], allocation))
        return false;
    unify_operands(instruction, execution->accum_offset);
    list_register_uses(query->target, instruction, &query->uses);
    gcnsim_register resource = source_register(query, ROLE_BASE);
    for (unsigned i = 0; query->operation->family == FAMILY_IMAGE && i < SHORT_IMAGE_RESOURCE_DWORDS; i++)
        scalars[resource.first + i] = register_value(query, resource, i, 0);
    resolve_moving_registers(instruction, scalars, mode, allocation, &query->uses);
    return true;
}

static bool find_written_operand(struct query *query) {
    const struct register_list *writes = &query->uses.writes;
    gcnsim_register wanted = query->output.reg;
    // An implied EXEC comes last, and wins over a destination that is EXEC too.
    for (unsigned i = writes->count; i-- > 0;) {
        gcnsim_register reg = writes->registers[i];
        if (reg.file == wanted.file && wanted.first >= reg.first && wanted.first < reg.first + reg.count) {
            query->role = writes->roles[i];
            query->dword = wanted.first - reg.first;
            return true;
        }
    }
    return false;
}

static bool answer(struct query *query) {
    if (query->output.is_memory)
        return find_stored_inputs(query);
    if (!find_written_operand(query))
        return false;
    return reaches_memory(query->operation) ? find_loaded_inputs(query) : find_alu_inputs(query);
}

gcnsim_status gcnsim_find_inputs(const gcnsim_execution *execution, gcnsim_place output,
                                 gcnsim_inputs *inputs, gcnsim_error *error) {
    struct query query = {.execution = execution, .output = output, .inputs = inputs};
    inputs->is_written = false;
    inputs->count = 0;
    if (output.lane >= GCNSIM_LANES)
        return fail(error, GCNSIM_ERROR, "there is no lane %u", output.lane);
    if (execution->accum_offset > VGPR_COUNT)
        return fail(error, GCNSIM_ERROR, "an accum_offset is at most %d, not %u", VGPR_COUNT,
                    execution->accum_offset);
    unsigned most_vgprs = execution->accum_offset + VGPR_COUNT;
    if (execution->vgpr_count && (execution->vgpr_count < execution->accum_offset ||
                                  execution->vgpr_count > most_vgprs || execution->agpr_count > VGPR_COUNT))
        return fail(error, GCNSIM_ERROR, "no wave has %u VGPRs and %u AGPRs with an accum_offset of %u",
                    execution->vgpr_count, execution->agpr_count, execution->accum_offset);
    TRY(decode(execution->target, execution->bytes, execution->size, &query.target, &query.instruction,
               error));
    query.operation = isa_operation(query.instruction.opcode);
    query.exec = register_value(&query, exec_register, 0, 0) |
                 (uint64_t)register_value(&query, exec_register, 1, 0) << 32;
    query.output.reg = unified_register(output.reg, execution->accum_offset);
    inputs->is_written = resolve_registers(&query) && answer(&query);
    if (!inputs->is_written)
        inputs->count = 0;
    return GCNSIM_OK;
}
