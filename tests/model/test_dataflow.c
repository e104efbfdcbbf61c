// Checks the data flow against the engine: a result must stay the same when everything but its inputs
// changes, a move must name the input that has its value, and what is not written must stay.
#include <gcnsim/assembler.h>
#include <gcnsim/dataflow.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
// cmocka.h needs the headers above.
#include <cmocka.h>

enum { VGPRS = 8, SGPRS = 8, VCC = 106, M0 = 124, EXEC = 126, ROUNDS = 3 };

struct registers {
    uint32_t vgprs[VGPRS][GCNSIM_LANES], scalars[EXEC + 2], scc;
};

struct example {
    const char *target, *text;
    bool is_move;
};

static const struct example examples[] = {
    {"gfx900", "v_mov_b32_dpp v0, v1 row_shr:3 row_mask:0xb bank_mask:0xd", true},
    {"gfx900", "v_mov_b32_dpp v0, v1 wave_ror:1 row_mask:0xf bank_mask:0xf bound_ctrl:1", true},
    {"gfx900", "v_add_u32_dpp v0, v1, v2 row_bcast:15 row_mask:0xa bank_mask:0xf", false},
    {"gfx900", "v_cndmask_b32 v0, v1, v2, vcc", true},
    {"gfx900", "v_cndmask_b32_e64 v0, v1, v2, s[2:3]", true},
    {"gfx900", "v_readlane_b32 s0, v1, s2", true},
    {"gfx900", "v_readfirstlane_b32 s0, v1", true},
    {"gfx900", "v_writelane_b32 v0, s1, 37", true},
    {"gfx900", "v_swap_b32 v0, v1", true},
    {"gfx900", "ds_swizzle_b32 v0, v1 offset:0x1c1f", true},
    {"gfx900", "ds_bpermute_b32 v0, v1, v2 offset:8", true},
    {"gfx803", "v_movrels_b32 v0, v1", true},
    {"gfx803", "v_movreld_b32 v0, v5", true},
    {"gfx900", "s_movrels_b32 s0, s1", true},
    {"gfx900", "s_cselect_b64 s[0:1], s[2:3], s[4:5]", true},
    {"gfx900", "s_cmov_b32 s0, s1", true},
    {"gfx900", "s_getreg_b32 s0, hwreg(HW_REG_STATUS)", false},
    {"gfx900", "s_and_saveexec_b64 s[0:1], s[2:3]", false},
    {"gfx900", "s_addc_u32 s0, s1, s2", false},
    {"gfx900", "s_lshl_b64 s[0:1], s[2:3], s4", false},
    {"gfx900", "v_addc_co_u32 v0, vcc, v1, v2, vcc", false},
    {"gfx900", "v_mac_f32 v0, v1, v2", false},
    {"gfx900", "v_mad_u64_u32 v[0:1], s[0:1], v2, v3, v[4:5]", false},
    {"gfx900", "v_div_fmas_f32 v0, v1, v2, v3", false},
    {"gfx900", "v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,1]", false},
    {"gfx900", "v_mad_mixlo_f16 v0, v1, v2, v3", false},
    {"gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3", false},
    {"gfx90a", "v_pk_add_f32 v[0:1], v[2:3], v[4:5] op_sel:[1,0] op_sel_hi:[0,1]", false},
    {"gfx90a", "v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", true},
    {"gfx950", "v_permlane16_swap_b32 v0, v1", true},
    {"gfx950", "v_permlane32_swap_b32 v0, v1", true},
};

static gcnsim_error error;

static uint32_t random_dword(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static uint32_t *slot(struct registers *registers, gcnsim_register reg, uint32_t lane) {
    if (reg.file == GCNSIM_FILE_VECTOR)
        return &registers->vgprs[reg.first][lane];
    return reg.file == GCNSIM_FILE_SCC ? &registers->scc : &registers->scalars[reg.first];
}

static uint32_t read_register(gcnsim_register reg, uint32_t lane, void *registers) {
    return reg.file == GCNSIM_FILE_MODE ? 0 : *slot(registers, reg, lane);
}

static void randomize(struct registers *registers) {
    for (size_t i = 0; i < VGPRS * GCNSIM_LANES; i++)
        registers->vgprs[i / GCNSIM_LANES][i % GCNSIM_LANES] = random_dword();
    for (size_t i = 0; i < SGPRS + 2; i++)
        registers->scalars[i < SGPRS ? i : VCC + i - SGPRS] = random_dword();
    registers->scc = random_dword() % 2;
}

// Gives the output afterwards.
static uint32_t run(const gcnsim_code_object *object, struct registers *registers, gcnsim_place output) {
    static const gcnsim_register scalars[] = {
        {GCNSIM_FILE_SCALAR, 0, SGPRS}, {GCNSIM_FILE_SCALAR, VCC, 2}, {GCNSIM_FILE_SCALAR, M0, 1},
        {GCNSIM_FILE_SCALAR, EXEC, 2},  {GCNSIM_FILE_SCC, 0, 1},
    };
    gcnsim_simulator *simulator;
    gcnsim_wave *wave;
    uint32_t result;
    assert_false(gcnsim_simulator_create(&simulator, &error));
    assert_false(gcnsim_wave_create(simulator, object, NULL, &wave, &error));
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++)
        assert_false(gcnsim_wave_write(wave, scalars[i], 0, slot(registers, scalars[i], 0), &error));
    for (uint32_t lane = 0; lane < GCNSIM_LANES; lane++) {
        uint32_t dwords[VGPRS];
        for (size_t i = 0; i < VGPRS; i++)
            dwords[i] = registers->vgprs[i][lane];
        assert_false(
            gcnsim_wave_write(wave, (gcnsim_register){GCNSIM_FILE_VECTOR, 0, VGPRS}, lane, dwords, &error));
    }
    assert_false(gcnsim_wave_step(wave, &error));
    assert_false(gcnsim_wave_read(wave, output.reg, output.lane, &result, &error));
    gcnsim_simulator_destroy(simulator);
    return result;
}

