// The state of the uninit check: for every bit of registers, LDS and scratch, whether it is defined.
#ifndef SIM_CHECK_UNINIT_UNINIT_H
#define SIM_CHECK_UNINIT_UNINIT_H

#include "sim/check/uninit/bits.h"
#include "sim/effects/lanes.h"
#include "sim/effects/parts.h"
#include "sim/exec/stage.h"
#include "sim/exec/worker.h"

enum { SHADOW_ROWS = 2 * VGPR_COUNT }; // the VGPRs, then the AGPRs

enum origin_kind {
    ORIGIN_HERE,      // a place that itself was never written
    ORIGIN_SCALAR,    // its number is the slot
    ORIGIN_ROW,       // the row
    ORIGIN_LDS,       // the address
    ORIGIN_SCRATCH,   // the private address
    ORIGIN_GLOBAL,    // see global_place_of
    ORIGIN_IDLE_LANE, // the lane that a shuffle read

    // Bits of these kinds cannot be padding, so storing even a plain copy is an error.
    FIRST_WRONG_ORIGIN,
    ORIGIN_INPUT_SCALAR = FIRST_WRONG_ORIGIN, // a shader's register that nobody gave
    ORIGIN_INPUT_ROW,
    ORIGIN_ATTRIBUTE,   // 4 times the attribute, plus the channel
    ORIGIN_TABLE,       // see table_entry_at
    ORIGIN_PAST_BUFFER, // the index of the region
    ORIGIN_DERIVATIVE,  // a sample whose quad lacked coordinates
};

enum { ORIGIN_NUMBER_BITS = 27 };

// Where an undefined value comes from.
struct origin {
    uint32_t kind : 4;
    uint32_t is_calculated : 1; // the value is more than a copy of those bits
    uint32_t number : ORIGIN_NUMBER_BITS;
    uint32_t read_pc; // from the code's base
};

// Hardware gives zero for an idle lane, so that never gives more than a warning. A copy may be padding.
enum { RANK_IDLE_LANE, RANK_COPY, FIRST_ERROR_RANK };

// Where undefined bits of several origins meet in a dword, the one with the highest rank is kept.
static inline unsigned rank_of(struct origin origin) {
    if (origin.kind == ORIGIN_IDLE_LANE)
        return RANK_IDLE_LANE;
    return RANK_COPY + 2U * (origin.kind >= FIRST_WRONG_ORIGIN) + origin.is_calculated;
}

static inline struct origin calculated_from(struct origin origin) {
    origin.is_calculated = true;
    return origin;
}

// The undefined bits of one dword, and their origin.
struct shadow {
    uint32_t undefined;
    struct origin origin;
};

// The undefined bits of both, with the origin of higher rank, or else the first.
static inline struct shadow merge_shadows(struct shadow first, struct shadow second) {
    bool takes_second =
        second.undefined && (!first.undefined || rank_of(second.origin) > rank_of(first.origin));
    return (struct shadow){first.undefined | second.undefined, takes_second ? second.origin : first.origin};
}

// Zeros stand for memory that was never written.
struct memory_shadow {
    uint8_t *defined;       // a bit for each bit
    struct origin *origins; // for each dword
    uint32_t written_end;
    uint32_t defined_end; // all before it is defined
    bool has_origins;
};

enum { NO_ROW = SHADOW_ROWS }; // pads lists of rows, and is always defined

// A bit for each scalar register. SCC takes the bit of the one operand code that names no register.
struct scalar_set {
    uint64_t words[2];
};

enum { UNUSED_SCALAR = 125 };

static inline void put_scalar(struct scalar_set *set, unsigned slot, bool is_member) {
    unsigned bit = slot < SLOT_SCC ? slot : UNUSED_SCALAR;
    set->words[bit / 64] = (set->words[bit / 64] & ~lane_bit(bit % 64)) | (uint64_t)is_member << bit % 64;
}

