// A bare wave: code that runs with no kernel descriptor and no launch, on registers that the caller sets.
#ifndef GCNSIM_WAVE_H
#define GCNSIM_WAVE_H

#include <gcnsim/launch.h>
#include <gcnsim/register.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GCNSIM_EVERY_LANE UINT32_MAX

typedef struct gcnsim_wave gcnsim_wave;

typedef enum gcnsim_rounding {
    GCNSIM_ROUND_NEAREST_EVEN,
    GCNSIM_ROUND_UP,
    GCNSIM_ROUND_DOWN,
    GCNSIM_ROUND_TOWARD_ZERO,
} gcnsim_rounding;

typedef enum gcnsim_denormals {
    GCNSIM_DENORMALS_KEEP,
    GCNSIM_DENORMALS_FLUSH_INPUTS,
    GCNSIM_DENORMALS_FLUSH_OUTPUTS,
    GCNSIM_DENORMALS_FLUSH,
} gcnsim_denormals;

// The float settings of the MODE register. f16 shares f64's.
typedef struct gcnsim_float_mode {
    gcnsim_rounding rounding_f32, rounding_f64;
    gcnsim_denormals denormals_f32, denormals_f64;
    bool no_ieee, no_dx10_clamp;
    bool fp16_overflow; // an f16 result that overflows is the largest number, not infinity
} gcnsim_float_mode;

// Every member may be zero.
typedef struct gcnsim_wave_options {
    // A device function to call, by mangled or plain name. The wave gets the return address, the stack and
    // the work-item ids of LLVM's calling convention, and ends when the function returns.
    // By default it starts at the first instruction of the code, and also ends after the last.
    const char *function;
    uint32_t stack_size; // scratch for each lane
    gcnsim_float_mode mode;
    gcnsim_simd simd;
    gcnsim_jit jit;
} gcnsim_wave_options;

// The wave starts with all lanes on, M0 at -1, FLAT_SCRATCH set up, and the other registers and the target's
// whole LDS at zero. It shares the simulator's memory, and the simulator destroys it unless the caller has.
// `options` may be NULL.
gcnsim_status gcnsim_wave_create(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                 const gcnsim_wave_options *options, gcnsim_wave **wave, gcnsim_error *error);
void gcnsim_wave_destroy(gcnsim_wave *wave);

// `dwords` holds one dword for each register of the range. `lane` matters only for vector and accumulator
// registers, where a write also accepts GCNSIM_EVERY_LANE. EXEC is ignored.
gcnsim_status gcnsim_wave_read(const gcnsim_wave *wave, gcnsim_register reg, uint32_t lane, void *dwords,
                               gcnsim_error *error);
gcnsim_status gcnsim_wave_write(gcnsim_wave *wave, gcnsim_register reg, uint32_t lane, const void *dwords,
                                gcnsim_error *error);

gcnsim_status gcnsim_wave_read_lds(const gcnsim_wave *wave, size_t offset, void *bytes, size_t size,
                                   gcnsim_error *error);
gcnsim_status gcnsim_wave_write_lds(gcnsim_wave *wave, size_t offset, const void *bytes, size_t size,
                                    gcnsim_error *error);

const char *gcnsim_wave_target(const gcnsim_wave *wave);

// The address of the next instruction, or of the one that stopped the wave, for gcnsim_locate.
uint64_t gcnsim_wave_pc(const gcnsim_wave *wave);

// Runs at most `budget` more instructions; 0 stands for GCNSIM_DEFAULT_MAX_STEPS. The status says why it
// stopped: GCNSIM_OK or GCNSIM_FINDINGS at the end, and GCNSIM_LIMIT when the budget is spent, after which
// the wave can go on. A wave that has ended or faulted gives the same answer again.
gcnsim_status gcnsim_wave_run(gcnsim_wave *wave, uint64_t budget, gcnsim_error *error);

// Runs one instruction. It is gcnsim_wave_run with a budget of 1, but gives GCNSIM_OK if the wave can go on.
gcnsim_status gcnsim_wave_step(gcnsim_wave *wave, gcnsim_error *error);

// Whether the wave has ended or stopped, and so cannot run further.
bool gcnsim_wave_is_finished(const gcnsim_wave *wave);

// All that the wave has done so far. It is valid until the wave runs again.
const gcnsim_report *gcnsim_wave_report(const gcnsim_wave *wave);

#ifdef __cplusplus
}
#endif

#endif
