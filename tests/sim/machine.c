#include "tests/sim/machine.h"

#include "sim/exec/schedule/thread_pool.h"
#include "sim/exec/schedule/translation_cache.h"
#include "sim/memory/address_map.h"
#include "tests/sim/assemble.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define CODE_ADDRESS (2 * MEMORY_ADDRESS)

// Messages that no kernel sends load and save the state, around the code under test.
enum { LOAD_STATE = 0x7ff0, SAVE_STATE = 0x7fe0 };
#define SEND_MESSAGE 0xbf900000U
#define END_PROGRAM 0xbf810000U

struct machine_state m;
struct machine_setup machine_setup;
struct outcome machine_outcome;
unsigned machine_compared_levels;
struct finding_list machine_findings = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint8_t program[MAX_CODE_SIZE + 12];
static size_t program_size;

void machine_reset(const char *target) {
    memset(&m, 0, sizeof m);
    machine_setup = (struct machine_setup){.target = isa_target_named(target),
                                           .max_steps = 1000000,
                                           .vgpr_count = VGPR_COUNT,
                                           .agpr_count = VGPR_COUNT};
    assert_non_null(machine_setup.target);
    m.exec = ALL_LANES;
    m.m0 = UINT32_MAX;
    m.mode = 0xf << MODE_DENORMAL_F32_SHIFT | MODE_IEEE | MODE_DX10_CLAMP;
    uint64_t by_offset = (uint64_t)(SCRATCH_OFFSET_FROM_HIDDEN_BASE / 256) << 32 | SCRATCH_PER_LANE;
    if (machine_setup.target->generation > ISA_GFX6)
        set_sgpr_pair(isa_flat_scratch_register(machine_setup.target),
                      machine_setup.target->generation == ISA_GFX9 ? ADDRESS_SCRATCH : by_offset);
}

static void load_state(struct wave *wave, const struct machine_state *state) {
    memcpy(wave->registers, state->s, sizeof state->s);
    write_pair(wave, REG_EXEC, state->exec);
    write_pair(wave, REG_VCC, state->vcc);
    wave->registers[REG_M0] = state->m0;
    wave->registers[SLOT_SCC] = state->scc;
    memcpy(&wave->registers[SLOT_FIRST_VGPR], state->v, sizeof state->v);
    memcpy(&wave->registers[SLOT_FIRST_AGPR], state->a, sizeof state->a);
    memcpy(wave->lds, state->lds, sizeof state->lds);
}

static void save_state(const struct wave *wave, struct machine_state *state) {
    memcpy(state->s, wave->registers, sizeof state->s);
    state->exec = read_pair(wave, REG_EXEC);
    state->vcc = read_pair(wave, REG_VCC);
    state->m0 = wave->registers[REG_M0];
    state->scc = wave->registers[SLOT_SCC];
    state->mode = wave->mode;
    memcpy(state->v, &wave->registers[SLOT_FIRST_VGPR], sizeof state->v);
    memcpy(state->a, &wave->registers[SLOT_FIRST_AGPR], sizeof state->a);
    memcpy(state->lds, wave->lds, sizeof state->lds);
}

static const char *on_message(void *state, const struct wave *wave, uint32_t message) {
    if (message == LOAD_STATE)
        load_state((struct wave *)wave, state);
    if (message == SAVE_STATE)
        save_state(wave, state);
    return message == LOAD_STATE || message == SAVE_STATE || is_interrupt(message) ? NULL : UNKNOWN_MESSAGE;
}

static void run_once(gcnsim_simd level, gcnsim_jit jit, const struct observer *observer,
                     struct machine_state *state, struct outcome *outcome) {
    struct address_space memory = {0};
    struct region data = {
        .base = MEMORY_ADDRESS, .size = MEMORY_SIZE, .host = (uint8_t *)state->memory, .writable = true};
    struct region code = {.base = CODE_ADDRESS, .size = program_size, .host = program, .executable = true};
    assert_true(address_space_map(&memory, data, "the memory") &&
                address_space_map(&memory, code, "the code"));
    struct dispatch dispatch = {
        .target = machine_setup.target,
        .sram_ecc = machine_setup.sram_ecc,
        .memory = &memory,
        .code_base = CODE_ADDRESS + 4,
        .geometry = {{WAVE_LANES, 1, 1}, {WAVE_LANES, 1, 1}},
        .start = {.pc = CODE_ADDRESS,
                  .mode = state->mode,
                  .work_item_ids = 1,
                  .vgpr_count = machine_setup.vgpr_count,
                  .agpr_count = machine_setup.agpr_count},
        .lds_size = LDS_SIZE,
        .wave_scratch_size = SCRATCH_PER_LANE * WAVE_LANES,
        .threads = 1,
        .max_steps = machine_setup.max_steps,
        .approximation = machine_setup.approximation,
        .simd = level,
        .jit = jit,
        .observers = {.count = observer != NULL,
                      .members = {{observer, observer && observer->context ? observer->context : state}}},
        .avoids_fast_paths = state == &m,
        .on_message = on_message,
        .message_context = state,
        .thread_pool = thread_pool_create(),
        .checks_descriptors = true,
        .findings = &machine_findings,
    };
    finding_list_clear(&machine_findings);
    dispatch_run(&dispatch, outcome);
    if (machine_setup.inspect_code && jit == GCNSIM_JIT_ALWAYS)
        machine_setup.inspect_code(&translations_of(dispatch.thread_pool)->first->shared);
    thread_pool_destroy(dispatch.thread_pool);
    address_space_release(&memory);
}

