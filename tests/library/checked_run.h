// Runs a few instructions under one check.
#ifndef TESTS_LIBRARY_CHECKED_RUN_H
#define TESTS_LIBRARY_CHECKED_RUN_H

#include <gcnsim/cmocka.h>
#include <stdio.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { MAX_KEPT_FINDINGS = 4, MAX_CODE = 8192 };

struct checked_run {
    gcnsim_status status;
    size_t count;
    gcnsim_finding findings[MAX_KEPT_FINDINGS];
};

// Lines are separated by semicolons. The caller closes the object.
static inline gcnsim_code_object *assemble_lines(const char *target, const char *lines) {
    char text[MAX_CODE];
    snprintf(text, sizeof text, "%s", lines);
    for (char *end = text; (end = strchr(end, ';'));)
        *end = '\n';
    gcnsim_code_object *object;
    gcnsim_error error;
    if (gcnsim_code_object_assemble(text, target, &object, &error))
        fail_msg("%s: %s: %s", target, lines, error.message);
    return object;
}

static inline gcnsim_simulator *checking_simulator(const char *checks) {
    gcnsim_simulator *simulator;
    gcnsim_error error;
    gcnsim_assert_ok(gcnsim_simulator_create(&simulator, &error), &error);
    gcnsim_assert_ok(gcnsim_set_checks(simulator, checks, &error), &error);
    return simulator;
}

static inline struct checked_run keep_findings(gcnsim_status status, const gcnsim_report *report,
                                               const char *code, const gcnsim_error *error) {
    if (status != GCNSIM_OK && status != GCNSIM_FINDINGS)
        fail_msg("%s: %s", code, error->message);
    struct checked_run run = {.status = status, .count = report->finding_count};
    for (size_t i = 0; i < run.count && i < MAX_KEPT_FINDINGS; i++)
        run.findings[i] = report->findings[i];
    return run;
}

// The wave has a buffer's address in s[0:1] and v[0:1], a resource for it in s[0:3], and 4 * lane in v2.
// v[4:5] is the flat address of that place in LDS, and s[24:31] is the buffer as an image of one texel.
static inline struct checked_run run_wave(const char *checks, const char *target, const char *code) {
    gcnsim_code_object *object = assemble_lines(target, code);
    gcnsim_simulator *simulator = checking_simulator(checks);
    gcnsim_error error;
    gcnsim_buffer buffer;
    gcnsim_wave *wave;
    gcnsim_assert_ok(gcnsim_allocate(simulator, 4096, "data", &buffer, &error), &error);
    gcnsim_assert_ok(gcnsim_wave_create(simulator, object, NULL, &wave, &error), &error);
    gcnsim_set_bits(wave, "s[0:1]", 0, buffer.address);
    gcnsim_set_bits(wave, "s2", 0, buffer.size);
    gcnsim_set_bits(wave, "s3", 0, 0x27000);                                                // 32-bit floats
    gcnsim_set_bits(wave, "s[24:25]", 0, buffer.address >> 8 | UINT64_C(0x1c400000) << 32); // 32-bit floats
    gcnsim_set_bits(wave, "s27", 0, strcmp(target, "gfx9") < 0 ? 0x80800000 : 0x80000000);  // 1D and linear
    gcnsim_set_bits(wave, "v[0:1]", GCNSIM_EVERY_LANE, buffer.address);
    gcnsim_set_bits(wave, "v5", GCNSIM_EVERY_LANE, 0x10000);
    for (uint32_t lane = 0; lane < GCNSIM_LANES; lane++) {
        gcnsim_set_bits(wave, "v2", lane, 4 * lane);
        gcnsim_set_bits(wave, "v4", lane, 4 * lane);
    }
    gcnsim_status status = gcnsim_wave_run(wave, 0, &error);
    struct checked_run run = keep_findings(status, gcnsim_wave_report(wave), code, &error);
    gcnsim_simulator_destroy(simulator);
    gcnsim_code_object_close(object);
    return run;
}

// The text has one kernel, without arguments.
static inline struct checked_run run_kernel(const char *checks, const char *target, const char *text,
                                            uint32_t block, uint32_t groups) {
    gcnsim_code_object *object = assemble_lines(target, text);
    gcnsim_simulator *simulator = checking_simulator(checks);
    gcnsim_launch_options options = {
        .dimensions = 1, .grid = {block * groups}, .block = {block}, .threads = 2};
    const gcnsim_report *report;
    gcnsim_error error;
    gcnsim_status status = gcnsim_launch(simulator, gcnsim_kernel_at(object, 0), &options, &report, &error);
    struct checked_run run = keep_findings(status, report, text, &error);
    gcnsim_simulator_destroy(simulator);
    gcnsim_code_object_close(object);
    return run;
}

static inline void assert_clean(const struct checked_run *run, const char *target, const char *code) {
    if (run->count)
        fail_msg("%s: %s: %s", target, code, run->findings[0].message);
}

static inline void assert_one_finding(const struct checked_run *run, gcnsim_severity severity,
                                      const char *phrase, const char *target, const char *code) {
    const gcnsim_finding *finding = run->findings;
    if (run->count != 1 || finding->severity != severity || !strstr(finding->message, phrase))
        fail_msg("%s: %s: wanted '%s', got %zu findings: %s", target, code, phrase, run->count,
                 finding->message);
    assert_int_equal(run->status, severity == GCNSIM_SEVERITY_ERROR ? GCNSIM_FINDINGS : GCNSIM_OK);
}

// Declares `target` and runs the statement that follows for each of a list such as "803 90a".
#define FOR_EACH_TARGET(target, list)                                          \
    for (char target[8], *target##s = (char *)(list);                          \
         *target##s && snprintf(target, sizeof(target), "gfx%.3s", target##s); \
         target##s += 3 + !!target##s[3])

#define CDNA3_UP "942 950"
#define CDNA2_UP "90a " CDNA3_UP
#define GFX9 "900 908 " CDNA2_UP
#define GFX8_UP "803 " GFX9
#define GFX7_UP "700 " GFX8_UP
#define ALL "600 " GFX7_UP

#endif
