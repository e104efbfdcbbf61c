#include "tests/sim/random_instruction.h"

#include "decoder/decoder.h"
#include "isa/image_resource.h"
#include "sim/memory/address_map.h"

uint64_t random_seed = 1;

uint32_t random_bits(void) {
    random_seed = random_seed * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(random_seed >> 32);
}

uint32_t below(size_t limit) {
    return (uint32_t)(random_bits() % limit);
}

// Edges of integers and of all three float formats, among ordinary numbers and noise.
static uint32_t random_value(void) {
    static const uint32_t edges[] = {0,          1,          31,         32,         0x7fff,     0x8000,
                                     0xffff,     0x7c00,     0x7d01fe02, 0x3c0003ff, 0x007fffff, 0x00800000,
                                     0x00100000, 0x3f800000, 0x3ff00000, 0x4f000000, 0x477ff000, 0x7f7fffff,
                                     0x7f800000, 0x7f800001, 0x7fc12345, 0x7fefffff, 0x7ff00000, 0x7fffffff};
    switch (below(4)) {
    case 0: return edges[below(COUNT_OF(edges))] | below(2) << 31;
    case 1: return (random_bits() & 0x87ffffff) + 0x3c000000;
    default: return random_bits();
    }
}

static void randomise_fields(const struct isa_layout *layout, uint32_t words[MAX_INSTRUCTION_DWORDS]) {
    for (enum isa_field field = 0; field < FIELD_OPCODE; field++) {
        bool is_operand = field >= FIELD_DST && field <= FIELD_IMMEDIATE;
        if (isa_bits_width(&layout->fields[field]) && below(8) < (is_operand ? 6U : 3U))
            isa_bits_set(&layout->fields[field], words,
                         random_bits() & low_bits(isa_bits_width(&layout->fields[field])) & ~(below(2) * 3));
    }
}

// Most attempts are no valid instruction.
static bool attempt_encoding(const struct isa_set *set, enum isa_opcode opcode,
                             uint32_t words[MAX_INSTRUCTION_DWORDS], struct instruction *instruction) {
    enum isa_format format = below(FORMAT_SDWA);
    const struct isa_layout *layout = isa_layout(set, format);
    int number = layout ? isa_number_of(set, format, opcode) : -1;
    if (number < 0)
        return false;
    memcpy(words, layout->prefix, sizeof layout->prefix);
    randomise_fields(layout, words);
    isa_bits_set(&layout->fields[FIELD_OPCODE], words, (uint32_t)number);
    if (layout->dwords == 1)
        words[1] = random_value();
    if (format <= FORMAT_VOP2 && set->era == ERA_NEW && below(3)) {
        bool is_dpp = below(2);
        isa_bits_set(&layout->fields[FIELD_SRC0], words, is_dpp ? SRC_DPP : SRC_SDWA);
        words[1] = 0;
        randomise_fields(isa_layout(set, is_dpp                  ? FORMAT_DPP
                                         : format == FORMAT_VOPC ? FORMAT_SDWA_COMPARE
                                                                 : FORMAT_SDWA),
                         words);
    }
    return !decode_instruction(set->target, (const uint8_t *)words, MAX_INSTRUCTION_DWORDS * sizeof *words,
                               instruction) &&
           instruction->opcode == opcode;
}

static void fill_operand(const struct operand *operand) {
    for (unsigned dword = 0; dword < operand->dwords; dword++) {
        if (operand->kind == OPERAND_SCALAR)
            m.s[operand->index + dword] = random_value();
        for (unsigned lane = 0;
             (operand->kind == OPERAND_VGPR || operand->kind == OPERAND_AGPR) && lane < WAVE_LANES; lane++)
            (operand->kind == OPERAND_VGPR ? m.v : m.a)[operand->index + dword][lane] = random_value();
    }
}

static void aim_resource(uint32_t resource[4]) {
    bool is_scratch = !below(3);
    memset(resource, 0, 4 * sizeof *resource);
    buffer_set(resource, BUFFER_BASE_HIGH, (is_scratch ? ADDRESS_SCRATCH : MEMORY_ADDRESS) >> 32);
    buffer_set(resource, BUFFER_RECORDS, below(2) ? MEMORY_SIZE : below(MEMORY_SIZE / 2));
    buffer_set(resource, BUFFER_SELECTS, 07654);
    buffer_set(resource, BUFFER_DATA_FORMAT, below(15));
    buffer_set(resource, BUFFER_ELEMENT_SIZE, 1);
    buffer_set(resource, BUFFER_INDEX_STRIDE, 3);
    buffer_set(resource, BUFFER_SWIZZLE, is_scratch);
    buffer_set(resource, BUFFER_ADD_TID, is_scratch);
}

