// The blocks and edges that a few instructions give.
#include "sim/device/simulator.h"
#include "sim/flow/graph.h"
#include "tests/library/checked_run.h"

#include <gcnsim/runtime.h>

#define ADDRESS(label)                                                        \
    "s_getpc_b64 s[4:5]; 9: s_add_u32 s4, s4, (" label " - 9b) & 0xffffffff;" \
    "s_addc_u32 s5, s5, (" label " - 9b) >> 32;"
#define CALL(label) "s_call_b64 s[30:31], " label ";"
#define RETURN "s_setpc_b64 s[30:31];"

struct shape {
    enum flow_result result;
    char text[256];
};

// Writes each block as its number of instructions, its successors, and "end" if a wave may end there.
static void print_blocks(const struct flow_graph *graph, FILE *out) {
    for (const struct flow_block *block = graph->blocks; block < graph->blocks + graph->block_count;
         block++) {
        fprintf(out, "%s%u:", block == graph->blocks ? "" : " | ", block->end - block->first);
        for (uint32_t i = 0; i < block->successor_count; i++)
            fprintf(out, " %u", block->successors[i]);
        fputs(block->may_end_wave ? " end" : "", out);
    }
}

static struct shape shape_of(const char *code, uint64_t limit) {
    char text[MAX_CODE];
    snprintf(text, sizeof text,
             ".rodata; .p2align 6; .amdhsa_kernel k; .amdhsa_next_free_vgpr 8; .amdhsa_next_free_sgpr 40;"
             ".end_amdhsa_kernel; .text; k: %s",
             code);
    gcnsim_code_object *object = assemble_lines("gfx900", text);
    gcnsim_simulator *simulator = checking_simulator("");
    struct flow_source source = {.target = isa_target_named("gfx900"), .memory = &simulator->memory};
    assert_int_equal(gcnsim_code_address(simulator, object, &source.entry, NULL), GCNSIM_OK);
    source.entry += gcnsim_kernel_describe(gcnsim_kernel_at(object, 0))->entry;
    struct flow_graph graph;
    struct shape shape = {.result = flow_build(&graph, &source, limit)};
    FILE *out = fmemopen(shape.text, sizeof shape.text, "w");
    print_blocks(&graph, out);
    fclose(out);
    flow_release(&graph);
    gcnsim_simulator_destroy(simulator);
    gcnsim_code_object_close(object);
    return shape;
}

