// Recording runs in a trace file, and reading one. docs/trace-format.md describes the file.
#ifndef GCNSIM_TRACE_H
#define GCNSIM_TRACE_H

#include <gcnsim/debug_info.h>
#include <gcnsim/layout.h>
#include <gcnsim/listing.h>
#include <gcnsim/observer.h>
#include <gcnsim/shader.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GCNSIM_DEFAULT_TRACE_SIZE (UINT64_C(4) << 30)
#define GCNSIM_MIN_TRACE_SIZE (UINT64_C(16) << 10)
#define GCNSIM_TRACE_SCALARS 128
#define GCNSIM_TRACE_VECTORS 256

// Recording

typedef struct gcnsim_recorder gcnsim_recorder;

// The workgroups from `first` to `last` on every axis.
typedef struct gcnsim_group_range {
    uint32_t first[3], last[3];
} gcnsim_group_range;

// Every member may be zero. What is left out still runs.
typedef struct gcnsim_recorder_options {
    const gcnsim_group_range *groups; // only these workgroups
    size_t group_count;
    const char *kernel;  // only runs of this kernel or function, named as for gcnsim_find_kernel
    uint64_t run_number; // only this run, counting from 1 those that `kernel` lets through
    uint64_t first_step; // record a workgroup only once one of its waves reaches this step
    uint64_t max_size;   // of the file, in bytes; UINT64_MAX lifts the limit
} gcnsim_recorder_options;

typedef enum gcnsim_trace_extent {
    GCNSIM_TRACE_WHOLE,
    GCNSIM_TRACE_SIZE_LIMIT, // the steps end where the file reached its limit
    GCNSIM_TRACE_CUT_SHORT,  // the recording was interrupted, or the file is truncated or damaged
} gcnsim_trace_extent;

typedef struct gcnsim_trace_summary {
    gcnsim_trace_extent extent;
    uint64_t run_count, wave_count, step_count;
    uint64_t size; // of the file
} gcnsim_trace_summary;

// The file is created or replaced when the first run to be recorded starts, and that run fails if it cannot
// be. `options` may be NULL.
gcnsim_status gcnsim_recorder_create(const char *path, const gcnsim_recorder_options *options,
                                     gcnsim_recorder **recorder, gcnsim_error *error);

// Records the simulator's later runs, which then use only the calling thread. A recorder can serve several
// simulators if no two run at once. `title` may be NULL; it names the runs, as a test case's name would.
gcnsim_status gcnsim_record(gcnsim_recorder *recorder, gcnsim_simulator *simulator, const char *title,
                            gcnsim_error *error);

// The number that a trace gives the latest run since gcnsim_record, even if it was left out. It is 0 if there
// is no such run, or if `kernel` did not let it through.
uint64_t gcnsim_recorder_run_number(const gcnsim_recorder *recorder);

// Stores the caller's own bytes under a name with the simulator's latest run. It does nothing if that run was
// not recorded, or if they do not fit the size limit or 60 MiB. Readers that do not know the name ignore it.
void gcnsim_recorder_add_section(gcnsim_recorder *recorder, const char *name, const void *bytes, size_t size);

// The same for what concerns all runs since gcnsim_record: it goes with the last of them that was recorded.
void gcnsim_recorder_add_closing_section(gcnsim_recorder *recorder, const char *name, const void *bytes,
                                         size_t size);

// Leaves any simulator that still exists, completes the file and frees the recorder. A failed write does not
// stop a run, and is reported here. `summary` may be NULL.
gcnsim_status gcnsim_recorder_close(gcnsim_recorder *recorder, gcnsim_trace_summary *summary,
                                    gcnsim_error *error);

// For a process that must end at once, without gcnsim_recorder_close: puts back the file that the trace was
// to replace, if there was one. It allocates nothing, and may be called while a run goes on.
void gcnsim_recorder_restore_file(const gcnsim_recorder *recorder);

// Reading
//
// A trace is for one thread at a time. Runs and waves are numbered from 0 over the whole trace, in the order
// in which they started. Any call that gives a status may find a damaged part of the file, and the other
// parts can still be read. What a call points to lasts as long as the trace, unless it says otherwise.

typedef struct gcnsim_trace gcnsim_trace;