static inline bool has_scalar(const struct scalar_set *set, unsigned slot) {
    unsigned bit = slot < SLOT_SCC ? slot : UNUSED_SCALAR;
    return slot <= SLOT_SCC && slot != UNUSED_SCALAR && set->words[bit / 64] >> bit % 64 & 1;
}

static inline uint64_t share_scalars(const struct scalar_set *a, const struct scalar_set *b) {
    return (a->words[0] & b->words[0]) | (a->words[1] & b->words[1]);
}

// The undefined lanes of a row are mostly alike: their shadows differ at most in the origin's number. Such
// lanes share one shadow, so that an instruction can be followed for all of them at once.
struct row_shadow {
    uint64_t described_lanes; // the other undefined lanes were never written
    uint64_t own_lanes;       // described lanes that do not share
    struct shadow shared;
};

struct wave_shadow {
    bool has_started;                    // an earlier wave has used this shadow
    bool sources_were_defined;           // those of the memory instruction that is running
    bool has_woken_helpers;              // s_wqm has run
    uint64_t covered_lanes;              // helper lanes have no effect, so they give no finding
    uint64_t lanes_without_derivatives;  // of the sample that is running
    struct scalar_set undefined_scalars; // those with any undefined bit
    struct scalar_set described_scalars; // by `scalars`; the other undefined ones were never written
    struct shadow scalars[SLOT_SCC + 1];
    struct memory_shadow scratch;
    // The lanes with any undefined bit, which is all that most instructions look at.
    uint64_t undefined_lanes[SHADOW_ROWS + 1];
    struct row_shadow rows[SHADOW_ROWS];
    uint32_t pixel_inputs[MAX_PIXEL_VGPRS][WAVE_LANES]; // the values that the wave started with
    uint32_t numbers[SHADOW_ROWS][WAVE_LANES];          // of the described lanes' origins
    struct shadow own[SHADOW_ROWS][WAVE_LANES];
};

enum { MAX_NOTED_READS = 6 };

// An origin, and the row that it was read from, or NO_ROW.
struct provenance {
    struct origin origin;
    uint16_t row;
};

// What a vector instruction leaves undefined in one lane.
struct lane_result {
    uint64_t undefined; // of a wider result, all or nothing
    struct provenance dwords[2], flag;
    bool is_flag_undefined;
    uint64_t consulted[MAX_SOURCES]; // the bits of each operand whose values had a part in this
};

// A result, kept with all that it depends on, since a loop asks for the same again and again.
struct remembered_result {
    const struct instruction *instruction;
    uint64_t pc;
    struct result_key {
        uint32_t undefined[MAX_NOTED_READS];
        uint64_t ranks;
    } key;
    uint64_t values[MAX_SOURCES]; // of the consulted bits
    struct lane_result result;
};

enum { REMEMBERED_RESULTS = 1024 };

// The shadows of LDS and scratch follow the waves'.
struct uninit_group {
    struct uninit_run *run;
    struct memory_shadow lds;
    bool follows_lds, is_shader;
    struct remembered_result remembered[REMEMBERED_RESULTS]; // by the instruction's address
    struct wave_shadow waves[];
};

// The check's state while it follows one instruction.
struct tracker {
    const struct instruction_event *event;
    const struct instruction *instruction; // with the registers that a movrel has picked
    struct uninit_group *group;
    struct wave_shadow *wave;
    struct memory_shadow *lds; // NULL if all of it counts as written
};

// One or two dwords of an operand.
struct tracked {
    struct bits bits;
    struct origin origin;
    uint16_t row; // that the origin was read from, or NO_ROW
};

static inline struct shadow shadow_of(struct tracked read) {
    return (struct shadow){(uint32_t)read.bits.undefined, read.origin};
}

enum use { USE_ADDRESS, USE_INDEX, USE_BRANCH, USE_EXEC, USE_JUMP, USE_STORE, USE_EXPORT };

static inline unsigned row_of(gcnsim_register reg) {
    return reg.first + (reg.file == GCNSIM_FILE_ACCUMULATOR ? VGPR_COUNT : 0U);
}

