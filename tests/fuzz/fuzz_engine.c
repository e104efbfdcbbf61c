// Random code runs on registers that hold descriptors, addresses and small numbers. It first runs step by
// step on the baseline SIMD level, with the observers that the input picks. Then it runs in whole blocks,
// both interpreted and compiled, and compiled with the same checks. All runs must end alike.
#include "sim/exec/dispatch.h"
#include "tests/decoder/random_instruction.h"
#include "tests/fuzz/harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_SIZE = 16 << 10,
    PATTERN_SGPRS = 16, // a buffer's descriptor, which starts with its address; a sampler's; an image's
    SGPRS = 96,
    VGPRS = 32,
    STEPPED_LIMIT = 200,
    FAST_LIMIT = 6000, // the engine goes step by step when it is near a limit
    MOST_CODE = 512,
};

#define MEMORY_ADDRESS UINT64_C(0x700000000)

enum {
    WITH_CHECKS = 1,
    WITH_TRACE = 2,
    WITH_PROFILE = 4,
    AS_WORKGROUPS = 8,
    KEEPS_ILLEGAL = 16,
    HAS_ALL_LANES = 32,
    PREFERS_AVX2 = 64,
};

struct tier {
    gcnsim_simd simd;
    gcnsim_jit jit;
    uint64_t max_steps;
    unsigned observers; // WITH_ flags
};

// The start of the input. The code follows.
struct setup {
    uint8_t target, flags, image, mode;
    uint8_t flips[3][2]; // a bit to flip in the descriptors; most numbers name none
    uint8_t sampler[2];
    uint32_t exec;
};

struct ending {
    gcnsim_status status;
    uint64_t steps;
    char findings[8 << 10]; // as text
    struct {
        uint32_t sgprs[SGPRS], vgprs[GCNSIM_LANES][VGPRS];
        uint8_t lds[1024], memory[MEMORY_SIZE];
    } state;
};

static gcnsim_error error;

static void keep_report(const gcnsim_report *report, struct ending *ending) {
    ending->steps = report->wave_instructions;
    for (const gcnsim_finding *at = report->findings; at < report->findings + report->finding_count; at++) {
        size_t used = strlen(ending->findings);
        snprintf(ending->findings + used, sizeof ending->findings - used,
                 "%s at %#" PRIx64 ", step %" PRIu64 ", lanes %#" PRIx64 ", %" PRIu64 " times: %s\n",
                 at->rule, at->pc, at->step, at->lanes, at->count, at->message);
    }
}

static void describe_resources(const struct setup *setup, uint32_t sgprs[SGPRS]) {
    static const char *const formats[] = {"rgba8", "srgba8", "rg16snorm", "r32ui", "rgba32f"};
    const char *target = pick_target(setup->target);
    gcnsim_image image = {.kind = setup->image % 6, .width = 4, .levels = 1 + setup->image / 128};
    image.height = image.kind == GCNSIM_IMAGE_1D || image.kind == GCNSIM_IMAGE_1D_ARRAY ? 1 : 4;
    image.slices = image.kind == GCNSIM_IMAGE_CUBE ? 6 : image.kind >= GCNSIM_IMAGE_3D ? 2 : 1;
    gcnsim_find_format(formats[setup->image % 5], &image.format, &error);
    gcnsim_buffer_descriptor(target, &(gcnsim_buffer_view){MEMORY_ADDRESS, MEMORY_SIZE, 0, image.format},
                             sgprs, &error);
    const uint8_t *bits = setup->sampler;
    gcnsim_sampler sampler = {bits[0] & 1,
                              bits[0] >> 1 & 1,
                              bits[0] % 3,
                              {bits[0] >> 2 & 7, bits[0] >> 5, bits[1] & 7},
                              .compare = bits[1] >> 5};
    gcnsim_sampler_descriptor(target, &sampler, sgprs + 4, &error);
    gcnsim_image_descriptor(target, &image, MEMORY_ADDRESS, sgprs + 8, &error);
    for (size_t i = 0; i < sizeof setup->flips / sizeof *setup->flips; i++)
        if (setup->flips[i][0] < 4 * PATTERN_SGPRS)
            sgprs[setup->flips[i][0] % PATTERN_SGPRS] ^= 1U << setup->flips[i][1] % 32;
    for (size_t i = PATTERN_SGPRS; i < SGPRS; i++)
        sgprs[i] = i < SGPRS - PATTERN_SGPRS ? sgprs[i % PATTERN_SGPRS] : (uint32_t)i % 4 * 4;
}