static void assert_same_state(const struct machine_state *other, const char *how) {
    if (!memcmp(&m, other, offsetof(struct machine_state, memory) + MEMORY_SIZE))
        return;
    const uint32_t *expected = (const uint32_t *)&m;
    const uint32_t *actual = (const uint32_t *)other;
    size_t i = 0;
    while (expected[i] == actual[i])
        i++;
    size_t in_vgprs = i - offsetof(struct machine_state, v) / 4;
    if (in_vgprs < (size_t)VGPR_COUNT * WAVE_LANES)
        print_error("in v%zu, lane %zu:\n", in_vgprs / WAVE_LANES, in_vgprs % WAVE_LANES);
    fail_msg("%s gives 0x%x in dword %zu of the state, but the observed baseline run 0x%x; the code starts "
             "0x%08x 0x%08x",
             how, actual[i], i, expected[i], (unsigned)load_bytes(program + 4, 4),
             (unsigned)load_bytes(program + 8, 4));
}

// Sums the counts of the last run's findings, each weighted by where it is.
static uint64_t digest_of_findings(void) {
    uint64_t digest = 0;
    for (const struct finding_record *record = machine_findings.newest; record; record = record->next)
        digest += record->count * (record->pc + 1);
    return digest;
}

static void compare_run(gcnsim_simd level, gcnsim_jit jit, const struct observer *observer,
                        const struct machine_state *start, const char *how) {
    static struct machine_state state;
    static struct outcome outcome;
    if (!simd_is_available(level)) // simd_level.c reports the level as skipped
        return;
    machine_compared_levels |= 1U << level;
    memcpy(&state, start, sizeof state);
    uint64_t findings = digest_of_findings();
    run_once(level, jit, observer, &state, &outcome);
    assert_int_equal(digest_of_findings(), findings);
    assert_int_equal(outcome.status, machine_outcome.status);
    assert_int_equal(outcome.wave_instructions, machine_outcome.wave_instructions);
    assert_string_equal(outcome.stop.finding.message, machine_outcome.stop.finding.message);
    assert_int_equal(outcome.stop.finding.lanes, machine_outcome.stop.finding.lanes);
    assert_same_state(&state, how);
}

static void digest_accesses(void *digest, const struct instruction_event *event) {
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        // What the earlier lanes of a store have left at the same address is open.
        const uint64_t facts[] = {access->address,  access->space,      access->lane,       access->size,
                                  access->is_write, access->is_dropped, access->value_after};
        for (size_t i = 0; i < COUNT_OF(facts); i++)
            *(uint64_t *)digest = *(uint64_t *)digest * 1000003 + facts[i];
    }
}

static uint64_t digest_of(const struct machine_state *state) {
    uint64_t digest = 0;
    for (size_t at = 0; at < offsetof(struct machine_state, memory) + MEMORY_SIZE; at += 4)
        digest = digest * 1000003 + load_bytes((const uint8_t *)state + at, 4);
    return digest;
}

// For the comparison of two hosts: a line for each run, in a file in the folder that MACHINE_DIGESTS names.
static void log_digests(const struct machine_state *start) {
    static FILE *log;
    const char *folder = getenv("MACHINE_DIGESTS");
    char path[4096];
    if (!folder)
        return;
    snprintf(path, sizeof path, "%s/%s", folder, program_invocation_short_name);
    log = log ? log : fopen(path, "w");
    if (!log)
        abort();
    fprintf(log, "%s, code 0x%016" PRIx64 ": from %" PRIx64 " to %" PRIx64 "\n", machine_setup.target->name,
            load_bytes(program + 4, 8), digest_of(start), digest_of(&m));
}

