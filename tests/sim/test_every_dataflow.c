// Checks dataflow against the engine on random encodings of every opcode. An output must keep its value when
// all that dataflow leaves out is replaced, and a place that it calls unwritten must not change.
// `test_sim_every_dataflow SAMPLES SEED` runs a longer sweep.
#include "decoder/decoder.h"
#include "decoder/printer.h"
#include "sim/exec/translate/support.h"
#include "sim/exec/worker.h"
#include "tests/sim/random_instruction.h"

#include <gcnsim/dataflow.h>
#include <stdlib.h>

enum { MAX_ACCESSES = 64 * WAVE_LANES, STEPS_TO_THE_END = 4 };

static unsigned samples_per_opcode = 8, checked_outputs, failures;

// The sample that is being checked.
static uint32_t words[MAX_INSTRUCTION_DWORDS];
static struct instruction instruction;
static struct machine_state before, after, noise;
static gcnsim_access accesses[MAX_ACCESSES];
static size_t access_count;

static void keep_accesses(void *state, const struct instruction_event *event) {
    (void)state;
    assert_true(event->access_count <= MAX_ACCESSES);
    for (size_t i = 0; i < event->access_count; i++, access_count = i)
        accesses[i] = event->accesses[i];
}

// Returns false if the wave stopped or branched away.
static bool run_sample(bool keeps_accesses) {
    const struct observer observer = {.after = keep_accesses};
    return !try_run_code_once((const uint8_t *)words, instruction.size, keeps_accesses ? &observer : NULL) &&
           machine_outcome.wave_instructions == STEPS_TO_THE_END;
}

static uint32_t *register_in(struct machine_state *state, gcnsim_register reg, unsigned lane) {
    switch (reg.file) {
    case GCNSIM_FILE_VECTOR: return &state->v[reg.first][lane];
    case GCNSIM_FILE_ACCUMULATOR: return &state->a[reg.first][lane];
    case GCNSIM_FILE_SCC: return &state->scc;
    case GCNSIM_FILE_MODE: return &state->mode;
    default: break;
    }
    if (reg.first / 2 == REG_EXEC / 2 || reg.first / 2 == REG_VCC / 2)
        return (uint32_t *)(reg.first >= REG_EXEC ? &state->exec : &state->vcc) + reg.first % 2;
    return reg.first == REG_M0 ? &state->m0 : &state->s[reg.first];
}

// NULL for scratch and GDS, which the machine's state does not hold.
static uint8_t *bytes_in(struct machine_state *state, gcnsim_place place) {
    if (!place.is_memory)
        return (uint8_t *)register_in(state, place.reg, place.lane);
    if (place.space == GCNSIM_SPACE_LDS)
        return (uint8_t *)state->lds + place.address;
    bool is_mapped = place.address - MEMORY_ADDRESS < MEMORY_SIZE;
    return is_mapped ? (uint8_t *)state->memory + (place.address - MEMORY_ADDRESS) : NULL;
}

static uint32_t read_register(gcnsim_register reg, uint32_t lane, void *state) {
    return *register_in(state, reg, lane);
}

static void restore(gcnsim_place place) {
    if (bytes_in(&m, place))
        memcpy(bytes_in(&m, place), bytes_in(&before, place), place.is_memory ? place.size : 4);
}

static void restore_all_lanes(gcnsim_register_file file, unsigned first, unsigned count) {
    for (unsigned i = 0; i < count * WAVE_LANES; i++)
        restore((gcnsim_place){.reg = {file, (uint16_t)(first + i / WAVE_LANES), 1}, .lane = i % WAVE_LANES});
}

// Dataflow does not list MODE, nor a vector instruction's EXEC, M0 and FLAT_SCRATCH. The addresses of the
// other lanes stay too, since they could fault or collide.
static void restore_context(void) {
    const struct operand *address = &instruction.operands[ROLE_ADDRESS];
    const struct isa_operation *operation = isa_operation(instruction.opcode);
    m.mode = before.mode;
    if (operation->family == FAMILY_SALU)
        return;
    m.exec = before.exec;
    m.m0 = before.m0;
    if (operation->access.kind)
        restore_all_lanes(GCNSIM_FILE_SCALAR, isa_flat_scratch_register(machine_setup.target), 2);
    if (address->kind == OPERAND_VGPR)
        restore_all_lanes(GCNSIM_FILE_VECTOR, address->index,
                          operation->family == FAMILY_IMAGE ? min_u64(16, VGPR_COUNT - address->index)
                                                            : address->dwords);
}

static void keep_only(const gcnsim_inputs *inputs) {
    m = noise;
    m.scc = !before.scc;
    restore_context();
    for (const gcnsim_input *input = inputs->items; input < inputs->items + inputs->count; input++) {
        if (input->role != GCNSIM_INPUT_SPREAD)
            restore(input->place);
        else if (input->place.is_memory)
            memcpy(m.lds, before.lds, sizeof m.lds);
        else
            restore_all_lanes(input->place.reg.file, input->place.reg.first, 1);
    }
}

