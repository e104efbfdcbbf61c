// Checks ALU instructions against references in plain C, on edge values and seeded random ones:
//
//     static void cases(void) {
//         CHECK(S0 + S1, "v_add_u32");
//         CHECK(min_u64(S0 + S1, UINT32_MAX), "v_add_u32 # clamp");
//     }
//     check_cases("gfx900", 8, cases);
//
// S0, S1, S2 and D0 are in v0, v2, v4 and v8, and FLAG is in VCC. A scalar instruction has them in the same
// SGPRs and in SCC, and runs once for each lane. `#`, or the end of a lone mnemonic, stands for these
// operands. Each round has other values, another MODE and another EXEC. GCNSIM_TEST_EFFORT multiplies the
// rounds.
#ifndef TESTS_SIM_ALU_CASES_H
#define TESTS_SIM_ALU_CASES_H

#include "tests/sim/alu_values.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CASE_CODE_SIZE = 128, CASE_TEXT_SIZE = 200, RESULT_REGISTER = 8 };

extern struct current_case {
    const char *target;
    unsigned rounds;
    FILE *source; // open while the cases are only being collected, to be assembled all at once
    uint8_t code[MAX_CODE_SIZE];
    size_t count; // of the cases so far

    char text[CASE_TEXT_SIZE];
    const struct isa_operation *operation;
    unsigned round, lane;
    uint32_t mode;
    uint64_t exec, flags;
    uint64_t values[4][WAVE_LANES]; // the sources, then the old destination
} current;

#define S0 (current.values[0][current.lane])
#define S1 (current.values[1][current.lane])
#define S2 (current.values[2][current.lane])
#define D0 (current.values[3][current.lane])
#define FLAG (current.flags >> current.lane & 1)

// Runs the statement that follows for each active lane of each round.
#define FOR_EACH_RESULT(...) for (begin_case(__VA_ARGS__); next_lane();)
#define CHECK_WITH_FLAG(result, flag, ...) \
    FOR_EACH_RESULT(__VA_ARGS__)           \
    expect_result((uint64_t)(result), (flag) != 0, __FILE__, __LINE__)
#define CHECK(result, ...) CHECK_WITH_FLAG(result, FLAG, __VA_ARGS__)
#define CHECK_FLAG(flag, ...) CHECK_WITH_FLAG(D0, flag, __VA_ARGS__)

__attribute__((format(printf, 1, 2))) void begin_case(const char *format, ...);
uint64_t mask_of_role(enum operand_role role);
uint64_t actual_result(void);
void expect_result(uint64_t result, bool flag, const char *file, int line);
bool next_lane(void);
void check_cases(const char *target, unsigned rounds, void cases(void));

// Defines a test that checks the cases on each of the targets.
#define CASES_TEST(name, rounds, ...)                            \
    static void name##_cases(void);                              \
    static void name(void **state) {                             \
        (void)state;                                             \
        static const char *const case_targets[] = {__VA_ARGS__}; \
        for (size_t i = 0; i < COUNT_OF(case_targets); i++)      \
            check_cases(case_targets[i], rounds, name##_cases);  \
    }                                                            \
    static void name##_cases(void)

static inline bool is_before(enum isa_generation generation) {
    return machine_setup.target->generation < generation;
}

// What references are written with. These are wide enough that nothing wraps.

__extension__ typedef __int128 wide;

static inline wide part(uint64_t value, unsigned first, unsigned width, bool is_signed) {
    wide field = (value >> first) % ((wide)1 << width);
    return is_signed && field >> (width - 1) ? field - ((wide)1 << width) : field;
}

static inline wide i32(uint64_t value) {
    return part(value, 0, 32, true);
}

static inline wide i64(uint64_t value) {
    return part(value, 0, 64, true);
}

static inline wide lesser(wide x, wide y) {
    return x < y ? x : y;
}

static inline wide greater(wide x, wide y) {
    return x > y ? x : y;
}

static inline wide saturated(wide value, unsigned width, bool is_signed) {
    wide limit = (wide)1 << (width - is_signed);
    return greater(lesser(value, limit - 1), is_signed ? -limit : 0);
}

static inline uint64_t halves(wide low, wide high) {
    return (uint64_t)(low & 0xffff) | (uint64_t)(high & 0xffff) << 16;
}

static inline uint64_t into_half(wide value, bool is_high) {
    return is_high ? halves(D0, value) : halves(value, D0 >> 16);
}

static inline unsigned ones_in(uint64_t value) {
    unsigned count = 0;
    for (; value; value >>= 1)
        count += value & 1;
    return count;
}

static inline uint64_t mirrored(uint64_t value, unsigned width) {
    uint64_t result = 0;
    for (unsigned i = 0; i < width; i++)
        result = result << 1 | (value >> i & 1);
    return result;
}

// How many bits lie below the first that equals `bit`, or -1.
static inline int first_bit(uint64_t value, unsigned width, uint64_t bit) {
    for (unsigned i = 0; i < width; i++)
        if ((value >> i & 1) == bit)
            return (int)i;
    return -1;
}

// Bits past the top of the source are copies of its sign.
static inline wide extracted(wide source, uint64_t offset, uint64_t width, bool is_signed) {
    return width ? part((uint64_t)(source >> offset), 0, (unsigned)min_u64(width, 64), is_signed) : 0;
}

#endif