gcnsim_status try_run_code_once(const uint8_t *code, size_t size, const struct observer *observer) {
    assert_true(size <= MAX_CODE_SIZE);
    store_bytes(program, SEND_MESSAGE | LOAD_STATE, 4);
    memcpy(program + 4, code, size);
    store_bytes(program + 4 + size, (uint64_t)END_PROGRAM << 32 | SEND_MESSAGE | SAVE_STATE, 8);
    program_size = size + 12;
    run_once(GCNSIM_SIMD_BASELINE, GCNSIM_JIT_NEVER, observer, &m, &machine_outcome);
    return machine_outcome.status;
}

gcnsim_status try_run_code(const uint8_t *code, size_t size) {
    uint64_t digests[2] = {0};
    const struct observer reference = {.after = digest_accesses, .context = &digests[0]};
    const struct observer fast = {.after = digest_accesses, .context = &digests[1]};
    static struct machine_state start;
    memcpy(&start, &m, sizeof start);
    try_run_code_once(code, size, machine_setup.observer ? machine_setup.observer : &reference);
    log_digests(&start);
    // No code is compiled at the baseline level, so that run interprets the specialised ops.
    compare_run(GCNSIM_SIMD_BASELINE, GCNSIM_JIT_ALWAYS, NULL, &start, "the plain baseline run");
    compare_run(GCNSIM_SIMD_AVX2, GCNSIM_JIT_NEVER, NULL, &start, "the interpreted AVX2 run");
    compare_run(GCNSIM_SIMD_AVX2, GCNSIM_JIT_ALWAYS, NULL, &start, "the compiled AVX2 run");
    compare_run(GCNSIM_SIMD_AVX512, GCNSIM_JIT_NEVER, NULL, &start, "the interpreted AVX-512 run");
    compare_run(GCNSIM_SIMD_AVX512, GCNSIM_JIT_ALWAYS, NULL, &start, "the compiled AVX-512 run");
    if (digests[0]) {
        compare_run(best_simd(), GCNSIM_JIT_NEVER, &fast, &start, "the observed run with fast paths");
        assert_int_equal(digests[1], digests[0]);
    }
    return machine_outcome.status;
}

// A test often runs the same text on many values, so the last one is kept assembled.
__attribute__((format(printf, 1, 0))) static gcnsim_status run_text(const char *format, va_list arguments) {
    static char *last_text;
    static const struct isa_target *last_target;
    static uint8_t code[MAX_CODE_SIZE];
    static size_t size;
    char *text;
    assert_true(vasprintf(&text, format, arguments) >= 0);
    if (!last_text || last_target != machine_setup.target || strcmp(last_text, text) != 0)
        size = assemble_code(machine_setup.target->name, text, code, sizeof code);
    free(last_text);
    last_text = text;
    last_target = machine_setup.target;
    return try_run_code(code, size);
}

gcnsim_status try_run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gcnsim_status status = run_text(format, arguments);
    va_end(arguments);
    return status;
}

void run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gcnsim_status status = run_text(format, arguments);
    va_end(arguments);
    if (status != GCNSIM_OK)
        fail_msg("%s: %s", machine_outcome.stop.finding.instruction, machine_outcome.stop.finding.message);
}

void fill_steps(uint32_t row[WAVE_LANES], uint32_t first, uint32_t step) {
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        row[lane] = first + lane * step;
}

void fill(uint32_t row[WAVE_LANES], uint32_t value) {
    fill_steps(row, value, 0);
}

void fill_pair(unsigned vgpr, uint64_t first, uint64_t step) {
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        m.v[vgpr][lane] = (uint32_t)(first + lane * step);
        m.v[vgpr + 1][lane] = (uint32_t)((first + lane * step) >> 32);
    }
}

uint64_t lane_pair(unsigned vgpr, unsigned lane) {
    return (uint64_t)m.v[vgpr + 1][lane] << 32 | m.v[vgpr][lane];
}

void set_sgpr_pair(unsigned sgpr, uint64_t value) {
    store_bytes(&m.s[sgpr], value, 8);
}

uint64_t sgpr_pair(unsigned sgpr) {
    return load_bytes(&m.s[sgpr], 8);
}

void assert_lane_at(uint32_t actual, uint32_t expected, unsigned lane, const char *file, int line) {
    if (actual == expected)
        return;
    print_error("lane %u holds 0x%08x (%g), not 0x%08x (%g)\n", lane, actual, float_from_bits(actual),
                expected, float_from_bits(expected));
    _fail(file, line);
}