static void graphs_have_every_path(void **state) {
    (void)state;
    static const struct {
        const char *code, *blocks;
    } cases[] = {
        {"s_nop 0; s_barrier; s_endpgm; .long -1", "3: end"},
        {"s_cbranch_execz 1f; s_nop 0; 1: s_endpgm", "1: 1 2 | 1: 2 | 1: end"},
        {"s_nop 0; 1: s_nop 0; s_cbranch_scc1 1b; s_endpgm", "1: 1 | 2: 1 2 | 1: end"},
        {"1: s_branch 1b", "1: 0"},
        {"s_cbranch_scc0 1f; s_trap 2; .long -1; 1: s_setkill 1; s_endpgm",
         "1: 1 2 | 1: | 1: 3 end | 1: end"},
        // A branch into a literal finds another instruction there, here s_nop.
        {"s_cbranch_scc0 1; s_mov_b32 s0, 0xbf800001; s_endpgm", "1: 1 3 | 1: 2 | 1: end | 1: 2"},
        {ADDRESS("far") "s_setpc_b64 s[4:5]; .long -1; far: s_endpgm", "4: 1 | 1: end"},
        {"s_branch 1f; back: s_endpgm; 1:" ADDRESS("back") "s_setpc_b64 s[4:5]", "1: 1 | 4: 2 | 1: end"},
        {CALL("f") CALL("f") "s_endpgm; f:" RETURN, "1: 1 | 1: 2 3 | 1: 1 | 1: end"},
        {CALL("f") ".long -1; f: s_endpgm", "1: 1 | 1: end"},
        {CALL("f") "s_endpgm; f: s_branch g; g:" RETURN, "1: 1 | 1: 2 | 1: 3 | 1: end"},
        // An address outlasts a call that leaves its registers alone, or restores them.
        {ADDRESS("f") "1: s_swappc_b64 s[30:31], s[4:5]; s_branch 1b; f: s_mov_b32 s6, s4; s_mov_b32 s4, 0;"
                      "s_mov_b32 s4, s6;" RETURN,
         "3: 1 | 1: 2 | 4: 3 | 1: 1"},
        {CALL("f") "s_endpgm; f: v_writelane_b32 v1, s30, 0; v_writelane_b32 v1, s31, 1;" CALL(
             "g") "v_readlane_b32 s4, v1, 0; v_readlane_b32 s5, v1, 1; s_setpc_b64 s[4:5]; g:" RETURN,
         "1: 1 | 3: 2 | 1: 3 | 3: 4 | 1: end"},
        {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 1; s_set_gpr_idx_on s0, gpr_idx(SRC0); v_mov_b32 v0, "
         "v1;"
         "s_set_gpr_idx_off; s_endpgm",
         "5: end"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct shape shape = shape_of(cases[i].code, 100);
        if (shape.result != FLOW_BUILT || strcmp(shape.text, cases[i].blocks) != 0)
            fail_msg("%s: result %d, blocks '%s'", cases[i].code, shape.result, shape.text);
    }
}

static void unknown_paths_give_no_graph(void **state) {
    (void)state;
    static const char *const cases[] = {
        "s_nop 0",
        "s_cbranch_scc0 1f; s_endpgm; 1: .long -1",
        RETURN,
        "s_swappc_b64 s[30:31], s[4:5]; s_endpgm",
        ADDRESS("f") "s_add_u32 s4, s4, s0; s_setpc_b64 s[4:5]; f: s_endpgm",
        ADDRESS("f") "s_movreld_b32 s0, 0; s_setpc_b64 s[4:5]; f: s_endpgm",
        ADDRESS("f") "s_cbranch_scc0 1f;" ADDRESS("g") "1: s_setpc_b64 s[4:5]; f: s_endpgm; g: s_endpgm",
        ADDRESS("f") "1: s_swappc_b64 s[30:31], s[4:5]; s_branch 1b; f: s_mov_b32 s4, 0;" RETURN,
        CALL("f") "s_endpgm; s_endpgm; f: s_add_u32 s30, s30, 4;" RETURN,
        CALL("f") "s_endpgm; f:" CALL("g") RETURN "g:" RETURN,
        CALL("f") "s_endpgm; f: v_writelane_b32 v1, s30, 0; v_mov_b32 v1, 0; v_readlane_b32 s30, v1, "
                  "0;" RETURN,
        "s_cbranch_i_fork s[4:5], 1f; 1: s_endpgm",
        "s_setvskip 1, 0; s_endpgm",
        "s_setreg_b32 hwreg(HW_REG_MODE), s0; s_endpgm",
        "s_set_gpr_idx_on s0, gpr_idx(SRC0); s_cbranch_scc0 1f; s_set_gpr_idx_off; 1: s_endpgm",
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        if (shape_of(cases[i], 100).result != FLOW_UNKNOWN)
            fail_msg("%s", cases[i]);
}

static void writable_code_gives_no_graph(void **state) {
    (void)state;
    uint32_t s_endpgm = 0xbf810000;
    struct region code = {.base = 0x1000, .size = 4, .host = (uint8_t *)&s_endpgm, .executable = true};
    const struct address_space memory = {.regions = &code, .count = 1};
    const struct flow_source source = {
        .target = isa_target_named("gfx900"), .memory = &memory, .entry = code.base};
    struct flow_graph graph;
    assert_int_equal(flow_build(&graph, &source, 1), FLOW_BUILT);
    flow_release(&graph);
    code.writable = true;
    assert_int_equal(flow_build(&graph, &source, 1), FLOW_UNKNOWN);
    flow_release(&graph);
}

static void the_limit_counts_from_the_first_branch(void **state) {
    (void)state;
    const char *code = ".rept 50; s_nop 0; .endr; s_branch 1f; 1: s_nop 0; s_nop 0; s_endpgm";
    assert_int_equal(shape_of(code, 3).result, FLOW_BUILT);
    assert_int_equal(shape_of(code, 2).result, FLOW_TOO_LARGE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graphs_have_every_path),
        cmocka_unit_test(unknown_paths_give_no_graph),
        cmocka_unit_test(writable_code_gives_no_graph),
        cmocka_unit_test(the_limit_counts_from_the_first_branch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
