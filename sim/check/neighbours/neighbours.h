// The part of the bounds check that tells neighbours apart within one allocation: the variables of a code
// object, the blocks of a pool or of the heap, and the LDS of `local` arguments.
//
// Neighbours have no gap between them, so an address alone cannot show an overrun. The check therefore tags
// the register that holds a pointer's low dword with where the pointer came from, and follows the tag through
// moves and additions.
#ifndef SIM_CHECK_NEIGHBOURS_NEIGHBOURS_H
#define SIM_CHECK_NEIGHBOURS_NEIGHBOURS_H

#include "sim/check/group_pool.h"
#include "sim/check/memory_checks.h"
#include "sim/check/mention.h"
#include "sim/loader/code_object.h"
#include "sim/support/arena.h"
#include "sim/support/hash_map.h"

// A tag is 0, or the address at which a variable or a block starts, or one of these with its payload.
#define TAG_REFERENCE (UINT64_C(1) << 63) // a pointer to a struct reference
#define TAG_LOCAL (UINT64_C(1) << 62)     // the index of a `local` argument

// A place where the code calculates the address of data from its PC. It serves one variable, but the address
// need not lie in that one: compilers fold the constant of `table[i - 1]` into it.
struct reference {
    uint64_t pc, address;
    bool has_twin;                             // another reference nearby has the same address
    _Atomic(const struct variable *) variable; // once an access has shown which it is
    _Atomic uint64_t doubted_pc; // of an access that left the named variable before `variable` was known
};

struct local_argument {
    size_t index; // among the kernel's parameters
    uint32_t kernarg_offset, start, size;
};

struct neighbours_run {
    const struct dispatch *dispatch;
    bool reports; // without the bounds check, the run only marks the heap's blocks for uninit
    const struct variable *variables;
    size_t variable_count;
    LIST(struct local_argument) locals;
    const struct region *heap; // NULL unless the run follows malloc and free
    struct group_pool groups;
    pthread_mutex_t lock; // guards the rest
    struct hash_map references;
    struct arena arena;
};

// Registers are numbered with the scalars first, then the VGPRs and then the AGPRs.
enum { FIRST_ROW = SCALAR_REGISTER_COUNT, REGISTER_COUNT = FIRST_ROW + 2 * VGPR_COUNT };

struct register_set {
    uint64_t words[REGISTER_COUNT / 64];
};

struct heap_call {
    uint64_t return_address; // 0 outside malloc and free
    uint64_t malloc_lanes;
    uint64_t sizes[WAVE_LANES];
};

struct wave_tags {
    bool has_any;
    struct register_set tagged; // the tags of all other registers are stale
    struct heap_call call;
    uint64_t scalars[FIRST_ROW];
    uint64_t rows[2 * VGPR_COUNT][WAVE_LANES];
};

struct neighbours_group {
    struct neighbours_run *run;
    struct wave_tags waves[];
};

static inline bool has_register(const struct register_set *set, unsigned number) {
    return set->words[number / 64] >> number % 64 & 1;
}

// Returns REGISTER_COUNT for an operand that is no register.
static inline unsigned register_number(const struct operand *operand) {
    switch (operand->kind) {
    case OPERAND_SCALAR: return operand->index;
    case OPERAND_VGPR: return FIRST_ROW + operand->index;
    case OPERAND_AGPR: return FIRST_ROW + VGPR_COUNT + operand->index;
    default: return REGISTER_COUNT;
    }
}

static inline bool is_tagged(const struct wave_tags *wave, unsigned number) {
    return number < REGISTER_COUNT && has_register(&wave->tagged, number);
}

static inline uint64_t tag_of(const struct wave_tags *wave, unsigned number, unsigned lane) {
    if (!is_tagged(wave, number))
        return 0;
    return number < FIRST_ROW ? wave->scalars[number] : wave->rows[number - FIRST_ROW][lane];
}

// A sum of two pointers is no pointer.
static inline uint64_t tag_of_sum(uint64_t a, uint64_t b) {
    return a && b ? 0 : a | b;
}

// neighbours.c

void set_tag(struct wave_tags *wave, unsigned number, unsigned lane, uint64_t tag);

// sources.c

// The variable that holds a guest address, or NULL.
const struct variable *variable_at(const struct neighbours_run *run, uint64_t address);
// Returns 0 unless the instruction at `pc` starts a reference to data.
uint64_t tag_of_reference(struct neighbours_run *run, uint64_t pc);
// Tags what a load has just put into registers.
void tag_loaded(const struct neighbours_run *run, struct wave_tags *wave,
                const struct instruction_event *event);
// Tags the arguments that a wave starts with in SGPRs.
void tag_preloaded(const struct neighbours_run *run, struct wave_tags *tags, const struct wave *wave);

// heap_calls.c

bool may_call_malloc(const struct dispatch *dispatch);
gcnsim_status start_following_heap(struct neighbours_run *run, bool marks_undefined, gcnsim_error *error);
// Called after each call, jump and return.
void follow_heap_call(const struct neighbours_run *run, struct wave_tags *wave,
                      const struct instruction_event *event);
// Such as ", allocated at k+0x64 (k.hip:3)", or nothing if that is not known.
struct mention mention_heap_call(const struct dispatch *dispatch, const char *verb, uint64_t pc);

// accesses.c

void check_neighbours(const struct neighbours_run *run, const struct wave_tags *wave,
                      const struct instruction_event *event);

#endif
