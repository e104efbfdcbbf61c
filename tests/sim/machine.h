// A bare wave for instruction tests: set registers and memory, run some assembly, and look at what changed.
// Each run is made at every SIMD level, interpreted, compiled and observed, and fails the test unless all
// agree.
#ifndef TESTS_SIM_MACHINE_H
#define TESTS_SIM_MACHINE_H

#include "sim/exec/observe/finding_list.h"
#include "sim/exec/wave.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define MEMORY_ADDRESS UINT64_C(0x10000000000) // of `memory`; nothing else is mapped
enum { MEMORY_SIZE = 16 << 10, LDS_SIZE = 16 << 10, SCRATCH_PER_LANE = 64, MAX_CODE_SIZE = 256 << 10 };

// What a run reads and changes.
struct machine_state {
    uint32_t s[SCALAR_REGISTER_COUNT]; // by operand code; the wave has its own copies of the next three
    uint64_t exec, vcc;
    uint32_t m0, scc, mode;
    uint32_t v[VGPR_COUNT][WAVE_LANES], a[VGPR_COUNT][WAVE_LANES];
    uint32_t lds[LDS_SIZE / 4];
    uint32_t memory[MEMORY_SIZE / 4];
};

struct shared_code;

// The one machine of a test program.
extern struct machine_state m;
extern struct machine_setup {
    const struct isa_target *target;
    bool sram_ecc;
    uint64_t max_steps;
    gcnsim_approximation approximation;
    unsigned vgpr_count, agpr_count;                      // the allocation; all registers after a reset
    const struct observer *observer;                      // for the observed run at the baseline level
    void (*inspect_code)(const struct shared_code *code); // sees the translations of each compiled run
} machine_setup;
extern struct outcome machine_outcome;
extern unsigned
    machine_compared_levels; // a bit for each gcnsim_simd that has been compared with the baseline
extern struct finding_list machine_findings; // what note_finding was told

// Everything is zero but EXEC and M0, which are all ones, and FLAT_SCRATCH, which is set up. MODE rounds to
// nearest, keeps denormals, and has IEEE and DX10 clamp on.
void machine_reset(const char *target);

// The code needs no s_endpgm. `run` fails the test if the wave stops early; the others return why it did.
__attribute__((format(printf, 1, 2))) void run(const char *format, ...);
__attribute__((format(printf, 1, 2))) gcnsim_status try_run(const char *format, ...);
gcnsim_status try_run_code(const uint8_t *code, size_t size);
// Makes only the observed baseline run, for a test that needs very many.
gcnsim_status try_run_code_once(const uint8_t *code, size_t size, const struct observer *observer);

void fill(uint32_t row[WAVE_LANES], uint32_t value);
void fill_steps(uint32_t row[WAVE_LANES], uint32_t first, uint32_t step);
// 64-bit values, in a VGPR or SGPR and the next.
void fill_pair(unsigned vgpr, uint64_t first, uint64_t step);
uint64_t lane_pair(unsigned vgpr, unsigned lane);
void set_sgpr_pair(unsigned sgpr, uint64_t value);
uint64_t sgpr_pair(unsigned sgpr);

#define F32(value) bits_from_float(value)
#define F64(value) bits_from_double(value)

// Checks each lane of a row against an expression in `lane`.
#define assert_lanes(row, expected)                    \
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) \
    assert_lane_at((row)[lane], (uint32_t)(expected), lane, __FILE__, __LINE__)
void assert_lane_at(uint32_t actual, uint32_t expected, unsigned lane, const char *file, int line);

#endif
