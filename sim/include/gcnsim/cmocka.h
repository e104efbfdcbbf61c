// Fixtures and assertions for cmocka tests of GPU code. The library itself does not depend on cmocka.
// Registers go by name, as in assembly. A failure is reported at the line of the test.
#ifndef GCNSIM_CMOCKA_H
#define GCNSIM_CMOCKA_H

#include <gcnsim/gcnsim.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#include <cmocka.h>
#ifdef __cplusplus
}
#endif

// Lists a test whose state is a fresh simulator, with every check on. All that the test makes in it is freed
// afterwards.
#define gcnsim_unit_test(test) cmocka_unit_test_setup_teardown(test, gcnsim_test_setup, gcnsim_test_teardown)

#define gcnsim_test_simulator(state) (((gcnsim_test *)*(state))->simulator)
// Chooses the checks for the rest of the test: "" for none, or a list such as "all,-hazard".
#define gcnsim_test_checks(state, list) gcnsim_test_checks_(state, list, GCNSIM_HERE_)
// These give a code object, from assembly or from a file.
#define gcnsim_test_assemble(state, target, text) gcnsim_test_code_(state, target, text, NULL, GCNSIM_HERE_)
#define gcnsim_test_open(state, target, path) gcnsim_test_code_(state, target, NULL, path, GCNSIM_HERE_)
// Gives a bare wave that is about to run the assembly.
#define gcnsim_test_wave(state, target, text) \
    gcnsim_test_wave_(state, gcnsim_test_assemble(state, target, text), GCNSIM_HERE_)
