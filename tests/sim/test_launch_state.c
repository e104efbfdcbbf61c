// What a wave finds in its registers, for descriptors that llvm-mc writes.
#include "sim/loader/code_object.h"
#include "tests/sim/assemble.h"
#include "tests/sim/machine.h"

#include <gcnsim/check.h>
#include <gcnsim/layout.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// The user SGPRs in the order of LLVM's AMDGPUUsage.
enum user_sgpr {
    SEGMENT_BUFFER,
    DISPATCH_PTR,
    QUEUE_PTR,
    KERNARG_PTR,
    DISPATCH_ID,
    FLAT_SCRATCH_INIT,
    SEGMENT_SIZE,
    USER_SGPR_KINDS
};
static const struct {
    const char *directive;
    unsigned size;
} user_sgprs[] = {{"private_segment_buffer", 4}, {"dispatch_ptr", 2}, {"queue_ptr", 2},
                  {"kernarg_segment_ptr", 2},    {"dispatch_id", 2},  {"flat_scratch_init", 2},
                  {"private_segment_size", 1}};
enum { ALL_USER_SGPRS = (1 << USER_SGPR_KINDS) - 1 };

enum { PRIVATE_SIZE = 24, LDS_BYTES = 100, ARGUMENT = 0x1234abcd, KNOWN_SGPRS = 32 };

// Each wave stores v0 to v2 and then this, lane by lane. Whatever wave runs last is the one that is seen.
struct dump {
    uint32_t ids[3][WAVE_LANES];
    uint32_t sgprs[KNOWN_SGPRS];
    uint32_t packet[16];
    uint32_t apertures[2], argument, mode;
    uint64_t exec;
};

struct fixture {
    const char *target;
    gcnsim_simulator *simulator;
    gcnsim_buffer buffer;
    FILE *source;
    char *text;
    size_t text_size;
    gcnsim_code_object *object;
    const gcnsim_report *report;
    uint64_t launches;
};

static gcnsim_error error;

static struct fixture *begin(const char *target) {
    struct fixture *fixture = calloc(1, sizeof *fixture);
    fixture->target = target;
    assert_int_equal(gcnsim_simulator_create(&fixture->simulator, &error), GCNSIM_OK);
    // The kernels store every register, whether it was loaded or not.
    assert_int_equal(gcnsim_set_checks(fixture->simulator, "", &error), GCNSIM_OK);
    assert_int_equal(
        gcnsim_allocate(fixture->simulator, sizeof(struct dump), "the dump", &fixture->buffer, &error),
        GCNSIM_OK);
    fixture->source = open_memstream(&fixture->text, &fixture->text_size);
    return fixture;
}

static void end(struct fixture *fixture) {
    gcnsim_simulator_destroy(fixture->simulator);
    gcnsim_code_object_close(fixture->object);
    free(fixture->text);
    free(fixture);
}

static unsigned first_sgpr(unsigned enabled, enum user_sgpr kind) {
    unsigned sgpr = 0;
    for (enum user_sgpr earlier = 0; earlier < kind; earlier++)
        sgpr += enabled >> earlier & 1 ? user_sgprs[earlier].size : 0;
    return sgpr;
}

// The dump's address is written into the code, which may have no kernarg pointer.
static void write_dump_code(struct fixture *fixture) {
    FILE *source = fixture->source;
    fputs("s_getreg_b32 s51, hwreg(HW_REG_MODE)\n s_mov_b64 s[52:53], exec\n s_mov_b64 exec, -1\n s_waitcnt "
          "0\n",
          source);
    for (unsigned sgpr = 0; sgpr < 54; sgpr++)
        fprintf(source, "v_writelane_b32 v3, s%u, %u\n", sgpr, sgpr);
    fprintf(source,
            "v_mbcnt_lo_u32_b32 v4, -1, 0\n v_mbcnt_hi_u32_b32 v4, -1, v4\n v_lshlrev_b32 v4, 2, v4\n"
            "s_mov_b32 s60, 0\n s_mov_b32 s61, %" PRIu64 "\n s_mov_b32 s62, %zu\n s_mov_b32 s63, 0x20000\n",
            fixture->buffer.address >> 32, sizeof(struct dump));
    for (unsigned vgpr = 0; vgpr < 4; vgpr++)
        fprintf(source, "buffer_store_dword v%u, v4, s[60:63], 0 offen offset:%u\n", vgpr, 256 * vgpr);
    fputs("s_endpgm\n", source);
}

