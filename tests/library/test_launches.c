// Several launches in one simulator, observers, and simulators on threads.
#include <gcnsim/cmocka.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 1024 };

#define KERNEL(name, operation)                                                                  \
    ".text\n .p2align 8\n" name ":\n s_load_dwordx2 s[4:5], s[0:1], 0\n"                         \
    "v_lshl_add_u32 v0, s2, 6, v0\n v_lshlrev_b32 v0, 2, v0\n s_waitcnt lgkmcnt(0)\n"            \
    "global_load_dword v1, v0, s[4:5]\n s_waitcnt vmcnt(0)\n" operation "\n"                     \
    "global_store_dword v0, v1, s[4:5]\n s_endpgm\n .rodata\n .p2align 6\n .amdhsa_kernel " name \
    "\n .amdhsa_user_sgpr_kernarg_segment_ptr 1\n .amdhsa_next_free_vgpr 2\n"                    \
    ".amdhsa_next_free_sgpr 6\n .end_amdhsa_kernel\n"

static const char source[] = KERNEL("increment", "v_add_u32 v1, 1, v1") KERNEL("twice",
                                                                               "v_add_u32 v1, v1, v1")
    KERNEL("reciprocal", "v_rcp_f32 v1, v1") ".data\n .globl counter\n counter: .long 7\n .size counter, 4\n";

static gcnsim_error error;

static gcnsim_status launch(gcnsim_simulator *simulator, const gcnsim_code_object *object, const char *name,
                            uint64_t address, uint32_t items, const gcnsim_report **report,
                            gcnsim_error *why) {
    const gcnsim_kernel *kernel;
    gcnsim_argument argument = {&address, sizeof address};
    gcnsim_launch_options options = {.dimensions = 1,
                                     .grid = {items},
                                     .block = {64, 1, 1},
                                     .arguments = &argument,
                                     .argument_count = 1,
                                     .threads = 3};
    gcnsim_status status = gcnsim_find_kernel(object, name, &kernel, why);
    return status ? status : gcnsim_launch(simulator, kernel, &options, report, why);
}

// Returns whether ten rounds of x = 2 (x + 1) give 2046. Other buffers come and go meanwhile.
static bool compute(gcnsim_simulator *simulator, const gcnsim_code_object *object) {
    gcnsim_error why;
    const gcnsim_report *report;
    gcnsim_buffer buffer, other;
    bool is_right = !gcnsim_allocate(simulator, ITEMS * sizeof(uint32_t), "x", &buffer, &why);
    for (int round = 0; is_right && round < 10; round++) {
        for (int i = 0; is_right && i < 7; i++)
            is_right = !gcnsim_allocate(simulator, 1, "other", &other, &why);
        is_right = is_right &&
                   !launch(simulator, object, "increment", buffer.address, ITEMS, &report, &why) &&
                   !gcnsim_free(simulator, other.address, &why) &&
                   !launch(simulator, object, "twice", buffer.address, ITEMS, &report, &why);
    }
    for (size_t i = 0; is_right && i < ITEMS; i++)
        is_right = ((const uint32_t *)buffer.data)[i] == 2046;
    return is_right;
}

static void kernels_share_buffers(void **state) {
    assert_true(compute(gcnsim_test_simulator(state), gcnsim_test_assemble(state, "gfx900", source)));
}

static void *compute_alone(void *object) {
    gcnsim_error why;
    gcnsim_simulator *simulator;
    bool is_right = !gcnsim_simulator_create(&simulator, &why) && compute(simulator, object);
    gcnsim_simulator_destroy(simulator);
    return is_right ? object : NULL;
}