typedef enum gcnsim_buffer_owner {
    GCNSIM_OWNED_BY_USER,
    GCNSIM_OWNED_BY_CODE,    // a section of the code object
    GCNSIM_OWNED_BY_RUNTIME, // such as the kernarg segment, the printf buffer or the device heap
} gcnsim_buffer_owner;

typedef struct gcnsim_trace_buffer {
    uint64_t address, size;
    const char *label; // as findings have it, such as "buffer 'y'"
    gcnsim_type element_type;
    gcnsim_buffer_owner owner;
} gcnsim_trace_buffer;

// Where a run's parts lay in memory. All are 0 if the trace does not say.
typedef struct gcnsim_trace_addresses {
    uint64_t code; // the code object's address 0
    uint64_t kernarg;
    uint64_t scratch;                        // of a workgroup's first wave; the others follow
    uint64_t lds_aperture, private_aperture; // the 4 GiB of flat addresses that lead to each
    uint32_t wave_scratch_size;
    uint32_t stack_scale; // a stack pointer divided by this is a private address
} gcnsim_trace_addresses;

// A launch, one stage of a draw, or the life of a bare wave.
typedef struct gcnsim_trace_run {
    const char *title, *name; // of the recording, and of the kernel or function; either may be empty
    const char *target;
    uint64_t number;    // from 1, as `run_number` counts
    uint64_t simulator; // runs with the same value share their memory
    uint64_t entry;
    gcnsim_geometry geometry;
    uint32_t lds_size;
    uint32_t sgpr_count, vgpr_count, agpr_count; // as far as the recorded waves used them
    const gcnsim_register_use *inputs;           // what a kernel's waves start with
    size_t input_count;
    uint64_t first_wave, wave_count;
    const gcnsim_trace_buffer *buffers; // sorted by address; if there are very many, only those accessed
    size_t buffer_count;
    bool has_ended; // whether the trace has the status and the findings
    gcnsim_status status;
    const gcnsim_finding *findings; // also of workgroups that were not recorded
    size_t finding_count;
    uint32_t accum_offset; // see gcnsim_canonical_register; a state has those registers under both names
    uint32_t allocated_vgprs, allocated_agprs; // as gcnsim_execution takes them; 0 if the trace does not say
    gcnsim_trace_addresses addresses;
    uint64_t global_offset[3];
    const uint8_t *arguments; // the start of the kernarg segment, if the kernel has debug information
    size_t arguments_size;
    // The global variables that its recorded steps wrote, by address. Each lies within one of `buffers`.
    const gcnsim_trace_buffer *variables;
    size_t variable_count;
    gcnsim_approximation approximation;
    gcnsim_schedule schedule;
} gcnsim_trace_run;

typedef struct gcnsim_trace_wave {
    uint64_t run;
    uint32_t workgroup[3];
    uint32_t index, group_size; // its workgroup has `group_size` waves, from this wave's number less `index`
    // The trace has its steps from `first_step` up to, but without, `end_step`. A wave's first is step 1.
    uint64_t first_step, end_step;
    bool has_ended; // it got to its end, and was not stopped or cut off
} gcnsim_trace_wave;

// The moment just before a wave runs a step. At the wave's `end_step`, the moment just after its last.
typedef struct gcnsim_trace_position {
    uint64_t wave, step;
} gcnsim_trace_position;

// One register that a step wrote, even if to the value it had. Vectors have GCNSIM_LANES dwords, others one.
typedef struct gcnsim_trace_change {
    gcnsim_register reg;
    const uint32_t *before, *after;
} gcnsim_trace_change;

// What it points to is valid until the next call that is given the trace and returns a status.
typedef struct gcnsim_trace_step {
    gcnsim_trace_position position;
    uint64_t order; // from 0, among all steps of the trace, as the waves took turns
    uint64_t pc, next_pc;
    uint64_t exec; // as the instruction found it
    const char *text;
    bool is_barrier;
    bool is_unfinished;                    // it stopped the run, and has no changes or accesses
    const gcnsim_register *reads, *writes; // named or implied
    size_t read_count, write_count;
    const gcnsim_trace_change *changes;
    size_t change_count;
    const gcnsim_access *accesses;
    size_t access_count;
} gcnsim_trace_step;

typedef struct gcnsim_trace_state {
    uint64_t pc;
    uint32_t scalars[GCNSIM_TRACE_SCALARS], scc, mode;
    uint32_t vgprs[GCNSIM_TRACE_VECTORS][GCNSIM_LANES], agprs[GCNSIM_TRACE_VECTORS][GCNSIM_LANES];
} gcnsim_trace_state;