// A small linear image of any type and format, and a sampler that is modelled.
static void aim_at_image(const struct instruction *instruction) {
    uint32_t *resource = &m.s[instruction->operands[ROLE_BASE].index];
    bool is_gfx9 = machine_setup.target->generation >= ISA_GFX9;
    uint32_t side = below(4), levels = below(3), slices = below(2) * 5;
    memset(resource, 0, IMAGE_RESOURCE_DWORDS * sizeof *resource);
    image_set(resource, IMAGE_BASE_HIGH, MEMORY_ADDRESS >> 40);
    image_set(resource, IMAGE_DATA_FORMAT, 1 + below(22));
    image_set(resource, IMAGE_NUMBER_FORMAT, below(2) * below(10));
    image_set(resource, IMAGE_WIDTH, side);
    image_set(resource, IMAGE_HEIGHT, side);
    image_set(resource, IMAGE_SELECTS, below(1 << 12));
    image_set(resource, IMAGE_LAST_LEVEL, levels);
    image_set(resource, IMAGE_TILING, is_gfx9 ? TILING_GFX9_LINEAR : TILING_GFX6_LINEAR);
    image_set(resource, IMAGE_TYPE, IMAGE_TYPE_1D + below(6));
    image_set(resource, IMAGE_DEPTH, slices);
    image_set(resource, is_gfx9 ? IMAGE_GFX9_MAX_MIP : IMAGE_GFX6_LAST_ARRAY, is_gfx9 ? levels : slices);
    if (instruction->operands[ROLE_SAMPLER].kind == OPERAND_SCALAR) {
        uint32_t *sampler = &m.s[instruction->operands[ROLE_SAMPLER].index];
        sampler[0] = random_bits() & 0x3810f1ff;
        sampler[2] = random_bits() & 0x09503fff;
    } else {
        fill_steps(m.v[instruction->operands[ROLE_ADDRESS].index], 0, below(2));
    }
}

// Random addresses would only ever fault.
static void aim_at_memory(const struct instruction *instruction) {
    static const uint32_t strides[] = {0, 0, 1, 2, 4, 4, 8, 16, 40};
    static const uint64_t spaces[] = {MEMORY_ADDRESS + MEMORY_SIZE / 2, APERTURE_SHARED, APERTURE_PRIVATE};
    enum isa_family family = isa_operation(instruction->opcode)->family;
    const struct operand *address = &instruction->operands[ROLE_ADDRESS];
    const struct operand *base = &instruction->operands[ROLE_BASE];
    if (family == FAMILY_IMAGE) {
        aim_at_image(instruction);
        return;
    }
    if (instruction->operands[ROLE_OFFSET].kind == OPERAND_SCALAR)
        m.s[instruction->operands[ROLE_OFFSET].index] = 4 * below(4);
    if (base->kind == OPERAND_SCALAR && base->dwords == 4)
        aim_resource(&m.s[base->index]);
    else if (base->kind == OPERAND_SCALAR && base->dwords <= 2)
        store_bytes(&m.s[base->index], family == FAMILY_SCRATCH ? 0 : spaces[0], base->dwords * sizeof *m.s);
    if (address->kind != OPERAND_VGPR)
        return;
    uint64_t first = family == FAMILY_FLAT                             ? spaces[below(3)]
                     : family == FAMILY_GLOBAL && address->dwords == 2 ? spaces[0]
                                                                       : 0;
    uint32_t stride = strides[below(COUNT_OF(strides))]; // first, since hosts order arguments differently
    fill_steps(m.v[address->index], (uint32_t)first + below(3) * 8, stride);
    if (address->dwords == 2)
        fill(m.v[address->index + 1], (uint32_t)(first >> 32));
}

void start_at_random(const struct isa_target *target) {
    machine_reset(target->name);
    machine_setup.max_steps = 1000;
    machine_setup.sram_ecc = below(2);
    m.exec = below(2) ? ALL_LANES : (uint64_t)random_bits() << 32 | (random_bits() & ~0xffU);
    m.vcc = (uint64_t)random_bits() << 32 | random_bits();
    m.m0 = below(2) ? UINT32_MAX : below(64) * 4;
    m.scc = below(2);
    if (below(2))
        m.mode = random_bits() & (0xff | MODE_IEEE | MODE_DX10_CLAMP | MODE_FP16_OVERFLOW);
}

size_t add_instruction(enum isa_opcode opcode, uint32_t words[MAX_INSTRUCTION_DWORDS]) {
    struct isa_set set = isa_set_of(machine_setup.target);
    struct instruction instruction;
    for (unsigned attempts = 0; !attempt_encoding(&set, opcode, words, &instruction); attempts++)
        if (attempts > 10000000)
            fail_msg("found no encoding of %s for %s", isa_operation(opcode)->name, set.target->name);
    for (enum operand_role role = 0; role < ROLE_COUNT; role++)
        fill_operand(&instruction.operands[role]);
    for (size_t i = 0; instruction.operands[ROLE_ADDRESS].kind && i < COUNT_OF(m.memory); i++)
        m.memory[i] = m.lds[i] = random_bits();
    aim_at_memory(&instruction);
    return instruction.size;
}

const struct isa_target *random_target_with(enum isa_opcode opcode) {
    size_t count = 1;
    while (isa_target_at(count))
        count++;
    for (;;) {
        const struct isa_target *target = isa_target_at(below(count));
        if (isa_target_has_opcode(target, opcode))
            return target;
    }
}