static uint32_t mostly_ones(void) {
    uint32_t bits = random_dword();
    return bits | random_dword();
}

// Returns whether the output was written.
static bool check_output(const struct example *example, const gcnsim_code_object *object,
                         gcnsim_execution execution, gcnsim_place output) {
    struct registers before = {.scalars = {[M0] = 1, [EXEC] = mostly_ones(), [EXEC + 1] = mostly_ones()}};
    randomize(&before);
    gcnsim_inputs inputs;
    execution.context = &before;
    assert_false(gcnsim_find_inputs(&execution, output, &inputs, &error));
    uint32_t result = run(object, &before, output), expected = *slot(&before, output.reg, output.lane);
    if (inputs.is_written) {
        struct registers others = before;
        randomize(&others);
        for (const gcnsim_input *input = inputs.items; input < inputs.items + inputs.count; input++)
            *slot(&others, input->place.reg, input->place.lane) =
                *slot(&before, input->place.reg, input->place.lane);
        expected = run(object, &others, output);
    }
    // A vector instruction's scalar output may be a lane mask, of which one bit is asked about.
    bool is_mask = output.reg.file == GCNSIM_FILE_SCALAR && example->text[0] == 'v' && !example->is_move;
    if ((result ^ expected) & (is_mask ? 1U << output.lane % 32 : UINT32_MAX))
        fail_msg("%s: an input of register %u in lane %u is missing", example->text, output.reg.first,
                 output.lane);
    bool has_data = inputs.count && inputs.items[0].role == GCNSIM_INPUT_DATA;
    if (example->is_move && inputs.is_written) {
        assert_int_equal(
            result, has_data ? *slot(&before, inputs.items[0].place.reg, inputs.items[0].place.lane) : 0);
        assert_true(inputs.count < 2 || inputs.items[1].role != GCNSIM_INPUT_DATA);
    }
    return inputs.is_written;
}

static void inputs_decide_the_result(void **state) {
    (void)state;
    for (const struct example *example = examples; example < examples + sizeof examples / sizeof *examples;
         example++) {
        gcnsim_execution execution = {.target = example->target, .read = read_register};
        gcnsim_assembly_options options = {.target = example->target, .code_only = true};
        gcnsim_code_object *object;
        uint8_t *bytes;
        if (gcnsim_assemble(example->text, strlen(example->text), &options, &bytes, &execution.size, &error))
            fail_msg("%s: %s", example->text, error.message);
        assert_false(gcnsim_code_object_assemble(example->text, example->target, &object, &error));
        execution.bytes = bytes;
        bool is_written = false;
        for (uint32_t i = 0; i < ROUNDS * GCNSIM_LANES; i++) {
            // v0 in every lane, and then some of v1 and the scalars.
            static const gcnsim_register others[] = {
                {GCNSIM_FILE_VECTOR, 1, 1}, {GCNSIM_FILE_SCALAR, 0, 1},       {GCNSIM_FILE_SCALAR, 1, 1},
                {GCNSIM_FILE_SCC, 0, 1},    {GCNSIM_FILE_SCALAR, VCC + 1, 1}, {GCNSIM_FILE_SCALAR, EXEC, 1},
                {GCNSIM_FILE_VECTOR, 1, 1},
            };
            gcnsim_register reg =
                i < GCNSIM_LANES ? (gcnsim_register){GCNSIM_FILE_VECTOR, 0, 1} : others[i % 7];
            is_written |= check_output(example, object, execution,
                                       (gcnsim_place){.reg = reg, .lane = i % GCNSIM_LANES});
        }
        assert_true(is_written);
        free(bytes);
        gcnsim_code_object_close(object);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(inputs_decide_the_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