static inline unsigned operand_row(const struct operand *operand) {
    return operand->index + (operand->kind == OPERAND_AGPR ? VGPR_COUNT : 0U);
}

static inline bool is_in_rows(const struct operand *operand) {
    return operand->kind == OPERAND_VGPR || operand->kind == OPERAND_AGPR;
}

static inline const struct isa_target *target_of(const struct tracker *tracker) {
    return dispatch_of(tracker->event->wave)->target;
}

static inline struct origin origin_at(const struct tracker *tracker, enum origin_kind kind, uint32_t number) {
    const struct instruction_event *event = tracker->event;
    return (struct origin){kind, false, number, (uint32_t)(event->pc - dispatch_of(event->wave)->code_base)};
}

static inline struct shadow lane_shadow(const struct tracker *tracker, unsigned row, unsigned lane) {
    const struct wave_shadow *wave = tracker->wave;
    if (!(wave->undefined_lanes[row] >> lane & 1))
        return (struct shadow){0};
    if (!(wave->rows[row].described_lanes >> lane & 1))
        return (struct shadow){
            UINT32_MAX, origin_at(tracker, tracker->group->is_shader ? ORIGIN_INPUT_ROW : ORIGIN_ROW, row)};
    struct shadow shadow =
        wave->rows[row].own_lanes >> lane & 1 ? wave->own[row][lane] : wave->rows[row].shared;
    shadow.origin.number = wave->numbers[row][lane];
    return shadow;
}

static inline bool are_alike(struct shadow a, struct shadow b) {
    return a.undefined == b.undefined && a.origin.read_pc == b.origin.read_pc &&
           a.origin.kind == b.origin.kind && a.origin.is_calculated == b.origin.is_calculated;
}

// The caller sets the lanes' numbers.
static inline void set_lanes_alike(struct wave_shadow *wave, unsigned row, uint64_t lanes,
                                   struct shadow shadow) {
    wave->undefined_lanes[row] &= ~lanes;
    if (!shadow.undefined)
        return;
    struct row_shadow *state = &wave->rows[row];
    uint64_t sharing = wave->undefined_lanes[row] & state->described_lanes & ~state->own_lanes;
    if (sharing && !are_alike(state->shared, shadow)) {
        FOR_EACH_LANE (lane, sharing)
            wave->own[row][lane] = state->shared;
        state->own_lanes |= sharing;
    }
    wave->undefined_lanes[row] |= lanes;
    state->described_lanes |= lanes;
    state->own_lanes &= ~lanes;
    state->shared = shadow;
}

static inline void set_lane_shadow(struct wave_shadow *wave, unsigned row, unsigned lane,
                                   struct shadow shadow) {
    set_lanes_alike(wave, row, lane_bit(lane), shadow);
    if (shadow.undefined)
        wave->numbers[row][lane] = shadow.origin.number;
}

// Those of `lanes` whose bit in the mask is that of the first.
static inline uint64_t same_as_first(uint64_t mask, uint64_t lanes) {
    return lanes & (mask & lanes & -lanes ? mask : ~mask);
}

// Those of `lanes` whose shadow in the row is like that of `model`, which is one of them.
static inline uint64_t lanes_like(const struct wave_shadow *wave, unsigned row, uint64_t lanes,
                                  unsigned model) {
    uint64_t undefined = lanes & wave->undefined_lanes[row];
    if (!(undefined >> model & 1))
        return lanes & ~undefined;
    uint64_t described = undefined & wave->rows[row].described_lanes;
    if (!(described >> model & 1))
        return undefined & ~described;
    uint64_t own = described & wave->rows[row].own_lanes, alike = 0;
    if (!(own >> model & 1))
        return described & ~own;
    FOR_EACH_LANE (lane, own)
        alike |= (uint64_t)are_alike(wave->own[row][lane], wave->own[row][model]) << lane;
    return alike;
}