typedef struct gcnsim_trace_source {
    const char *path;
    const char *const *lines; // the first is line 1; none if the recorder could not read the file
    size_t line_count;
} gcnsim_trace_source;

typedef struct gcnsim_trace_line {
    gcnsim_listing_line listing;
    const char *function; // or NULL
    uint64_t function_offset;
    const gcnsim_trace_source *source; // or NULL
    uint32_t source_line;
} gcnsim_trace_line;

typedef struct gcnsim_trace_debug_info {
    const gcnsim_code_range *ranges; // by address
    size_t range_count;
    const gcnsim_source_type *const *types; // all that the variables refer to
    size_t type_count;
    const gcnsim_scope *launch; // or NULL
} gcnsim_trace_debug_info;

typedef struct gcnsim_trace_count {
    uint64_t pc;
    uint64_t executions, lanes;                            // `lanes` adds up the bits of EXEC
    uint64_t bank_conflicts, memory_accesses, cache_lines; // as in gcnsim_counts
} gcnsim_trace_count;

// What a shader's lanes stand for. Item N is lane N % 64 of workgroup N / 64. All of a draw is described,
// whichever of its workgroups were recorded.
typedef struct gcnsim_trace_stage {
    gcnsim_stage stage; // unknown for a kernel or a bare wave, and in a trace that does not say
    const gcnsim_register_use *inputs; // what its waves start with
    size_t input_count;
    gcnsim_vertices vertices; // of a vertex shader; the count is 0 if there were too many to record
    // The rest describe a pixel shader.
    gcnsim_color_format color_formats[8];
    uint32_t shown_targets;
    uint32_t width, height;
    const gcnsim_quad *quads; // none if there were too many to record
    size_t quad_count;
    // For each workgroup, the lanes that were discarded. It is NULL if the trace lacks the end of the draw.
    const uint64_t *discarded;
    uint32_t exported_targets; // a bit for each of mrt0 to mrtz
    uint32_t painted_targets;  // those for whose colours the trace had room
} gcnsim_trace_stage;

// One workgroup's part of a picture, as gcnsim_paint_export gives it.
typedef struct gcnsim_trace_colors {
    uint64_t painted; // a mask of lanes
    uint8_t colors[GCNSIM_LANES][4];
} gcnsim_trace_colors;

// What one lane exported last to one target.
typedef struct gcnsim_trace_output {
    gcnsim_export value;
    uint64_t steps[4];          // that exported each channel
    gcnsim_register sources[4]; // from which they took it
} gcnsim_trace_output;

enum { GCNSIM_TRACE_TARGETS = 64 };

// The exports of a wave's recorded steps. It takes about half a megabyte. For code without an export
// instruction, all masks are 0.
typedef struct gcnsim_trace_exports {
    uint64_t targets;    // a bit for each that was written; `outputs` is undefined for the others
    uint64_t covered;    // the lanes that stand for a pixel or a vertex
    uint64_t valid;      // those of them that were not discarded
    uint64_t valid_step; // of the export that decided that, or 0
    const char *names[GCNSIM_TRACE_TARGETS]; // as the source calls the targets, or NULL
    gcnsim_trace_output outputs[GCNSIM_TRACE_TARGETS][GCNSIM_LANES];
} gcnsim_trace_exports;

typedef enum gcnsim_trace_direction { GCNSIM_TRACE_FORWARD, GCNSIM_TRACE_BACKWARD } gcnsim_trace_direction;

// Memory as a wave sees it: LDS and scratch are those of its workgroup.
typedef struct gcnsim_trace_span {
    gcnsim_space space;
    uint64_t address;
    size_t size;
} gcnsim_trace_span;

// Whether the bytes begin as a trace does.
bool gcnsim_is_trace(const void *bytes, size_t size);

gcnsim_status gcnsim_trace_open(const char *path, gcnsim_trace **trace, gcnsim_error *error);
void gcnsim_trace_close(gcnsim_trace *trace);

const gcnsim_trace_summary *gcnsim_trace_describe(const gcnsim_trace *trace);

// NULL past the last.
const gcnsim_trace_run *gcnsim_trace_run_at(const gcnsim_trace *trace, uint64_t run);