// Of a lane mask, dataflow explains one lane's bit. Of memory, one byte is checked.
static uint32_t value_in(struct machine_state *state, gcnsim_place output) {
    uint32_t value = (uint32_t)load_bytes(bytes_in(state, output), output.is_memory ? 1 : 4);
    bool is_lane_mask = !output.is_memory && output.reg.file == GCNSIM_FILE_SCALAR &&
                        instruction.operands[ROLE_MASK_DST].kind;
    return is_lane_mask ? value >> output.lane % 32 & 1 : value;
}

static void report(gcnsim_place output, const char *problem) {
    char text[sizeof((gcnsim_finding *)NULL)->instruction];
    print_instruction(machine_setup.target, &instruction, NULL, text);
    print_error("%s: %s: %s in lane %u %s (MODE 0x%x, M0 0x%x)\n", machine_setup.target->name, text,
                output.is_memory ? "memory"
                                 : gcnsim_name_register(machine_setup.target->name, output.reg).text,
                output.lane, problem, before.mode, before.m0);
    failures++;
}

static void check_output(gcnsim_place output) {
    gcnsim_execution execution = {.target = machine_setup.target->name,
                                  .bytes = words,
                                  .size = instruction.size,
                                  .accesses = accesses,
                                  .access_count = access_count,
                                  .read = read_register,
                                  .context = &before,
                                  .vgpr_count = machine_setup.vgpr_count,
                                  .agpr_count = machine_setup.agpr_count};
    gcnsim_inputs inputs;
    gcnsim_error error;
    assert_int_equal(gcnsim_find_inputs(&execution, output, &inputs, &error), GCNSIM_OK);
    if (!inputs.is_written) {
        if (value_in(&after, output) != value_in(&before, output))
            report(output, "changes, but is said to be unwritten");
        return;
    }
    keep_only(&inputs);
    if (inputs.count == GCNSIM_MAX_INPUTS || !run_sample(false))
        return;
    checked_outputs++;
    if (value_in(&m, output) != value_in(&after, output))
        report(output, "depends on more than its inputs");
}

// An index writes registers that the instruction does not name.
static void check_changed_register(gcnsim_register_file file, uint16_t count) {
    for (gcnsim_register reg = {file, 0, 1}; reg.first < count; reg.first++) {
        size_t size = has_lanes(reg) ? sizeof *m.v : 4;
        if (memcmp(register_in(&before, reg, 0), register_in(&after, reg, 0), size) != 0) {
            check_output((gcnsim_place){.reg = reg, .lane = below(WAVE_LANES)});
            return;
        }
    }
}

static void check_outputs(void) {
    gcnsim_instruction_info info;
    gcnsim_error error;
    assert_int_equal(
        gcnsim_describe_instruction(machine_setup.target->name, words, instruction.size, 0, &info, &error),
        GCNSIM_OK);
    for (size_t i = 0; i < info.write_count; i++) {
        gcnsim_register reg = {info.writes[i].file,
                               (uint16_t)(info.writes[i].first + below(info.writes[i].count)), 1};
        check_output((gcnsim_place){.reg = reg, .lane = below(WAVE_LANES)});
    }
    check_changed_register(GCNSIM_FILE_SCALAR, SCALAR_REGISTER_COUNT);
    check_changed_register(GCNSIM_FILE_VECTOR, VGPR_COUNT);
    check_changed_register(GCNSIM_FILE_ACCUMULATOR, VGPR_COUNT);
    for (unsigned i = 0; i < 2 && access_count; i++) {
        const gcnsim_access *access = &accesses[below(access_count)];
        gcnsim_place byte = {.is_memory = true,
                             .lane = access->lane,
                             .space = access->space,
                             .address = access->address + below(access->size),
                             .size = 1};
        if (!access->is_dropped && bytes_in(&m, byte))
            check_output(byte);
    }
}

static void check_sample(enum isa_opcode opcode) {
    start_at_random(random_target_with(opcode));
    machine_setup.vgpr_count = machine_setup.agpr_count = 4 + 4 * below(VGPR_COUNT / 4);
    memcpy(m.v, noise.a, sizeof m.v);
    memcpy(m.a, noise.v, sizeof m.a);
    size_t size = add_instruction(opcode, words);
    assert_null(decode_instruction(machine_setup.target, (const uint8_t *)words, size, &instruction));
    if (isa_operation(opcode)->family == FAMILY_VALU && machine_setup.target->generation >= ISA_GFX8 &&
        !below(8)) {
        m.mode |= MODE_GPR_INDEX;
        m.m0 = below(16) << M0_GPR_INDEX_MODE_SHIFT | below(32);
    }
    before = m;
    access_count = 0;
    if (!run_sample(true))
        return;
    after = m;
    check_outputs();
}

static void only_the_inputs_decide_an_output(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof noise / 4; i++)
        store_bytes((uint8_t *)&noise + 4 * i, random_bits(), 4);
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        for (unsigned i = 0; i < samples_per_opcode && !unsupported_because(opcode); i++)
            check_sample(opcode);
    print_message("%u outputs were checked\n", checked_outputs);
    assert_int_equal(failures, 0);
    assert_true(checked_outputs > samples_per_opcode * OP_COUNT);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        samples_per_opcode = (unsigned)strtoul(argv[1], NULL, 0);
        random_seed = strtoull(argv[2], NULL, 0);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_inputs_decide_an_output)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