// Gives a gcnsim_buffer through which kernels use one of the test's own arrays.
#define gcnsim_test_array(state, array) \
    gcnsim_test_map_(state, array, sizeof(array), "'" #array "'", GCNSIM_HERE_)

// `lane` may be GCNSIM_EVERY_LANE. Bits fill one register or a pair; an f64 takes a pair.
#define gcnsim_set_bits(wave, name, lane, bits) \
    gcnsim_set_(wave, name, lane, (uint64_t)(bits), 0, GCNSIM_HERE_)
#define gcnsim_set_f32(wave, name, lane, value) \
    gcnsim_set_(wave, name, lane, gcnsim_f32_(value), 1, GCNSIM_HERE_)
#define gcnsim_set_f64(wave, name, lane, value) \
    gcnsim_set_(wave, name, lane, gcnsim_f64_(value), 2, GCNSIM_HERE_)

// Floats must have the same bits, but any NaN matches any other.
#define gcnsim_assert_bits(wave, name, lane, bits) \
    gcnsim_assert_(wave, name, lane, (uint64_t)(bits), 0, GCNSIM_HERE_)
#define gcnsim_assert_f32(wave, name, lane, value) \
    gcnsim_assert_(wave, name, lane, gcnsim_f32_(value), 1, GCNSIM_HERE_)
#define gcnsim_assert_f64(wave, name, lane, value) \
    gcnsim_assert_(wave, name, lane, gcnsim_f64_(value), 2, GCNSIM_HERE_)

// The wave or the launch must end, with no error found. Warnings are printed either way. A launch without a
// kernel name takes the only kernel.
#define gcnsim_assert_runs(wave) gcnsim_assert_runs_(wave, GCNSIM_HERE_)
#define gcnsim_assert_launches(state, object, kernel_name, options) \
    gcnsim_assert_launches_(state, object, kernel_name, options, GCNSIM_HERE_)
// For any other call of the library.
#define gcnsim_assert_ok(call, error) gcnsim_assert_ok_(call, error, GCNSIM_HERE_)

// The buffer must begin with `count` elements, of the type that `expected` points at.
#define gcnsim_assert_buffer(buffer, expected, count) \
    gcnsim_assert_buffer_(buffer, expected, count, sizeof *(expected), NULL, GCNSIM_HERE_)
// The same for floats or doubles, each within an absolute tolerance.
#define gcnsim_assert_buffer_near(buffer, expected, count, tolerance) \
    gcnsim_assert_near_(buffer, expected, count, sizeof *(expected), tolerance, GCNSIM_HERE_)

// What follows serves the macros above.

#define GCNSIM_HERE_ __FILE__, __LINE__
#define GCNSIM_PLACE_ const char *file, int line
#define GCNSIM_FAIL_(...) (print_error(__VA_ARGS__), _fail(file, line), abort())

typedef struct gcnsim_test {
    gcnsim_simulator *simulator;
    gcnsim_code_object *objects[64];
    size_t object_count;
} gcnsim_test;

static inline int gcnsim_test_setup(void **state) {
    gcnsim_test *test = (gcnsim_test *)calloc(1, sizeof *test);
    *state = test;
    return test && gcnsim_simulator_create(&test->simulator, NULL) == GCNSIM_OK ? 0 : -1;
}

static inline int gcnsim_test_teardown(void **state) {
    gcnsim_test *test = (gcnsim_test *)*state;
    gcnsim_simulator_destroy(test->simulator);
    while (test->object_count)
        gcnsim_code_object_close(test->objects[--test->object_count]);
    free(test);
    return 0;
}

static inline void gcnsim_assert_ok_(gcnsim_status status, const gcnsim_error *error, GCNSIM_PLACE_) {
    if (status != GCNSIM_OK)
        GCNSIM_FAIL_("gcnsim: %s: %s\n", gcnsim_status_name(status),
                     error ? error->message : "the call failed");
}

static inline void gcnsim_test_checks_(void **state, const char *list, GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_assert_ok_(gcnsim_set_checks(gcnsim_test_simulator(state), list, &error), &error, file, line);
}

static inline const gcnsim_code_object *gcnsim_test_code_(void **state, const char *target, const char *text,
                                                          const char *path, GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_test *test = (gcnsim_test *)*state;
    if (!test)
        GCNSIM_FAIL_("the test must be listed with gcnsim_unit_test\n");
    if (test->object_count == sizeof test->objects / sizeof(void *))
        GCNSIM_FAIL_("one test can hold %zu code objects\n", test->object_count);
    gcnsim_code_object **object = &test->objects[test->object_count];
    gcnsim_assert_ok_(text ? gcnsim_code_object_assemble(text, target, object, &error)
                           : gcnsim_code_object_open_file(path, target, object, &error),
                      &error, file, line);
    test->object_count++;
    return *object;
}

static inline gcnsim_wave *gcnsim_test_wave_(void **state, const gcnsim_code_object *object, GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_wave *wave;
    gcnsim_assert_ok_(gcnsim_wave_create(gcnsim_test_simulator(state), object, NULL, &wave, &error), &error,
                      file, line);
    return wave;
}

static inline gcnsim_buffer gcnsim_test_map_(void **state, void *data, size_t size, const char *label,
                                             GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_buffer buffer = {0, data, size};
    gcnsim_assert_ok_(gcnsim_map(gcnsim_test_simulator(state), &buffer, label, &error), &error, file, line);
    return buffer;
}

static inline uint64_t gcnsim_f32_(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t gcnsim_f64_(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double gcnsim_real_(uint64_t bits, size_t size) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return size == sizeof narrow ? (double)narrow : wide;
}

// `dwords` is the size of a float, or 0 for bits. Those of a negative number are cut to fit one register.
static inline gcnsim_register gcnsim_register_(const gcnsim_wave *wave, const char *name, uint64_t *bits,
                                               unsigned dwords, GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_register reg;
    gcnsim_assert_ok_(gcnsim_find_register(gcnsim_wave_target(wave), name, &reg, &error), &error, file, line);
    if (dwords ? reg.count != dwords : reg.count > 2)
        GCNSIM_FAIL_("%s has %u bits, which is not the size of the value\n", name, 32U * reg.count);
    if (reg.count == 1 && *bits > UINT32_MAX && *bits < (uint64_t)INT32_MIN)
        GCNSIM_FAIL_("0x%" PRIx64 " does not fit in %s\n", *bits, name);
    if (reg.count == 1)
        *bits &= UINT32_MAX;
    return reg;
}

static inline void gcnsim_set_(gcnsim_wave *wave, const char *name, uint32_t lane, uint64_t bits,
                               unsigned dwords, GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_register reg = gcnsim_register_(wave, name, &bits, dwords, file, line);
    gcnsim_assert_ok_(gcnsim_wave_write(wave, reg, lane, &bits, &error), &error, file, line);
}

static inline void gcnsim_assert_(const gcnsim_wave *wave, const char *name, uint32_t lane, uint64_t expected,
                                  unsigned dwords, GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_register reg = gcnsim_register_(wave, name, &expected, dwords, file, line);
    uint32_t last = lane == GCNSIM_EVERY_LANE ? GCNSIM_LANES - 1 : lane;
    for (lane = lane == GCNSIM_EVERY_LANE ? 0 : lane; lane <= last; lane++) {
        uint64_t actual = 0;
        gcnsim_assert_ok_(gcnsim_wave_read(wave, reg, lane, &actual, &error), &error, file, line);
        double got = gcnsim_real_(actual, (size_t)4 * reg.count);
        double wanted = gcnsim_real_(expected, (size_t)4 * reg.count);
        if (actual == expected || (dwords && got != got && wanted != wanted))
            continue;
        if (gcnsim_has_lanes(reg))
            print_error("lane %" PRIu32 " of ", lane);
        if (dwords)
            GCNSIM_FAIL_("%s is %.*g (0x%" PRIx64 "), not %.*g (0x%" PRIx64 ")\n", name, 8 * (int)dwords + 1,
                         got, actual, 8 * (int)dwords + 1, wanted, expected);
        GCNSIM_FAIL_("%s is 0x%" PRIx64 " (%" PRIu64 "), not 0x%" PRIx64 " (%" PRIu64 ")\n", name, actual,
                     actual, expected, expected);
    }
}

// Without an object there are no source lines.
static inline void gcnsim_print_finding_(const gcnsim_finding *finding, const gcnsim_code_object *object) {
    print_error("gcnsim: %s: %s [%s]\n  rule %s\n",
                finding->severity == GCNSIM_SEVERITY_ERROR ? "error" : "warning", finding->message,
                finding->check, finding->rule);
    if (!finding->has_wave)
        return;
    print_error("  0x%" PRIx64 ": %s\n", finding->pc, finding->instruction);
    if (object) {
        gcnsim_location location = gcnsim_locate(object, finding->own_pc);
        if (location.file)
            print_error("  at %s:%" PRIu32 "\n", location.file, location.line);
    }
    print_error("  workgroup (%" PRIu32 ",%" PRIu32 ",%" PRIu32 "), wave %" PRIu32 ", lanes 0x%" PRIx64
                ", step %" PRIu64 "\n",
                finding->workgroup[0], finding->workgroup[1], finding->workgroup[2], finding->wave,
                finding->lanes, finding->step);
}

static inline void gcnsim_print_report_(const gcnsim_report *report, const gcnsim_code_object *object) {
    for (size_t i = 0; i < report->finding_count; i++)
        gcnsim_print_finding_(&report->findings[i], object);
    for (size_t i = 0; i < report->approximate_count; i++)
        print_error("gcnsim: note: the last bits of %s may differ from hardware\n", report->approximate[i]);
}

static inline void gcnsim_assert_runs_(gcnsim_wave *wave, GCNSIM_PLACE_) {
    gcnsim_error error;
    gcnsim_status status = gcnsim_wave_run(wave, 0, &error);
    gcnsim_print_report_(gcnsim_wave_report(wave), NULL);
    gcnsim_assert_ok_(status, &error, file, line);
}

static inline void gcnsim_assert_launches_(void **state, const gcnsim_code_object *object, const char *name,
                                           const gcnsim_launch_options *options, GCNSIM_PLACE_) {
    gcnsim_error error;
    const gcnsim_kernel *kernel;
    const gcnsim_report *report;
    gcnsim_assert_ok_(gcnsim_find_kernel(object, name, &kernel, &error), &error, file, line);
    gcnsim_status status = gcnsim_launch(gcnsim_test_simulator(state), kernel, options, &report, &error);
    gcnsim_print_report_(report, object);
    gcnsim_assert_ok_(status, &error, file, line);
}

// Without a tolerance, elements are compared as bits.
static inline void gcnsim_assert_buffer_(gcnsim_buffer buffer, const void *expected, size_t count,
                                         size_t size, const double *tolerance, GCNSIM_PLACE_) {
    if (!count || count > buffer.size / size)
        GCNSIM_FAIL_("%zu elements are expected, and the buffer has %zu\n", count, buffer.size / size);
    for (size_t i = 0; i < count; i++) {
        const char *actual_at = (const char *)buffer.data + i * size;
        const char *expected_at = (const char *)expected + i * size;
        uint64_t actual_bits = 0, expected_bits = 0;
        if (!memcmp(actual_at, expected_at, size))
            continue;
        if (size > sizeof actual_bits)
            GCNSIM_FAIL_("element %zu is not as expected\n", i);
        memcpy(&actual_bits, actual_at, size);
        memcpy(&expected_bits, expected_at, size);
        if (!tolerance)
            GCNSIM_FAIL_("element %zu is 0x%" PRIx64 ", not 0x%" PRIx64 "\n", i, actual_bits, expected_bits);
        double got = gcnsim_real_(actual_bits, size), wanted = gcnsim_real_(expected_bits, size);
        if (!(got - wanted <= *tolerance && wanted - got <= *tolerance) && (got == got || wanted == wanted))
            GCNSIM_FAIL_("element %zu is %.17g, not within %g of %.17g\n", i, got, *tolerance, wanted);
    }
}

static inline void gcnsim_assert_near_(gcnsim_buffer buffer, const void *expected, size_t count, size_t size,
                                       double tolerance, GCNSIM_PLACE_) {
    if (size != sizeof(float) && size != sizeof(double))
        GCNSIM_FAIL_("a tolerance needs floats or doubles\n");
    gcnsim_assert_buffer_(buffer, expected, count, size, &tolerance, file, line);
}

#endif