gcnsim_status gcnsim_trace_read_wave(gcnsim_trace *trace, uint64_t wave, gcnsim_trace_wave *info,
                                     gcnsim_error *error);

// The number of a workgroup's first wave. GCNSIM_ERROR if the workgroup was not recorded.
gcnsim_status gcnsim_trace_find_workgroup(gcnsim_trace *trace, uint64_t run, const uint32_t workgroup[3],
                                          uint64_t *wave, gcnsim_error *error);

// Reading a step near the last one read is very cheap, in either direction.
gcnsim_status gcnsim_trace_read_step(gcnsim_trace *trace, gcnsim_trace_position position,
                                     gcnsim_trace_step *step, gcnsim_error *error);
gcnsim_status gcnsim_trace_read_step_in_order(gcnsim_trace *trace, uint64_t order, gcnsim_trace_step *step,
                                              gcnsim_error *error);

gcnsim_status gcnsim_trace_read_state(gcnsim_trace *trace, gcnsim_trace_position position,
                                      gcnsim_trace_state *state, gcnsim_error *error);

// The dword or the lanes of a register. Those of a range follow each other.
const uint32_t *gcnsim_trace_register(const gcnsim_trace_state *state, gcnsim_register reg);

// LDS is known throughout. Any other byte is known if a recorded step of the run touched it: it is what the
// last such step left, or else what the next one found. `known` gets one flag for each byte.
gcnsim_status gcnsim_trace_read_memory(gcnsim_trace *trace, gcnsim_trace_position position,
                                       gcnsim_trace_span span, uint8_t *bytes, bool *known,
                                       gcnsim_error *error);

// The nearest step of any wave that writes to the span, before the position or from it on. For global memory
// that includes the simulator's other runs, between which the host may have written too.
gcnsim_status gcnsim_trace_find_write(gcnsim_trace *trace, gcnsim_trace_position position,
                                      gcnsim_trace_direction direction, gcnsim_trace_span span, bool *found,
                                      gcnsim_trace_position *writer, gcnsim_error *error);

// The steps from the position on at which its wave arrives at a barrier, as many as there is room for.
gcnsim_status gcnsim_trace_read_barriers(gcnsim_trace *trace, gcnsim_trace_position position, uint64_t *steps,
                                         size_t capacity, size_t *count, gcnsim_error *error);

gcnsim_status gcnsim_trace_read_stage(gcnsim_trace *trace, uint64_t run, const gcnsim_trace_stage **stage,
                                      gcnsim_error *error);

// Gives an entry for each workgroup of a draw, or NULL for a target that is not among `painted_targets`.
gcnsim_status gcnsim_trace_read_colors(gcnsim_trace *trace, uint64_t run, unsigned target,
                                       const gcnsim_trace_colors **colors, gcnsim_error *error);

// As gcnsim_trace_read_memory, for an image that starts at the span's address. If the trace has a copy of the
// image, the texels that no step touched are known too.
gcnsim_status gcnsim_trace_read_image(gcnsim_trace *trace, gcnsim_trace_position position,
                                      gcnsim_trace_span span, uint8_t *bytes, bool *known,
                                      gcnsim_error *error);

gcnsim_status gcnsim_trace_read_exports(gcnsim_trace *trace, uint64_t wave, gcnsim_trace_exports *exports,
                                        gcnsim_error *error);

// Gives the run's code, sorted by address. For a large code object it has only the functions that were
// entered.
gcnsim_status gcnsim_trace_read_listing(gcnsim_trace *trace, uint64_t run, const gcnsim_trace_line **lines,
                                        size_t *count, gcnsim_error *error);

// Describes the source of the run's listing. It is empty for code without debug information.
gcnsim_status gcnsim_trace_read_debug_info(gcnsim_trace *trace, uint64_t run, gcnsim_trace_debug_info *info,
                                           gcnsim_error *error);

// Gives the run's last section of this name, with a zero byte after it. `*bytes` is NULL if there is none.
// Each call reads a copy that lasts as long as the trace.
gcnsim_status gcnsim_trace_read_section(gcnsim_trace *trace, uint64_t run, const char *name,
                                        const void **bytes, size_t *size, gcnsim_error *error);

// How often the run's recorded waves ran each instruction, by address.
gcnsim_status gcnsim_trace_read_counts(gcnsim_trace *trace, uint64_t run, const gcnsim_trace_count **counts,
                                       size_t *count, gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