static void add_kernel(struct fixture *fixture, unsigned number, unsigned enabled, const char *directives) {
    FILE *source = fixture->source;
    bool counts_dwords = isa_target_named(fixture->target)->generation < ISA_GFX8;
    fprintf(source, ".text\n.p2align 8\n.globl k%u\n.type k%u,@function\nk%u:\n", number, number, number);
    if (strstr(directives, "preload"))
        fputs("s_trap 2\n.p2align 8\n", source);
    if (enabled >> DISPATCH_PTR & 1)
        fprintf(source, "s_load_dwordx16 s[32:47], s[%u:%u+1], 0\n", first_sgpr(enabled, DISPATCH_PTR),
                first_sgpr(enabled, DISPATCH_PTR));
    if (enabled >> QUEUE_PTR & 1)
        fprintf(source, "s_load_dwordx2 s[48:49], s[%u:%u+1], %d\n", first_sgpr(enabled, QUEUE_PTR),
                first_sgpr(enabled, QUEUE_PTR), counts_dwords ? 0x10 : 0x40);
    if (enabled >> KERNARG_PTR & 1)
        fprintf(source, "s_load_dword s50, s[%u:%u+1], 0\n", first_sgpr(enabled, KERNARG_PTR),
                first_sgpr(enabled, KERNARG_PTR));
    write_dump_code(fixture);
    fprintf(source,
            ".rodata\n.p2align 6\n.amdhsa_kernel k%u\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 64\n"
            ".amdhsa_private_segment_fixed_size %d\n.amdhsa_group_segment_fixed_size %d\n%s\n",
            number, PRIVATE_SIZE, LDS_BYTES, directives);
    if (isa_has(isa_target_named(fixture->target), FEATURE_UNIFIED_VGPR_FILE))
        fputs(".amdhsa_accum_offset 8\n", source);
    for (enum user_sgpr kind = 0; kind < USER_SGPR_KINDS; kind++)
        if (enabled >> kind & 1)
            fprintf(source, ".amdhsa_user_sgpr_%s 1\n", user_sgprs[kind].directive);
    fputs(".end_amdhsa_kernel\n", source);
}

static const gcnsim_kernel *kernel_numbered(struct fixture *fixture, unsigned number) {
    if (!fixture->object) {
        fclose(fixture->source);
        size_t size;
        uint8_t *bytes = assemble_object(fixture->target, fixture->text, &size);
        assert_int_equal(gcnsim_code_object_open(bytes, size, NULL, &fixture->object, &error), GCNSIM_OK);
        free(bytes);
    }
    char name[16];
    const gcnsim_kernel *kernel = NULL;
    snprintf(name, sizeof name, "k%u", number);
    assert_int_equal(gcnsim_find_kernel(fixture->object, name, &kernel, &error), GCNSIM_OK);
    return kernel;
}

// The last workgroup is (1,2,3) of 10 by 4 by 2 work-items, so its last wave is the second, with 16 lanes.
static const struct dump *launch(struct fixture *fixture, unsigned number) {
    static const uint32_t values[] = {ARGUMENT, 2, 3, 4};
    gcnsim_argument argument = {values, sizeof values};
    gcnsim_launch_options options = {.dimensions = 3,
                                     .grid = {30, 12, 8},
                                     .block = {20, 4, 2},
                                     .dynamic_lds_size = 28,
                                     .arguments = &argument,
                                     .argument_count = 1,
                                     .threads = 1};
    gcnsim_status status = gcnsim_launch(fixture->simulator, kernel_numbered(fixture, number), &options,
                                         &fixture->report, &error);
    if (status != GCNSIM_OK && status != GCNSIM_FINDINGS)
        fail_msg("%s, kernel %u: %s", fixture->target, number, error.message);
    fixture->launches++;
    return fixture->buffer.data;
}