static inline uint64_t lanes_like_first(const struct wave_shadow *wave, unsigned row, uint64_t lanes) {
    return lanes_like(wave, row, lanes, first_lane(lanes));
}

// The origin of a scalar that was never written is ORIGIN_HERE.
static inline struct shadow shadow_of_scalar(const struct wave_shadow *wave, unsigned slot) {
    if (!has_scalar(&wave->undefined_scalars, slot))
        return (struct shadow){0};
    if (has_scalar(&wave->described_scalars, slot))
        return wave->scalars[slot];
    return (struct shadow){.undefined = slot == SLOT_SCC ? 1 : UINT32_MAX};
}

static inline uint64_t undefined_bits_of_pair(const struct wave_shadow *wave, unsigned slot) {
    return shadow_of_scalar(wave, slot).undefined | (uint64_t)shadow_of_scalar(wave, slot + 1).undefined
                                                        << 32;
}

// The lanes for which a register has an undefined bit. A scalar's count for all.
static inline uint64_t undefined_lanes_of(const struct wave_shadow *wave, gcnsim_register reg) {
    uint64_t lanes = 0;
    if (has_lanes(reg)) {
        for (unsigned i = 0; i < reg.count; i++)
            lanes |= wave->undefined_lanes[row_of(reg) + i];
        return lanes;
    }
    for (unsigned i = 0; i < reg.count; i++)
        lanes |=
            has_scalar(&wave->undefined_scalars, reg.file == GCNSIM_FILE_SCALAR ? reg.first + i : SLOT_SCC);
    return lanes ? ALL_LANES : 0;
}

static inline uint64_t undefined_lanes_in(const struct wave_shadow *wave, const struct register_list *list) {
    uint64_t lanes = 0;
    for (unsigned i = 0; i < list->count; i++)
        lanes |= undefined_lanes_of(wave, list->registers[i]);
    return lanes;
}

// Marks as defined the scalars that an instruction writes, and these lanes of the rows.
static inline void define_writes(const struct tracker *tracker, uint64_t lanes) {
    const struct register_list *writes = &tracker->event->uses->writes;
    for (const gcnsim_register *reg = writes->registers; reg < writes->registers + writes->count; reg++) {
        for (unsigned i = 0; i < reg->count; i++) {
            if (has_lanes(*reg))
                tracker->wave->undefined_lanes[row_of(*reg) + i] &= ~lanes;
            else if (reg->file != GCNSIM_FILE_MODE)
                put_scalar(&tracker->wave->undefined_scalars,
                           reg->file == GCNSIM_FILE_SCALAR ? reg->first + i : SLOT_SCC, false);
        }
    }
}

// report.c

void report_use(const struct tracker *tracker, enum use use, uint64_t lanes, struct origin origin);
// Reports the undefined ones among these lanes, and returns whether there are any.
bool require_defined(const struct tracker *tracker, gcnsim_register reg, uint64_t lanes, enum use use);

// The lanes of one instruction that store or export undefined bits. Only the worst of them are kept.
struct leak {
    uint64_t lanes;
    struct origin origin;
};

void add_to_leak(struct leak *leak, uint64_t lanes, struct origin origin);
void report_leak(const struct tracker *tracker, enum use use, const struct leak *leak);
// The origin that counts for a dword that is stored at `address`: a plain copy's, if the dword may be
// padding.
struct origin stored_origin(struct shadow stored, uint64_t address, bool follows_defined_dword);
// The origin as that of a plain copy, which gives only a warning.
struct origin as_padding(struct origin origin);

// global.c

// Where an ORIGIN_GLOBAL lies. `region` is NULL if that is no longer known.
struct global_place {
    const struct region *region;
    uint64_t offset;
    bool is_exact; // otherwise the offset is rounded down
};

struct global_place global_place_of(const struct address_space *memory, struct origin origin);

// hooks.c

