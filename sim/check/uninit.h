// The state of the uninit check: for every bit of registers, LDS and scratch, whether it is defined.
#ifndef SIM_CHECK_UNINIT_H
#define SIM_CHECK_UNINIT_H

#include "sim/check/uninit_bits.h"
#include "sim/exec/worker.h"

enum { SHADOW_ROWS = 2 * VGPR_COUNT }; // the VGPRs, then the AGPRs

enum origin_kind { ORIGIN_HERE, ORIGIN_SCALAR, ORIGIN_ROW, ORIGIN_LDS, ORIGIN_SCRATCH };

// Where an undefined value comes from. ORIGIN_HERE is a place that itself was never written.
struct origin {
    uint32_t kind : 3;
    uint32_t number : 29; // a scalar slot, a row or an address
    uint32_t read_pc;     // from the code's base
};

// Of one dword.
struct shadow {
    uint32_t undefined;
    struct origin origin;
};

// Zeros stand for memory that was never written.
struct memory_shadow {
    uint8_t *defined;       // a bit for each bit
    struct origin *origins; // for each dword
    uint32_t written_end;
    uint32_t defined_end; // all before it is defined
    bool has_origins;
};

enum { NO_ROW = SHADOW_ROWS }; // pads lists of rows, and is always defined

// A bit for each scalar register. SCC takes the bit of the one code that names none.
struct scalar_set {
    uint64_t words[2];
};

enum { UNUSED_SCALAR = 125 };

static inline void put_scalar(struct scalar_set *set, unsigned slot, bool is_member) {
    unsigned bit = slot < SLOT_SCC ? slot : UNUSED_SCALAR;
    set->words[bit / 64] = (set->words[bit / 64] & ~lane_bit(bit % 64)) | (uint64_t)is_member << bit % 64;
}

static inline uint64_t share_scalars(const struct scalar_set *a, const struct scalar_set *b) {
    return (a->words[0] & b->words[0]) | (a->words[1] & b->words[1]);
}

struct wave_shadow {
    bool has_started;                    // a wave has had this room before
    bool sources_were_defined;           // those of the memory instruction that is running
    struct scalar_set undefined_scalars; // those with any undefined bit
    uint32_t scalars[SLOT_SCC + 2];
    struct origin scalar_origins[SLOT_SCC + 2];
    struct memory_shadow scratch;
    // The lanes with any undefined bit, which is all that most instructions look at.
    uint64_t undefined_lanes[SHADOW_ROWS + 1];
    // Those of them that have an entry in `lanes`. The others were never written.
    uint64_t described_lanes[SHADOW_ROWS];
    struct shadow lanes[SHADOW_ROWS][WAVE_LANES];
};

// The shadows of LDS and scratch follow the waves'.
struct uninit_group {
    struct uninit_run *run;
    struct memory_shadow lds;
    bool follows_lds;
    struct wave_shadow waves[];
};

// One instruction on its way through the check.
struct tracker {
    const struct instruction_event *event;
    const struct instruction *instruction; // with the registers that a movrel has picked
    struct wave_shadow *wave;
    struct memory_shadow *lds; // NULL if all of it counts as written
};

// One or two dwords of an operand.
struct tracked {
    struct bits bits;
    struct origin origin;
};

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

static inline struct origin origin_at(const struct tracker *tracker, enum origin_kind kind, uint32_t number) {
    const struct instruction_event *event = tracker->event;
    return (struct origin){kind, number, (uint32_t)(event->pc - dispatch_of(event->wave)->code_base)};
}

static inline struct shadow lane_shadow(const struct tracker *tracker, unsigned row, unsigned lane) {
    const struct wave_shadow *wave = tracker->wave;
    if (!(wave->undefined_lanes[row] >> lane & 1))
        return (struct shadow){0};
    if (wave->described_lanes[row] >> lane & 1)
        return wave->lanes[row][lane];
    return (struct shadow){UINT32_MAX, origin_at(tracker, ORIGIN_ROW, row)};
}

static inline void set_lane_shadow(struct wave_shadow *wave, unsigned row, unsigned lane,
                                   struct shadow shadow) {
    wave->undefined_lanes[row] &= ~lane_bit(lane);
    if (!shadow.undefined)
        return;
    wave->undefined_lanes[row] |= lane_bit(lane);
    wave->described_lanes[row] |= lane_bit(lane);
    wave->lanes[row][lane] = shadow;
}

static inline void set_scalar_shadow(struct wave_shadow *wave, unsigned slot, uint32_t undefined) {
    wave->scalars[slot] = undefined;
    put_scalar(&wave->undefined_scalars, slot, undefined);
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
        lanes |= wave->scalars[reg.file == GCNSIM_FILE_SCALAR ? reg.first + i : SLOT_SCC];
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
                set_scalar_shadow(tracker->wave, reg->file == GCNSIM_FILE_SCALAR ? reg->first + i : SLOT_SCC,
                                  0);
        }
    }
}

// uninit.c

void report_use(const struct tracker *tracker, enum use use, uint64_t lanes, struct origin origin);
// Reports the undefined ones among these lanes, and returns whether there are any.
bool require_defined(const struct tracker *tracker, gcnsim_register reg, uint64_t lanes, enum use use);

// uninit_hooks.c

// Most instructions read only what is defined. With the note it takes no loop to see that, or to define
// their results.
struct uninit_note {
    struct scalar_set read_scalars, written_scalars;
    uint16_t read_rows[6], written_rows[2];
    bool has_all_writes;
    bool has_short_cut;                           // by which it needs no hook after it
    void (*track)(const struct tracker *tracker); // for any other case
};

struct instruction_hooks describe_for_uninit(void *run, const struct instruction_event *event, void *room);

// What a stretch reads before it writes it, and what it writes.
struct uninit_summary {
    struct scalar_set read_scalars, written_scalars;
    struct row_list {
        size_t count;
        uint16_t rows[48];
    } read, written;
};

size_t summarise_for_uninit(void *run, const struct instruction_event *events, size_t count, void *room);
stretch_hook pass_defined_stretch;

// uninit_scalar.c

struct tracked read_scalars(const struct tracker *tracker, unsigned slot, unsigned dwords);
void write_scalars(struct wave_shadow *wave, unsigned slot, unsigned dwords, uint64_t undefined,
                   struct origin origin);
// Of a wider operand, the value is the first two dwords', and any undefined bit makes it all undefined.
struct tracked read_tracked(const struct tracker *tracker, const struct operand *operand, unsigned lane);
// The origin that best explains these undefined bits of a result.
struct origin origin_among(const struct tracked *sources, unsigned count, uint64_t undefined);

// These are called before the instruction runs, while its sources are still there.

typedef void track_function(const struct tracker *tracker);

void track_scalar(const struct tracker *tracker);
void track_vector(const struct tracker *tracker);
// Returns NULL if the instruction moves no value between lanes. DPP is track_vector's.
track_function *track_across_lanes(enum isa_opcode opcode);
void track_matrix(const struct tracker *tracker);
void check_memory_sources(const struct tracker *tracker);

// This one after it, when its accesses are known.
void track_accesses(const struct tracker *tracker);

// For an instruction whose sources are defined. Returns whether it has wave accesses that read nothing
// undefined, and has then marked what they store. Marking that again does no harm.
bool move_defined_waves(const struct tracker *tracker);

// Whether the destination of a vector or scalar instruction may keep some of its bits.
bool may_keep_part(const struct instruction *instruction);
bool keeps_destination(enum isa_opcode opcode);

#endif
