// The command processor, on packets that RADV's compute queue never sends or that are malformed.
#include "tests/assertions.h"
#include "vulkan/pm4/pm4.h"

#include <string.h>

#define PACKET(opcode, count) (3U << 30 | ((count) - 1U) << 16 | (opcode) << 8)
#define RUN(...) run((const uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__})

enum { COMMANDS = 0x10000, DATA = 0x20000, WRITE_TO_MEMORY = 5 << 8 };

static uint32_t commands[64], data[8];
static struct command_processor processor;
static struct pm4_dispatch dispatched;
static gcnsim_error error;

static gcnsim_status note_dispatch(struct command_processor *own, const struct pm4_dispatch *dispatch,
                                   gcnsim_error *failure) {
    (void)own, (void)failure;
    dispatched = *dispatch;
    return GCNSIM_OK;
}

static int set_up(void **state) {
    (void)state;
    memset(data, 0, sizeof data);
    dispatched = (struct pm4_dispatch){0};
    processor = (struct command_processor){.generation = 9, .callbacks.dispatch = note_dispatch};
    return gcnsim_simulator_create(&processor.simulator, NULL) ||
           gcnsim_map(processor.simulator, &(gcnsim_buffer){COMMANDS, commands, sizeof commands}, "commands",
                      NULL) ||
           gcnsim_map(processor.simulator, &(gcnsim_buffer){DATA, data, sizeof data}, "data", NULL);
}

static int tear_down(void **state) {
    (void)state;
    gcnsim_simulator_destroy(processor.simulator);
    return 0;
}

static gcnsim_status run(const uint32_t *dwords, size_t size) {
    gcnsim_status status = GCNSIM_OK;
    memcpy(commands, dwords, size);
    pm4_start(&processor, (struct indirect_buffer){COMMANDS, (uint32_t)(size / sizeof *dwords), NULL});
    while (processor.depth && !processor.is_waiting)
        status = pm4_step(&processor, &error);
    return status;
}

static void a_packet_that_is_not_implemented_is_named_and_ends_the_buffer(void **state) {
    (void)state;
    assert_int_equal(RUN(PACKET(0x1e, 1), 0, PACKET(0x37, 4), WRITE_TO_MEMORY, DATA, 0, 7),
                     GCNSIM_UNSUPPORTED);
    assert_string_equal(error.message, "the packet ATOMIC_MEM: it is not implemented");
    assert_int_equal(data[0], 0);
    assert_int_equal(RUN(PACKET(0xee, 1), 0), GCNSIM_UNSUPPORTED);
    assert_string_equal(error.message, "the packet with opcode 0xee: it is not implemented");
    assert_int_equal(RUN(PACKET(0x37, 4), 3 << 8, DATA, 0, 7), GCNSIM_UNSUPPORTED);
    assert_string_equal(error.message, "the packet WRITE_DATA: DST_SEL 3 is not implemented");
}

static void a_packet_stays_within_its_buffer_and_within_memory(void **state) {
    (void)state;
    assert_int_equal(RUN(PACKET(0x37, 5), WRITE_TO_MEMORY, DATA, 0, 7), GCNSIM_FAULT);
    assert_int_equal(RUN(PACKET(0x37, 5), WRITE_TO_MEMORY, DATA + 28, 0, 7, 8), GCNSIM_FAULT);
    assert_int_equal(data[7], 0);
    assert_int_equal(RUN(PACKET(0x76, 3), 0x3ff, 1, 2), GCNSIM_UNSUPPORTED);
}

static void padding_is_skipped(void **state) {
    (void)state;
    assert_int_equal(RUN(0x80000000, 0xffff1000, PACKET(0x37, 4), WRITE_TO_MEMORY, DATA, 0, 7), GCNSIM_OK);
    assert_int_equal(data[0], 7);
}

static void a_false_predicate_skips_only_predicated_packets(void **state) {
    enum { BOOL_32 = 4 << 16, IF_NOT_ZERO = 1 << 8 };
    (void)state;
    RUN(PACKET(0x20, 3), BOOL_32 | IF_NOT_ZERO, DATA, 0, PACKET(0x37, 4) | 1, WRITE_TO_MEMORY, DATA + 4, 0, 7,
        PACKET(0x37, 4), WRITE_TO_MEMORY, DATA + 8, 0, 8, PACKET(0x20, 2), DATA, BOOL_32, PACKET(0x37, 4) | 1,
        WRITE_TO_MEMORY, DATA + 12, 0, 9);
    assert_memory_equal(data, ((uint32_t[]){0, 0, 8, 9}), 16);
}

static void cond_exec_skips_dwords_on_zero(void **state) {
    (void)state;
    data[1] = 1;
    RUN(PACKET(0x22, 4), DATA, 0, 0, 5, PACKET(0x37, 4), WRITE_TO_MEMORY, DATA + 8, 0, 7, PACKET(0x22, 4),
        DATA + 4, 0, 0, 5, PACKET(0x37, 4), WRITE_TO_MEMORY, DATA + 12, 0, 8);
    assert_memory_equal(data, ((uint32_t[]){0, 1, 0, 8}), 16);
}

static void a_grid_starts_at_its_base_and_ends_with_a_partial_workgroup(void **state) {
    enum { START_X = 0x204, ENABLE = 1, PARTIAL = 2 };
    (void)state;
    RUN(PACKET(0x76, 7), START_X, 2, 0, 0, 3 << 16 | 8, 8 << 16 | 8, 1, PACKET(0x15, 4), 5, 2, 1,
        ENABLE | PARTIAL);
    assert_memory_equal(&dispatched, (&(struct pm4_dispatch){{2, 0, 0}, {19, 16, 1}}), sizeof dispatched);
}

static void the_graphics_queue_finds_indirect_arguments_from_a_base(void **state) {
    enum { NUM_THREAD_X = 0x207 };
    (void)state;
    memcpy(data + 2, (uint32_t[]){3, 2, 1}, 12);
    RUN(PACKET(0x76, 4), NUM_THREAD_X, 64, 1, 1, PACKET(0x11, 3), 1, DATA, 0, PACKET(0x16, 2), 8, 1);
    assert_memory_equal(dispatched.grid, ((uint32_t[]){192, 2, 1}), 12);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(a_packet_that_is_not_implemented_is_named_and_ends_the_buffer),
        TEST(a_packet_stays_within_its_buffer_and_within_memory),
        TEST(padding_is_skipped),
        TEST(a_false_predicate_skips_only_predicated_packets),
        TEST(cond_exec_skips_dwords_on_zero),
        TEST(a_grid_starts_at_its_base_and_ends_with_a_partial_workgroup),
        TEST(the_graphics_queue_finds_indirect_arguments_from_a_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