// What the check has worked out about one instruction. Most instructions read only defined bits, and with the
// note both seeing that and defining their results take no loop.
struct uninit_note {
    struct scalar_set read_scalars, written_scalars;
    uint16_t read_rows[MAX_NOTED_READS], written_rows[2];
    bool has_all_reads, has_all_writes;
    enum { LOOP_UNKNOWN, LOOP_ABSENT, LOOP_PRESENT } compare_swap_loop; // after this load
    uint64_t dpp_exec, dpp_lanes;                 // the last EXEC, and the lanes that DPP wrote under it
    bool has_short_cut;                           // with defined sources, defining the results is enough
    void (*track)(const struct tracker *tracker); // the slow path
};

// What few instructions need is added to their notes when they first need it. Each thread has its own notes.
static inline struct uninit_note *note_of(const struct tracker *tracker) {
    return (struct uninit_note *)tracker->event->note;
}

static inline uint64_t undefined_lanes_read(const struct wave_shadow *wave, const struct uninit_note *note) {
    uint64_t lanes = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(note->read_rows); i++)
        lanes |= wave->undefined_lanes[note->read_rows[i]];
    return lanes;
}

static inline void define_scalars(struct wave_shadow *wave, const struct scalar_set *written) {
    for (unsigned word = 0; word < COUNT_OF(written->words); word++)
        wave->undefined_scalars.words[word] &= ~written->words[word];
}

// The same as define_writes, for a note that has all the writes.
static inline void define_noted_writes(struct wave_shadow *wave, const struct uninit_note *note,
                                       uint64_t lanes) {
    wave->undefined_lanes[note->written_rows[0]] &= ~lanes;
    wave->undefined_lanes[note->written_rows[1]] &= ~lanes;
    define_scalars(wave, &note->written_scalars);
}

struct instruction_hooks describe_for_uninit(void *run, const struct instruction_event *event, void *room);

// What a batch reads before it writes it, and what it writes.
struct uninit_summary {
    struct scalar_set read_scalars, written_scalars;
    struct row_list {
        size_t count;
        uint16_t rows[48];
    } read, written;
};

size_t summarise_for_uninit(void *run, const struct instruction_event *events, size_t count, void *room);
batch_hook pass_defined_batch;

// scalar.c

struct tracked read_scalars(const struct tracker *tracker, unsigned slot, unsigned dwords);
void write_scalars(struct wave_shadow *wave, unsigned slot, unsigned dwords, uint64_t undefined,
                   struct origin origin);
// Of a wider operand, the value is the first two dwords', and any undefined bit makes it all undefined.
struct tracked read_tracked(const struct tracker *tracker, const struct operand *operand, unsigned lane);
// Which of a calculation's three sources best explains its verdict.
struct provenance explain_verdict(const struct calculation *calculation, const struct tracked *sources,
                                  struct verdict verdict);

// These are called before the instruction runs, while its sources are still there.

typedef void track_function(const struct tracker *tracker);

void track_scalar(const struct tracker *tracker);
void track_vector(const struct tracker *tracker);
// Returns NULL if the instruction moves no value between lanes. DPP is track_vector's.
track_function *track_across_lanes(enum isa_opcode opcode);
void track_matrix(const struct tracker *tracker);
// Returns whether any address has an undefined bit.
bool check_addresses(const struct tracker *tracker);
void check_memory_sources(const struct tracker *tracker);

// shader.c

bool reads_missing_attribute(const struct dispatch *dispatch, const struct instruction *instruction);
track_function track_missing_attribute, check_export, check_derivatives, wake_helpers;
// Called after the sample.
void spoil_lanes_without_derivatives(const struct tracker *tracker);

// These are called after the instruction has run, when its accesses are known.

void track_accesses(const struct tracker *tracker);
// Does the same for plain loads and stores that have wave accesses, and returns false for any other.
bool track_wave_accesses(const struct tracker *tracker);

// For an instruction whose sources are defined. Returns whether it has wave accesses that read nothing
// undefined, and has then marked what they store. Marking that again does no harm.
bool move_defined_waves(const struct tracker *tracker);

#endif
