// The hardware registers through which a driver sets a shader up.
#include "isa/mode.h"
#include "sim/loader/shader/shader.h"
#include "sim/support/bits.h"
#include "sim/target/float_mode.h"

enum {
    SPI_SHADER_PGM_LO_PS = 0x2c08,
    SPI_SHADER_PGM_LO_VS = 0x2c48,
    COMPUTE_NUM_THREAD_X = 0x2e07,
    COMPUTE_PGM_LO = 0x2e0c,
    COMPUTE_TMPRING_SIZE = 0x2e18,
    COMPUTE_USER_DATA_0 = 0x2e40,
    SPI_PS_INPUT_CNTL_0 = 0xa191,
    SPI_PS_INPUT_ENA = 0xa1b3,
    SPI_PS_INPUT_ADDR = 0xa1b4,
    SPI_BARYC_CNTL = 0xa1b8,
    SPI_TMPRING_SIZE = 0xa1ba,
    SPI_SHADER_COL_FORMAT = 0xa1c5,
};

enum { VGPR_GRANULE = 4, SCRATCH_GRANULE_PER_LANE = 16 };

// The number of each stage's PGM_RSRC1. Its PGM_RSRC2 is the next register.
static const uint32_t rsrc1_numbers[STAGE_COUNT] = {0x2d4a, 0x2d0a, 0x2cca, 0x2c8a, 0x2c4a, 0x2c0a, 0x2e12};

gcnsim_shader default_shader(const gcnsim_code_object *object, gcnsim_stage stage) {
    // Drivers flush f32 denormals and turn IEEE mode off, and their compilers count on that to use omod.
    gcnsim_shader shader = {.object = object,
                            .name = "",
                            .stage = stage,
                            .mode = {.denormals_f32 = GCNSIM_DENORMALS_FLUSH, .no_ieee = true},
                            .input_ena = GCNSIM_INPUT_PERSP_CENTER,
                            .has_workgroup_id = {true, true, true}};
    for (uint32_t i = 0; i < GCNSIM_MAX_ATTRIBUTES; i++)
        shader.attributes[i] = i;
    return shader;
}

gcnsim_stage public_stage(enum hardware_stage stage) {
    switch (stage) {
    case STAGE_VS: return GCNSIM_STAGE_VERTEX;
    case STAGE_PS: return GCNSIM_STAGE_PIXEL;
    case STAGE_CS: return GCNSIM_STAGE_COMPUTE;
    default: return GCNSIM_STAGE_OTHER;
    }
}

enum hardware_stage stage_of_register(uint32_t number) {
    enum hardware_stage stage = 0;
    while (stage < STAGE_COUNT && rsrc1_numbers[stage] != number)
        stage++;
    return stage;
}

static uint32_t field(uint32_t value, unsigned first, unsigned width) {
    return (uint32_t)bit_field(value, first, width);
}

static void apply_rsrc1(gcnsim_shader *shader, enum hardware_stage stage, uint32_t value) {
    // With one file for VGPRs and AGPRs the count covers both.
    if (!isa_has(shader->object->target, FEATURE_UNIFIED_VGPR_FILE))
        shader->vgpr_count = (field(value, 0, 6) + 1) * VGPR_GRANULE;
    // For the graphics stages LLVM leaves the float mode to Mesa.
    if (shader->driver == GCNSIM_DRIVER_MESA && stage != STAGE_CS && !(value >> 12))
        return;
    shader->mode = mode_from_bits(field(value, 12, 8) | field(value, 21, 1) * MODE_DX10_CLAMP |
                                  field(value, 23, 1) * MODE_IEEE);
}

static void apply_rsrc2(gcnsim_shader *shader, enum hardware_stage stage, uint32_t value) {
    const struct isa_target *target = shader->object->target;
    shader->user_sgpr_count = field(value, 1, 5);
    if (stage != STAGE_CS && target->generation >= ISA_GFX9)
        shader->user_sgpr_count += 32 * field(value, 27, 1);
    if (stage == STAGE_PS)
        shader->lds_size = field(value, 8, 8) * target->lds_granule;
    if (stage != STAGE_CS)
        return;
    shader->lds_size = field(value, 15, 9) * target->lds_granule;
    shader->has_workgroup_info = field(value, 10, 1);
    // LLVM enables no workgroup id and leaves that to the driver, so all zeros keep the defaults.
    for (unsigned axis = 0; field(value, 7, 3) && axis < 3; axis++)
        shader->has_workgroup_id[axis] = field(value, 7 + axis, 1);
}

static void apply_pixel_register(gcnsim_shader *shader, uint32_t number, uint32_t value) {
    if (number == SPI_PS_INPUT_ENA)
        shader->input_ena = field(value, 0, GCNSIM_INPUT_COUNT);
    if (number == SPI_PS_INPUT_ADDR)
        shader->input_addr = field(value, 0, GCNSIM_INPUT_COUNT);
    if (number == SPI_BARYC_CNTL)
        shader->face_encoding = field(value, 24, 1) ? GCNSIM_FACE_INTEGER : GCNSIM_FACE_SIGN;
    if (number - SPI_PS_INPUT_CNTL_0 < GCNSIM_MAX_ATTRIBUTES)
        shader->attributes[number - SPI_PS_INPUT_CNTL_0] = value;
    for (unsigned mrt = 0; number == SPI_SHADER_COL_FORMAT && mrt < COUNT_OF(shader->color_formats); mrt++)
        shader->color_formats[mrt] = field(value, 4 * mrt, 4);
}