static const gcnsim_finding *error_of_rule(const struct fixture *fixture, const char *rule) {
    const gcnsim_report *report = fixture->report;
    for (const gcnsim_finding *found = report->findings; found < report->findings + report->finding_count;
         found++)
        if (!strcmp(found->rule, rule) && found->severity == GCNSIM_SEVERITY_ERROR)
            return found;
    fail_msg("there is no error of the rule %s", rule);
    abort(); // the analyser does not know that fail_msg never returns
}

static void check_packet(const uint32_t packet[16]) {
    assert_int_equal(packet[0] & 0xff, 2); // a kernel dispatch
    assert_int_equal(packet[0] >> 16, 3);
    const uint32_t sizes[] = {20 | 4 << 16, 2, 30, 12, 8, PRIVATE_SIZE, LDS_BYTES + 28};
    assert_memory_equal(&packet[1], sizes, sizeof sizes);
}

static void check_user_sgpr(const struct fixture *fixture, const struct dump *dump, enum user_sgpr kind,
                            const uint32_t *sgprs) {
    switch (kind) {
    case SEGMENT_BUFFER:
        assert_int_equal(sgprs[1] >> 31, 1);     // swizzled,
        assert_int_equal(sgprs[3] >> 21 & 7, 7); // by 64 lanes, with the lane's number added
        break;
    case DISPATCH_PTR: check_packet(dump->packet); break;
    case QUEUE_PTR:
        assert_true(dump->apertures[0] && dump->apertures[1] && dump->apertures[0] != dump->apertures[1]);
        break;
    case KERNARG_PTR: assert_int_equal(dump->argument, ARGUMENT); break;
    case DISPATCH_ID: assert_int_equal(load_bytes(sgprs, 8), fixture->launches - 1); break;
    case FLAT_SCRATCH_INIT:
        if (isa_target_named(fixture->target)->generation < ISA_GFX9)
            assert_int_equal(sgprs[1], PRIVATE_SIZE);
        else
            assert_int_not_equal(sgprs[1], 0); // an address above 4 GiB
        break;
    default: assert_int_equal(sgprs[0], PRIVATE_SIZE); break;
    }
}

#define ALL_WORKGROUP_IDS ".amdhsa_system_sgpr_workgroup_id_y 1\n.amdhsa_system_sgpr_workgroup_id_z 1\n"

static void check_every_combination(const char *target, unsigned possible) {
    struct fixture *fixture = begin(target);
    for (unsigned enabled = 0; enabled <= possible; enabled++)
        add_kernel(fixture, enabled, enabled & possible, ALL_WORKGROUP_IDS);
    for (unsigned number = 0; number <= possible; number++) {
        unsigned enabled = number & possible;
        const struct dump *dump = launch(fixture, number);
        for (enum user_sgpr kind = 0; kind < USER_SGPR_KINDS; kind++)
            if (enabled >> kind & 1)
                check_user_sgpr(fixture, dump, kind, &dump->sgprs[first_sgpr(enabled, kind)]);
        unsigned count = first_sgpr(enabled, USER_SGPR_KINDS);
        assert_memory_equal(&dump->sgprs[count], ((uint32_t[]){1, 2, 3, 0}), 16);
        assert_int_equal(gcnsim_kernel_layout(kernel_numbered(fixture, number)).user_sgpr_count, count);
        assert_int_equal(fixture->report->finding_count, 0);
    }
    end(fixture);
}