static uint32_t starting_value(unsigned vgpr, uint32_t lane) {
    static const uint32_t floats[] = {0x3f000000, 0xbfc00000, 0x7f800000, 0x7fc00001, 0xffa00000,
                                      1,          0x80000000, 0x7f7fffff, 0x3c003c00};
    switch (vgpr / 2 % 4) {
    case 0: return vgpr % 2 ? MEMORY_ADDRESS >> 32 : 16 * lane;
    case 1: return lane >> vgpr % 2 * 3 & 7;
    case 2: return floats[(lane + vgpr) % (sizeof floats / sizeof *floats)];
    default: return (lane + vgpr) * 0x9e3779b9U;
    }
}

static void run_bare_wave(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                          const struct setup *setup, const gcnsim_launch_options *options,
                          struct ending *ending) {
    const gcnsim_register sgprs = {GCNSIM_FILE_SCALAR, 0, SGPRS}, vgprs = {GCNSIM_FILE_VECTOR, 0, VGPRS};
    gcnsim_float_mode mode = {setup->mode & 3, setup->mode >> 2 & 3, setup->mode >> 4 & 3, setup->mode >> 6,
                              .no_ieee = setup->sampler[1] & 8};
    gcnsim_wave *wave;
    ending->status = gcnsim_wave_create(simulator, object,
                                        &(gcnsim_wave_options){NULL, 64, mode, options->simd, options->jit},
                                        &wave, &error);
    if (ending->status)
        return;
    gcnsim_wave_write(wave, sgprs, 0, ending->state.sgprs, &error);
    gcnsim_register exec;
    gcnsim_find_register(gcnsim_wave_target(wave), "exec", &exec, &error);
    if (!(setup->flags & HAS_ALL_LANES))
        gcnsim_wave_write(wave, exec, 0, (uint32_t[]){setup->exec, ~setup->exec << 1}, &error);
    for (uint32_t lane = 0; lane < GCNSIM_LANES; lane++) {
        for (unsigned vgpr = 0; vgpr < VGPRS; vgpr++)
            ending->state.vgprs[lane][vgpr] = starting_value(vgpr, lane);
        gcnsim_wave_write(wave, vgprs, lane, ending->state.vgprs[lane], &error);
    }
    ending->status = gcnsim_wave_run(wave, options->max_steps, &error);
    keep_report(gcnsim_wave_report(wave), ending);
    gcnsim_wave_read(wave, sgprs, 0, ending->state.sgprs, &error);
    for (uint32_t lane = 0; lane < GCNSIM_LANES; lane++)
        gcnsim_wave_read(wave, vgprs, lane, ending->state.vgprs[lane], &error);
    gcnsim_wave_read_lds(wave, 0, ending->state.lds, sizeof ending->state.lds, &error);
}

// Two workgroups of two waves, which can race and meet at barriers.
static void run_workgroups(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                           const gcnsim_launch_options *options, struct ending *ending) {
    const gcnsim_report *report;
    gcnsim_shader shader;
    ending->status = gcnsim_find_shader(object, NULL, GCNSIM_STAGE_COMPUTE, &shader, &error);
    if (ending->status)
        return;
    shader.bindings = &(gcnsim_binding){.dwords = ending->state.sgprs, .dword_count = GCNSIM_MAX_USER_SGPRS};
    shader.binding_count = 1;
    shader.lds_size = sizeof ending->state.lds;
    shader.scratch_size = 16;
    ending->status = gcnsim_run_compute(simulator, &shader, options, &report, &error);
    keep_report(report, ending);
}

static void run(const gcnsim_code_object *object, const struct setup *setup, struct tier tier,
                struct ending *ending) {
    const gcnsim_launch_options options = {.dimensions = 1,
                                           .grid = {200},
                                           .block = {100, 1, 1},
                                           .threads = 1,
                                           .max_steps = tier.max_steps,
                                           .simd = tier.simd,
                                           .jit = tier.jit};
    gcnsim_simulator *simulator;
    gcnsim_recorder *recorder = NULL;
    gcnsim_profile *profile = NULL;
    *ending = (struct ending){0};
    describe_resources(setup, ending->state.sgprs);
    memcpy(ending->state.memory, ending->state.sgprs, sizeof ending->state.sgprs);
    gcnsim_status status =
        gcnsim_simulator_create(&simulator, &error) ||
        gcnsim_map(simulator, &(gcnsim_buffer){MEMORY_ADDRESS, ending->state.memory, MEMORY_SIZE}, "memory",
                   &error) ||
        gcnsim_set_checks(simulator, tier.observers & WITH_CHECKS ? "all" : "", &error);
    assert(status == GCNSIM_OK);
    if (tier.observers & WITH_TRACE && !gcnsim_recorder_create("/dev/null", NULL, &recorder, &error))
        gcnsim_record(recorder, simulator, NULL, &error);
    if (tier.observers & WITH_PROFILE && !gcnsim_profile_create(&profile, &error))
        gcnsim_profile_attach(profile, simulator, &error);
    if (setup->flags & AS_WORKGROUPS)
        run_workgroups(simulator, object, &options, ending);
    else
        run_bare_wave(simulator, object, setup, &options, ending);
    if (ending->status == GCNSIM_FINDINGS)
        ending->status = GCNSIM_OK;
    gcnsim_simulator_destroy(simulator);
    status = gcnsim_recorder_close(recorder, NULL, &error);
    assert(status == GCNSIM_OK);
    gcnsim_profile_destroy(profile);
}