void apply_register(gcnsim_shader *shader, enum hardware_stage stage, uint32_t number, uint32_t value) {
    if (number == rsrc1_numbers[stage])
        apply_rsrc1(shader, stage, value);
    else if (number == rsrc1_numbers[stage] + 1)
        apply_rsrc2(shader, stage, value);
    else if (number == (stage == STAGE_CS ? COMPUTE_TMPRING_SIZE : SPI_TMPRING_SIZE))
        shader->scratch_size = field(value, 12, 13) * SCRATCH_GRANULE_PER_LANE;
    else if (stage == STAGE_CS && number - COMPUTE_NUM_THREAD_X < 3)
        shader->block[number - COMPUTE_NUM_THREAD_X] = field(value, 0, 16);
    else if (stage == STAGE_PS)
        apply_pixel_register(shader, number, value);
}

uint32_t gcnsim_read_driver_register(const gcnsim_driver_registers *registers, uint32_t number) {
    if (number - GCNSIM_FIRST_SH_REGISTER < GCNSIM_REGISTER_RANGE)
        return registers->sh[number - GCNSIM_FIRST_SH_REGISTER];
    if (number - GCNSIM_FIRST_CONTEXT_REGISTER < GCNSIM_REGISTER_RANGE)
        return registers->context[number - GCNSIM_FIRST_CONTEXT_REGISTER];
    return 0;
}

static enum hardware_stage hardware_stage_of(gcnsim_stage stage) {
    return stage == GCNSIM_STAGE_PIXEL ? STAGE_PS : stage == GCNSIM_STAGE_VERTEX ? STAGE_VS : STAGE_CS;
}

uint64_t gcnsim_driver_code_address(const gcnsim_driver_registers *registers, gcnsim_stage stage) {
    static const uint32_t numbers[STAGE_COUNT] = {
        [STAGE_VS] = SPI_SHADER_PGM_LO_VS, [STAGE_PS] = SPI_SHADER_PGM_LO_PS, [STAGE_CS] = COMPUTE_PGM_LO};
    const uint32_t *address = &registers->sh[numbers[hardware_stage_of(stage)] - GCNSIM_FIRST_SH_REGISTER];
    return (uint64_t)field(address[1], 0, 8) << 40 | (uint64_t)address[0] << 8;
}

// Mesa passes the way to scratch in the first two user SGPRs.
static gcnsim_binding user_data_of(const gcnsim_shader *shader, const gcnsim_driver_registers *registers) {
    enum hardware_stage stage = hardware_stage_of(shader->stage);
    uint32_t number = stage == STAGE_CS ? COMPUTE_USER_DATA_0 : rsrc1_numbers[stage] + 2;
    uint32_t first = shader->scratch_size ? 2 : 0;
    return (gcnsim_binding){GCNSIM_IN_SGPRS, first,
                            .dwords = &registers->sh[number - GCNSIM_FIRST_SH_REGISTER + first],
                            .dword_count = (uint32_t)max_u64(shader->user_sgpr_count, first) - first};
}

gcnsim_status gcnsim_shader_from_driver(const gcnsim_code_object *object, gcnsim_stage stage,
                                        const gcnsim_driver_registers *registers, gcnsim_shader *shader,
                                        gcnsim_binding *user_data, gcnsim_error *error) {
    enum hardware_stage own = hardware_stage_of(stage);
    TRY(gcnsim_find_shader(object, NULL, stage, shader, error));
    for (uint32_t i = 0; i < GCNSIM_REGISTER_RANGE; i++) {
        apply_register(shader, own, GCNSIM_FIRST_SH_REGISTER + i, registers->sh[i]);
        apply_register(shader, own, GCNSIM_FIRST_CONTEXT_REGISTER + i, registers->context[i]);
    }
    // A driver leaves nothing out, so a field of zeros means what it says.
    uint32_t rsrc1 = gcnsim_read_driver_register(registers, rsrc1_numbers[own]);
    uint32_t rsrc2 = gcnsim_read_driver_register(registers, rsrc1_numbers[own] + 1);
    for (unsigned axis = 0; axis < 3; axis++)
        shader->has_workgroup_id[axis] = own == STAGE_CS && field(rsrc2, 7 + axis, 1);
    shader->has_primitive_id = own == STAGE_VS && field(rsrc1, 24, 2) >= 2;
    if (!field(rsrc2, 0, 1))
        shader->scratch_size = 0;
    shader->driver = GCNSIM_DRIVER_MESA;
    *user_data = user_data_of(shader, registers);
    shader->bindings = user_data;
    shader->binding_count = user_data->dword_count != 0;
    return GCNSIM_OK;
}