static void simulators_run_on_threads_at_once(void **state) {
    void *object = (void *)gcnsim_test_assemble(state, "gfx900", source);
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compute_alone, object), 0);
    for (size_t i = 0; i < 4; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

static void a_forked_child_can_go_on(void **state) {
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", source);
    assert_true(compute(gcnsim_test_simulator(state), object));
    pid_t child = fork();
    if (!child)
        _exit(!compute(gcnsim_test_simulator(state), object));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void interrupt_on_progress(void *simulator, uint64_t groups_done, uint64_t group_count) {
    (void)groups_done, (void)group_count;
    gcnsim_interrupt(simulator);
}

static void an_interruption_stops_all_threads_of_one_launch(void **state) {
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    const gcnsim_code_object *object =
        gcnsim_test_assemble(state, "gfx900", KERNEL("spin", "1: s_add_u32 s0, s0, 1\n s_branch 1b"));
    uint32_t values[ITEMS] = {0};
    uint64_t address = gcnsim_test_array(state, values).address;
    gcnsim_launch_options options = {.dimensions = 1,
                                     .grid = {ITEMS},
                                     .block = {64, 1, 1},
                                     .arguments = &(gcnsim_argument){&address, sizeof address},
                                     .argument_count = 1,
                                     .threads = 3,
                                     .max_steps = UINT64_MAX,
                                     .on_progress = interrupt_on_progress,
                                     .context = simulator};
    const gcnsim_kernel *kernel;
    const gcnsim_report *report;
    gcnsim_assert_ok(gcnsim_find_kernel(object, NULL, &kernel, &error), &error);
    assert_int_equal(gcnsim_launch(simulator, kernel, &options, &report, &error), GCNSIM_INTERRUPTED);
    assert_non_null(strstr(report->findings[report->finding_count - 2].message, "was running here"));
    assert_true(compute(simulator, gcnsim_test_assemble(state, "gfx900", source)));
}

static void a_size_beyond_the_dimensions_is_refused(void **state) {
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", KERNEL("idle", "s_endpgm"));
    const gcnsim_kernel *kernel;
    gcnsim_geometry geometry;
    gcnsim_assert_ok(gcnsim_find_kernel(object, NULL, &kernel, &error), &error);
    gcnsim_launch_options options = {.dimensions = 1, .grid = {64, 2}};
    assert_int_equal(gcnsim_resolve_geometry(kernel, &options, &geometry, &error), GCNSIM_ERROR);
    assert_non_null(strstr(error.message, "`dimensions` is 1"));
    options.dimensions = 2;
    gcnsim_assert_ok(gcnsim_resolve_geometry(kernel, &options, &geometry, &error), &error);
}

static void an_interrupted_bare_wave_can_go_on(void **state) {
    gcnsim_wave *wave = gcnsim_test_wave(state, "gfx900", "s_mov_b32 s0, 1");
    gcnsim_interrupt(gcnsim_test_simulator(state));
    assert_int_equal(gcnsim_wave_run(wave, 0, &error), GCNSIM_INTERRUPTED);
    gcnsim_assert_runs(wave);
    assert_int_equal(gcnsim_wave_report(wave)->wave_instructions, 1);
}

static void every_launch_names_its_approximate_opcodes(void **state) {
    float values[2] = {4, -0.5F};
    const float twice_inverted[2] = {4, -0.5F};
    const gcnsim_report *report;
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", source);
    gcnsim_buffer buffer = gcnsim_test_array(state, values);
    for (int i = 0; i < 2; i++) {
        gcnsim_assert_ok(
            launch(gcnsim_test_simulator(state), object, "reciprocal", buffer.address, 2, &report, &error),
            &error);
        assert_int_equal(report->approximate_count, 1);
    }
    gcnsim_assert_buffer_near(buffer, twice_inverted, 2, 1e-6);
}

static void the_approximation_can_change_between_launches(void **state) {
    // The nearest value lies above 1/3 and below 1/25.
    const float expected[][2] = {[GCNSIM_APPROXIMATE_NEAREST] = {0x1.555556p-2F, 0x1.47ae14p-5F},
                                 [GCNSIM_APPROXIMATE_LOW] = {0x1.555554p-2F, 0x1.47ae14p-5F},
                                 [GCNSIM_APPROXIMATE_HIGH] = {0x1.555556p-2F, 0x1.47ae16p-5F}};
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", source);
    float values[2];
    gcnsim_buffer buffer = gcnsim_test_array(state, values);
    for (gcnsim_approximation side = GCNSIM_APPROXIMATE_NEAREST; side <= GCNSIM_APPROXIMATE_HIGH; side++) {
        values[0] = 3;
        values[1] = 25;
        gcnsim_assert_ok(gcnsim_set_approximation(simulator, side, &error), &error);
        gcnsim_assert_ok(launch(simulator, object, "reciprocal", buffer.address, 2, NULL, &error), &error);
        assert_memory_equal(values, expected[side], sizeof values);
    }
    assert_int_equal(gcnsim_set_approximation(simulator, GCNSIM_APPROXIMATE_HIGH + 1, &error), GCNSIM_ERROR);
}

static void a_variable_lasts_until_its_code_is_unloaded(void **state) {
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", source);
    const gcnsim_report *report;
    gcnsim_buffer counter;
    gcnsim_assert_ok(gcnsim_find_variable(simulator, object, "counter", &counter, &error), &error);
    gcnsim_assert_ok(launch(simulator, object, "twice", counter.address, 1, &report, &error), &error);
    gcnsim_assert_buffer(counter, (uint32_t[]){14}, 1);
    assert_int_equal(gcnsim_free(simulator, counter.address, &error), GCNSIM_ERROR);
    gcnsim_unload(simulator, object);
    assert_int_equal(launch(simulator, object, "twice", counter.address, 1, &report, &error), GCNSIM_FAULT);
    gcnsim_assert_ok(gcnsim_find_variable(simulator, object, "counter", &counter, &error), &error);
    gcnsim_assert_buffer(counter, (uint32_t[]){7}, 1);
    assert_int_equal(gcnsim_find_variable(simulator, object, "twice", &counter, &error), GCNSIM_ERROR);
}

static gcnsim_code_object *assemble_with_number(const char *text, unsigned number) {
    char whole[1024];
    gcnsim_code_object *object;
    snprintf(whole, sizeof whole, "number = %u\n%s", number, text);
    gcnsim_assert_ok(gcnsim_code_object_assemble(whole, "gfx900", &object, &error), &error);
    return object;
}

// The allocator gives a new object the address of one that was freed.
static void a_closed_object_is_not_taken_for_a_new_one(void **state) {
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    uint32_t out[1] = {0};
    gcnsim_buffer buffer = gcnsim_test_array(state, out), found;
    uint64_t last_code = 0;
    for (unsigned i = 0; i < 40; i++) {
        gcnsim_code_object *object = assemble_with_number(KERNEL("k", "v_mov_b32 v1, number"), i);
        gcnsim_assert_ok(launch(simulator, object, "k", buffer.address, 1, NULL, &error), &error);
        assert_int_equal(out[0], i);
        assert_false(gcnsim_find_memory(simulator, last_code, &found));
        gcnsim_assert_ok(gcnsim_code_address(simulator, object, &last_code, &error), &error);
        last_code += gcnsim_kernel_describe(gcnsim_kernel_at(object, 0))->entry;
        assert_true(gcnsim_find_memory(simulator, last_code, &found));
        gcnsim_code_object_close(object);
    }
}

static void a_bare_wave_outlives_the_closing_of_its_code(void **state) {
    gcnsim_wave *waves[40];
    for (unsigned i = 0; i < 40; i++) {
        gcnsim_code_object *object = assemble_with_number("v_mov_b32 v0, number", i);
        gcnsim_assert_ok(gcnsim_wave_create(gcnsim_test_simulator(state), object, NULL, &waves[i], &error),
                         &error);
        gcnsim_code_object_close(object);
    }
    for (unsigned i = 0; i < 40; i++) {
        gcnsim_assert_runs(waves[i]);
        gcnsim_assert_bits(waves[i], "v0", GCNSIM_EVERY_LANE, i);
    }
}

static void errors_and_reports_may_be_null(void **state) {
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", source);
    gcnsim_code_object *none;
    const gcnsim_kernel *kernel;
    gcnsim_trace *trace;
    gcnsim_register reg;
    assert_int_equal(gcnsim_code_object_assemble("v_nothing", "gfx900", &none, NULL), GCNSIM_ERROR);
    assert_int_equal(gcnsim_code_object_open("junk", 4, NULL, &none, NULL), GCNSIM_ERROR);
    assert_int_equal(gcnsim_code_object_open_file("", NULL, &none, NULL), GCNSIM_ERROR);
    assert_int_equal(gcnsim_find_kernel(object, NULL, &kernel, NULL), GCNSIM_ERROR);
    assert_int_equal(gcnsim_find_register("gfx900", "v999", &reg, NULL), GCNSIM_ERROR);
    assert_int_equal(gcnsim_set_checks(simulator, "qqqqqqqq", NULL), GCNSIM_ERROR);
    assert_int_equal(gcnsim_trace_open("", &trace, NULL), GCNSIM_ERROR);
    assert_int_equal(launch(simulator, object, "twice", 0, 1, NULL, NULL), GCNSIM_FAULT);
    assert_int_equal(gcnsim_wave_run(gcnsim_test_wave(state, "gfx900", "s_trap 2"), 0, NULL), GCNSIM_TRAP);
    gcnsim_shader shader = {.object = gcnsim_test_assemble(state, "gfx900", "s_trap 2"),
                            .stage = GCNSIM_STAGE_COMPUTE};
    gcnsim_launch_options options = {.dimensions = 1, .grid = {1}};
    assert_int_equal(gcnsim_run_compute(simulator, &shader, &options, NULL, NULL), GCNSIM_TRAP);
}

static void chosen_addresses_are_checked(void **state) {
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    char bytes[16];
    gcnsim_assert_ok(gcnsim_map(simulator, &(gcnsim_buffer){0x1000, bytes, 16}, "low", &error), &error);
    const uint64_t refused[] = {0x100f, 0xff1, UINT64_C(3) << 36, UINT64_C(1) << 48, UINT64_MAX - 3};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_int_equal(gcnsim_map(simulator, &(gcnsim_buffer){refused[i], bytes, 16}, "x", &error),
                         GCNSIM_ERROR);
    gcnsim_assert_ok(gcnsim_free(simulator, 0x1000, &error), &error);
    assert_int_equal(gcnsim_free(simulator, 0x1000, &error), GCNSIM_ERROR);
    assert_string_equal(error.message, "low has been freed already");
    gcnsim_assert_ok(gcnsim_map(simulator, &(gcnsim_buffer){0x100f, bytes, 16}, "x", &error), &error);
}

struct log {
    unsigned before, stores;
    gcnsim_step store;
    gcnsim_access access;
    uint32_t data;
    char reads[100];
};

static void count_before(const gcnsim_step *step, void *context) {
    ((struct log *)context)->before += step->access_count == 0;
}

static void log_store(const gcnsim_step *step, void *context) {
    struct log *log = context;
    if (strcmp(step->text, "global_store_dword v0, v1, s[4:5]") != 0)
        return;
    log->stores++;
    log->store = *step;
    log->access = step->accesses[step->access_count - 1];
    gcnsim_wave_read(step->wave, (gcnsim_register){GCNSIM_FILE_VECTOR, 1, 1}, 1, &log->data, &error);
    char *end = log->reads;
    for (size_t i = 0; i < step->read_count; i++)
        end = stpcpy(stpcpy(end, gcnsim_name_register("gfx900", step->reads[i]).text), " ");
}

static void an_observer_sees_steps_and_accesses(void **state) {
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", source);
    const gcnsim_report *report;
    uint32_t values[66] = {[65] = 21};
    uint64_t address = gcnsim_test_array(state, values).address;
    struct log log = {0};
    gcnsim_assert_ok(gcnsim_observe(simulator, &(gcnsim_observer){count_before, log_store, &log}, &error),
                     &error);
    gcnsim_assert_ok(launch(simulator, object, "twice", address, 66, &report, &error), &error);
    gcnsim_assert_ok(gcnsim_observe(simulator, NULL, &error), &error);
    gcnsim_assert_ok(launch(simulator, object, "twice", address, 66, &report, &error), &error);
    assert_true(log.before == 2 * 9 && log.stores == 2 && log.data == 42);
    assert_true(log.store.workgroup[0] == 1 && log.store.number == 8 && log.store.exec == 3);
    assert_string_equal(log.reads, "v0 v1 s[4:5] exec ");
    assert_true(log.access.address == address + 260 && log.access.lane == 1 && log.access.is_write);
    assert_true(log.access.value_before == 21 && log.access.value_after == 42);
}

static void log_written(const gcnsim_step *step, void *name) {
    *(gcnsim_register_name *)name = gcnsim_name_register(gcnsim_wave_target(step->wave), step->writes[0]);
}

static void an_observer_learns_which_register_m0_picks(void **state) {
    gcnsim_register_name name;
    gcnsim_wave *wave = gcnsim_test_wave(state, "gfx803", "s_mov_b32 m0, 5\n v_movreld_b32 v2, v0");
    gcnsim_assert_ok(gcnsim_wave_step(wave, &error), &error);
    gcnsim_observer observer = {.after = log_written, .context = &name};
    gcnsim_assert_ok(gcnsim_observe(gcnsim_test_simulator(state), &observer, &error), &error);
    gcnsim_assert_runs(wave);
    assert_string_equal(name.text, "v7");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gcnsim_unit_test(kernels_share_buffers),
        gcnsim_unit_test(simulators_run_on_threads_at_once),
        gcnsim_unit_test(a_forked_child_can_go_on),
        gcnsim_unit_test(an_interruption_stops_all_threads_of_one_launch),
        gcnsim_unit_test(an_interrupted_bare_wave_can_go_on),
        gcnsim_unit_test(a_size_beyond_the_dimensions_is_refused),
        gcnsim_unit_test(every_launch_names_its_approximate_opcodes),
        gcnsim_unit_test(the_approximation_can_change_between_launches),
        gcnsim_unit_test(a_variable_lasts_until_its_code_is_unloaded),
        gcnsim_unit_test(a_closed_object_is_not_taken_for_a_new_one),
        gcnsim_unit_test(a_bare_wave_outlives_the_closing_of_its_code),
        gcnsim_unit_test(errors_and_reports_may_be_null),
        gcnsim_unit_test(chosen_addresses_are_checked),
        gcnsim_unit_test(an_observer_sees_steps_and_accesses),
        gcnsim_unit_test(an_observer_learns_which_register_m0_picks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