static void every_combination_of_user_sgprs(void **state) {
    (void)state;
    assert_int_equal(first_sgpr(ALL_USER_SGPRS, USER_SGPR_KINDS), 15);
    const char *const targets[] = {"gfx700", "gfx803", "gfx900", "gfx906", "gfx90a"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        check_every_combination(targets[i], ALL_USER_SGPRS);
    check_every_combination("gfx942", ALL_USER_SGPRS & ~(1U << SEGMENT_BUFFER | 1U << FLAT_SCRATCH_INIT));
}

static void every_combination_of_system_sgprs(void **state) {
    (void)state;
    static const char *const names[] = {"workgroup_id_x", "workgroup_id_y", "workgroup_id_z",
                                        "workgroup_info", "private_segment_wavefront_offset"};
    // The second wave of two. A wave's scratch is rounded up to 1 KiB.
    static const uint32_t values[] = {1, 2, 3, 1 << 6 | 2, 2048};
    struct fixture *fixture = begin("gfx900");
    for (unsigned enabled = 0; enabled < 32; enabled++) {
        char directives[512];
        for (unsigned i = 0, length = 0; i < COUNT_OF(names); i++)
            length += snprintf(directives + length, sizeof directives - length, ".amdhsa_system_sgpr_%s %u\n",
                               names[i], enabled >> i & 1);
        add_kernel(fixture, enabled, 1 << KERNARG_PTR, directives);
    }
    for (unsigned enabled = 0; enabled < 32; enabled++) {
        const uint32_t *sgpr = &launch(fixture, enabled)->sgprs[2];
        for (unsigned i = 0; i < COUNT_OF(names); i++)
            if (enabled >> i & 1)
                assert_int_equal(*sgpr++, values[i]);
        assert_int_equal(*sgpr, 0);
    }
    end(fixture);
}

// The layouts are those of AMDGPUUsage and of the CDNA 3 manual. Mesa takes bits 6 to 11 for gl_SubgroupID.
static void the_workgroup_info_numbers_the_waves(void **state) {
    (void)state;
    static const struct {
        const char *target;
        uint32_t second_of_two;
    } cases[] = {{"gfx700", 0x42}, {"gfx90a", 0x42}, {"gfx942", 0x100042}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fixture *fixture = begin(cases[i].target);
        add_kernel(fixture, 0, 1 << KERNARG_PTR, ".amdhsa_system_sgpr_workgroup_info 1");
        assert_int_equal(launch(fixture, 0)->sgprs[3], cases[i].second_of_two);
        end(fixture);
    }
}

static void system_sgprs_start_at_the_declared_count(void **state) {
    (void)state;
    struct fixture *fixture = begin("gfx900");
    add_kernel(fixture, 0, 1 << KERNARG_PTR, ALL_WORKGROUP_IDS ".amdhsa_user_sgpr_count 9");
    add_kernel(fixture, 1,
               1 << SEGMENT_BUFFER | 1 << DISPATCH_PTR | 1 << DISPATCH_ID | 1 << FLAT_SCRATCH_INIT |
                   1 << SEGMENT_SIZE,
               ALL_WORKGROUP_IDS);
    assert_memory_equal(&launch(fixture, 0)->sgprs[8], ((uint32_t[]){0, 1, 2, 3}), 16);
    assert_int_equal(fixture->report->finding_count, 0);

    // llvm-mc refuses to write a count that is too low.
    descriptor_set(&((gcnsim_kernel *)kernel_numbered(fixture, 1))->descriptor, DESCRIPTOR_USER_SGPR_COUNT,
                   7);
    assert_int_equal(gcnsim_set_checks(fixture->simulator, "descriptor", &error), GCNSIM_OK);
    for (unsigned run = 0; run < 2; run++) {
        assert_memory_equal(&launch(fixture, 1)->sgprs[7], ((uint32_t[]){1, 2, 3, 0}), 16);
        assert_non_null(strstr(error_of_rule(fixture, "user-sgpr-count")->message,
                               "is 7, but the enabled user SGPRs need 11"));
    }
    end(fixture);
}

static void check_work_item_ids(const char *target, bool is_packed) {
    struct fixture *fixture = begin(target);
    add_kernel(fixture, 0, 0, ".amdhsa_system_vgpr_workitem_id 0");
    add_kernel(fixture, 1, 0, ".amdhsa_system_vgpr_workitem_id 1");
    add_kernel(fixture, 2, 0, ".amdhsa_system_vgpr_workitem_id 2");
    for (unsigned last_axis = 0; last_axis < 3; last_axis++) {
        const struct dump *dump = launch(fixture, last_axis);
        assert_int_equal(dump->exec, 0xffff);
        for (unsigned lane = 0; lane < 16; lane++) {
            uint32_t x = (64 + lane) % 10;
            uint32_t y = last_axis > 0 ? (64 + lane) / 10 % 4 : 0;
            uint32_t z = last_axis > 1;
            assert_int_equal(dump->ids[0][lane], is_packed ? x | y << 10 | z << 20 : x);
            assert_int_equal(dump->ids[1][lane], is_packed ? 0 : y);
            assert_int_equal(dump->ids[2][lane], is_packed ? 0 : z);
        }
    }
    end(fixture);
}

static void work_item_ids_in_a_partial_workgroup(void **state) {
    (void)state;
    check_work_item_ids("gfx600", false);
    check_work_item_ids("gfx803", false);
    check_work_item_ids("gfx908", false);
    check_work_item_ids("gfx90a", true);
    check_work_item_ids("gfx950", true);
}

static void mode_comes_from_the_descriptor(void **state) {
    (void)state;
    struct fixture *fixture = begin("gfx900");
    add_kernel(fixture, 0, 0, "");
    add_kernel(
        fixture, 1, 0,
        ".amdhsa_float_round_mode_32 1\n.amdhsa_float_round_mode_16_64 2\n.amdhsa_float_denorm_mode_32 3\n"
        ".amdhsa_float_denorm_mode_16_64 1\n.amdhsa_dx10_clamp 0\n.amdhsa_ieee_mode 0\n.amdhsa_fp16_overflow "
        "1");
    add_kernel(fixture, 2, 0, ".amdhsa_exception_fp_ieee_div_zero 1");
    assert_int_equal(launch(fixture, 0)->mode, 0x3c0);
    assert_int_equal(launch(fixture, 1)->mode, 0x800079);
    assert_int_equal(launch(fixture, 2)->mode, 0x43c0);
    assert_non_null(strstr(fixture->report->findings[0].message, "exceptions"));
    end(fixture);
}

// The first 256 bytes of such a kernel trap, so it must be entered after them.
static void preloaded_arguments_follow_the_user_sgprs(void **state) {
    (void)state;
    struct fixture *fixture = begin("gfx942");
    add_kernel(fixture, 0, 1 << KERNARG_PTR,
               ALL_WORKGROUP_IDS
               ".amdhsa_user_sgpr_kernarg_preload_length 3\n.amdhsa_user_sgpr_kernarg_preload_offset 1");
    assert_memory_equal(&launch(fixture, 0)->sgprs[2], ((uint32_t[]){2, 3, 4, 1, 2, 3}), 24);
    end(fixture);
}

static void a_register_past_the_allocation_is_reported(void **state) {
    (void)state;
    struct fixture *fixture = begin("gfx900");
    add_kernel(fixture, 0, 0, "");
    descriptor_set(&((gcnsim_kernel *)kernel_numbered(fixture, 0))->descriptor, DESCRIPTOR_VGPR_BLOCKS, 0);
    assert_int_equal(gcnsim_set_checks(fixture->simulator, "descriptor", &error), GCNSIM_OK);
    launch(fixture, 0);
    const gcnsim_finding *finding = error_of_rule(fixture, "vgpr-count");
    assert_non_null(strstr(finding->message, "v4 is beyond the 4 VGPRs"));
    assert_string_equal(finding->instruction, "v_mbcnt_lo_u32_b32 v4, -1, 0");
    end(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_combination_of_user_sgprs),
        cmocka_unit_test(every_combination_of_system_sgprs),
        cmocka_unit_test(the_workgroup_info_numbers_the_waves),
        cmocka_unit_test(system_sgprs_start_at_the_declared_count),
        cmocka_unit_test(work_item_ids_in_a_partial_workgroup),
        cmocka_unit_test(mode_comes_from_the_descriptor),
        cmocka_unit_test(preloaded_arguments_follow_the_user_sgprs),
        cmocka_unit_test(a_register_past_the_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