// Most random words are illegal, and would end the run at once.
static size_t gather_code(const struct setup *setup, const uint8_t *bytes, size_t size,
                          uint8_t code[MOST_CODE]) {
    const struct isa_target *target = isa_target_named(pick_target(setup->target));
    size_t kept = 0;
    size = size < MOST_CODE ? size : MOST_CODE;
    for (size_t at = 0, step; at + 4 <= size; at += step) {
        struct instruction instruction;
        bool is_legal = !decode_instruction(target, bytes + at, size - at, &instruction);
        step = is_legal ? instruction.size : 4;
        if (is_legal || setup->flags & KEEPS_ILLEGAL) {
            memcpy(code + kept, bytes + at, step);
            kept += step;
        }
    }
    return kept;
}

static void assert_alike(const struct ending *expected, const struct ending *found, bool has_same_checks) {
    assert(found->status == expected->status && found->steps == expected->steps);
    assert(found->status != GCNSIM_OK || !memcmp(&found->state, &expected->state, sizeof found->state));
    if (has_same_checks && strcmp(found->findings, expected->findings) != 0) {
        fprintf(stderr, "step by step:\n%sin blocks:\n%s", expected->findings, found->findings);
        abort();
    }
}

static void compare_tiers(const gcnsim_code_object *object, const struct setup *setup) {
    static struct ending stepped, fast;
    run(object, setup, (struct tier){GCNSIM_SIMD_BASELINE, GCNSIM_JIT_NEVER, STEPPED_LIMIT, setup->flags},
        &stepped);
    if (stepped.status == GCNSIM_LIMIT)
        return;
    bool takes_avx2 = setup->flags & PREFERS_AVX2 && simd_is_available(GCNSIM_SIMD_AVX2);
    gcnsim_simd simd = takes_avx2 ? GCNSIM_SIMD_AVX2 : GCNSIM_SIMD_BEST;
    const unsigned checks = setup->flags & WITH_CHECKS;
    const struct tier tiers[] = {{simd, GCNSIM_JIT_NEVER, FAST_LIMIT, 0},
                                 {simd, GCNSIM_JIT_ALWAYS, FAST_LIMIT, 0},
                                 {simd, GCNSIM_JIT_ALWAYS, FAST_LIMIT, WITH_CHECKS}};
    for (size_t i = 0; i < COUNT_OF(tiers) && tiers[i].observers <= checks; i++) {
        run(object, setup, tiers[i], &fast);
        assert_alike(&stepped, &fast, tiers[i].observers == checks);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct setup setup;
    uint8_t code[MOST_CODE];
    gcnsim_code_object *object;
    if (size < sizeof setup)
        return 0;
    memcpy(&setup, data, sizeof setup);
    size_t code_size = gather_code(&setup, data + sizeof setup, size - sizeof setup, code);
    if (gcnsim_code_object_from_code(code, code_size, pick_target(setup.target), &object, &error))
        return 0;
    compare_tiers(object, &setup);
    gcnsim_code_object_close(object);
    return 0;
}

// Half of the mutations put a new legal instruction first or last, so that every opcode is soon tried.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    unsigned short state[3] = {0, (unsigned short)seed, (unsigned short)(seed >> 16)};
    uint32_t words[MAX_INSTRUCTION_DWORDS];
    if (size < sizeof(struct setup) || size + sizeof words > max_size || nrand48(state) % 2)
        return LLVMFuzzerMutate(data, size, max_size);
    struct isa_set set = isa_set_of(isa_target_named(pick_target(*data)));
    struct instruction instruction;
    do
        random_instruction(&set, state, words);
    while (decode_instruction(set.target, (const uint8_t *)words, sizeof words, &instruction));
    size_t at = nrand48(state) % 2 ? sizeof(struct setup) : size / 4 * 4;
    memmove(data + at + instruction.size, data + at, size - at);
    memcpy(data + at, words, instruction.size);
    return size + instruction.size;
}
