#include "sim/check/race/rules.h"

#include "decoder/decoder.h"
#include "sim/check/race/register_marks.h"
#include "sim/exec/worker.h"
#include "sim/loader/producer.h"

#define LOST_UPDATE ERROR_RULE("race", "lost-update")
#define UNORDERED_LOAD ERROR_RULE("race", "unordered-load")
#define UNORDERED_STORES ERROR_RULE("race", "unordered-stores")
#define MAYBE_ATOMIC WARNING_RULE("race", "maybe-atomic")
#define MAYBE_HARMLESS WARNING_RULE("race", "maybe-harmless")

enum { LOOKAHEAD = 64, WRITE_BACK_LOOKAHEAD = 256, DWORD_SIZE = 4 };

enum load_purpose {
    PURPOSE_UNKNOWN,
    PURPOSE_TEST, // it is only compared, like a flag or the expected value of a compare-and-swap
    PURPOSE_UPDATE,
    PURPOSE_OTHER,
};

// A slot of the stack is reached by a scratch instruction, or by a buffer instruction without a VGPR address.
static bool may_be_spill(const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    return operation->family == FAMILY_SCRATCH ||
           (operation->family == FAMILY_BUFFER && !instruction->operands[ROLE_ADDRESS].kind);
}

// Outside LDS, the upper half of the data is the expected value.
static bool is_expected(const struct register_marks *marks, const struct register_list *reads) {
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register half = reads->registers[i];
        half.count /= 2;
        half.first += half.count;
        if (reads->roles[i] == ROLE_DATA0 && is_marked(marks, half))
            return true;
    }
    return false;
}

static unsigned use_by(const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    if (operation->is_comparison) {
        bool is_equality = !(operation->outcomes & OUTCOME_LESS) == !(operation->outcomes & OUTCOME_GREATER);
        return USE_COMPARISON | (is_equality ? USE_EQUALITY : 0);
    }
    if (is_compare_and_swap(&operation->access))
        return USE_COMPARE_SWAP;
    if (operation->access.kind == ACCESS_NONE)
        return 0;
    return USE_MEMORY | (may_be_spill(instruction) ? USE_HIDDEN : 0);
}

// Follows the loaded value through the next instructions. Conditional branches count as not taken.
unsigned find_uses(const struct dispatch *dispatch, uint32_t load_pc, uint32_t store_pc) {
    struct register_marks loaded = {0};
    struct instruction instruction;
    unsigned found = 0;
    bool is_in_lds = false; // a flag often reaches the other waves that way
    uint64_t load = dispatch->code_base + load_pc, store = dispatch->code_base + store_pc, pc = load;
    for (unsigned i = 0; i < LOOKAHEAD && decode_at(dispatch, pc, &instruction); i++) {
        const struct isa_operation *operation = isa_operation(instruction.opcode);
        struct register_uses uses;
        list_register_uses(dispatch->target, &instruction, &uses);
        if (pc == store && operation->access.kind == ACCESS_STORE && sends_marked_data(&loaded, &uses.reads))
            return found | USE_UPDATE;
        bool uses_value = any_marked(&loaded, &uses.reads), is_ds = operation->family == FAMILY_DS;
        found |= uses_value ? use_by(&instruction) : 0;
        is_in_lds |= is_ds && sends_marked_data(&loaded, &uses.reads);
        uses_value |= is_in_lds && is_ds && operation->access.kind == ACCESS_LOAD;
        if (found & USE_COMPARE_SWAP)
            return found | (is_expected(&loaded, &uses.reads) ? USE_EXPECTED : 0);
        if (instruction.opcode == OP_S_ENDPGM)
            break;
        if (instruction.opcode == OP_S_SETPC_B64)
            return found | USE_HIDDEN;
        set_marks(&loaded, &uses.writes, pc == load || (uses_value && !operation->is_comparison));
        if (instruction.opcode != OP_S_BRANCH || !instruction_branch_target(&instruction, pc, &pc))
            pc += instruction.size;
    }
    return found;
}

unsigned uses_of_load(const struct dispatch *dispatch, struct purpose_cache *cache, uint32_t load_pc,
                      uint32_t store_pc) {
    struct known_uses *known =
        &cache->entries[(load_pc + 3 * store_pc) / DWORD_SIZE % COUNT_OF(cache->entries)];
    if (!known->is_known || known->load_pc != load_pc || known->store_pc != store_pc)
        *known = (struct known_uses){load_pc, store_pc, find_uses(dispatch, load_pc, store_pc), true};
    return known->uses;
}

static enum load_purpose purpose_of(const struct dispatch *dispatch, struct purpose_cache *cache,
                                    uint32_t load_pc, uint32_t store_pc) {
    unsigned uses = uses_of_load(dispatch, cache, load_pc, store_pc);
    if (uses & USE_UPDATE)
        return PURPOSE_UPDATE;
    bool is_test = uses & USE_COMPARE_SWAP || (uses & USE_COMPARISON && !(uses & USE_MEMORY));
    return is_test ? PURPOSE_TEST : PURPOSE_OTHER;
}

// Another thread may not have got to the write-back yet, so this reads the code instead of watching it run.
// Conditional branches count as not taken, and a call or a return as a write-back.
bool write_back_follows(const struct dispatch *dispatch, struct purpose_cache *cache, uint32_t store_pc) {
    if (cache->written_back_store == store_pc)
        return true;
    struct instruction instruction;
    uint64_t pc = dispatch->code_base + store_pc;
    for (unsigned i = 0; i < WRITE_BACK_LOOKAHEAD && decode_at(dispatch, pc, &instruction); i++) {
        enum isa_class op_class = isa_class(instruction.opcode);
        if (cache_operation_of(&instruction) == CACHE_WRITE_BACK || op_class == CLASS_JUMP ||
            op_class == CLASS_CALL) {
            cache->written_back_store = store_pc;
            return true;
        }
        if (instruction.opcode == OP_S_ENDPGM)
            break;
        if (instruction.opcode != OP_S_BRANCH || !instruction_branch_target(&instruction, pc, &pc))
            pc += instruction.size;
    }
    return false;
}

static const struct isa_operation *operation_of(const struct dispatch *dispatch, const struct touch *touch) {
    struct instruction instruction;
    bool is_there = decode_at(dispatch, dispatch->code_base + touch->pc, &instruction);
    return isa_operation(is_there ? instruction.opcode : OP_S_NOP); // a kernel can overwrite its code
}

static bool is_narrow(const struct dispatch *dispatch, const struct touch *touch) {
    const struct isa_access *access = &operation_of(dispatch, touch)->access;
    return !(access->flags & ACCESS_FORMAT) && access->size && access->size < DWORD_SIZE;
}

// From gfx942 on, every atomic load and store has a cache bit. Before that, no store has one, and neither has
// a load that is atomic only within its workgroup.
static bool marks_all_atomics(const struct dispatch *dispatch) {
    return isa_has(dispatch->target, FEATURE_CDNA3);
}

static bool may_be_atomic_load(const struct dispatch *dispatch, const struct touch *a,
                               const struct touch *b) {
    return !marks_all_atomics(dispatch) && a->timestamp.group == b->timestamp.group;
}

// Compilers widen scalar loads and atomics to bytes that the source does not use.
static bool may_be_widened(const struct dispatch *dispatch, const struct touch *load,
                           const struct touch *write) {
    const struct isa_operation *operation = operation_of(dispatch, load);
    if (operation->family == FAMILY_SMEM)
        return operation->access.size > 2 * DWORD_SIZE || is_narrow(dispatch, write);
    return operation_of(dispatch, write)->access.kind == ACCESS_ATOMIC && is_narrow(dispatch, load);
}

// Where a block has fewer elements than threads, Triton has several waves load each element and only one
// store it. In an update in place the others may then load the new value, but they usually do nothing with
// it.
static bool may_be_spare_load(const struct dispatch *dispatch, const struct touch *load,
                              const struct touch *write) {
    return load->timestamp.group == write->timestamp.group && load->pc < write->pc &&
           write->kind == TOUCH_WRITE && is_compiled_by_triton(dispatch->object, load->pc);
}

static struct rule rule_of_load(const struct dispatch *dispatch, struct purpose_cache *cache,
                                const struct touch *load, const struct touch *write) {
    if ((write->kind == TOUCH_WRITE && write->changes_nothing) || may_be_spare_load(dispatch, load, write))
        return MAYBE_HARMLESS;
    enum load_purpose purpose = purpose_of(dispatch, cache, load->pc, write->pc);
    if (purpose == PURPOSE_UPDATE)
        return LOST_UPDATE;
    if (may_be_atomic_load(dispatch, load, write))
        return MAYBE_ATOMIC;
    return purpose == PURPOSE_TEST || may_be_widened(dispatch, load, write) ? MAYBE_HARMLESS : UNORDERED_LOAD;
}

static struct rule rule_of_writes(const struct dispatch *dispatch, struct purpose_cache *cache,
                                  const struct touch *own, const struct conflict *conflict) {
    const struct touch *other = &conflict->other;
    enum load_purpose purpose =
        conflict->was_loaded ? purpose_of(dispatch, cache, conflict->load_pc, own->pc) : PURPOSE_UNKNOWN;
    if (purpose == PURPOSE_UPDATE)
        return LOST_UPDATE;
    bool has_atomic = own->kind != TOUCH_WRITE || other->kind != TOUCH_WRITE;
    // An atomic on fewer than 32 bits is widened, and puts back the bytes beside its own.
    bool may_be_harmless =
        has_atomic ? is_narrow(dispatch, own->kind == TOUCH_WRITE ? own : other) : !conflict->values_differ;
    if (may_be_harmless)
        return marks_all_atomics(dispatch) ? MAYBE_HARMLESS : MAYBE_ATOMIC;
    if (conflict->was_loaded && !(purpose == PURPOSE_TEST && may_be_atomic_load(dispatch, own, other)))
        return LOST_UPDATE;
    return marks_all_atomics(dispatch) ? UNORDERED_STORES : MAYBE_ATOMIC;
}

struct rule rule_of_global_race(const struct dispatch *dispatch, struct purpose_cache *cache,
                                const struct touch *own, const struct conflict *conflict) {
    if (own->kind == TOUCH_READ)
        return rule_of_load(dispatch, cache, own, &conflict->other);
    if (conflict->other.kind == TOUCH_READ)
        return rule_of_load(dispatch, cache, &conflict->other, own);
    return rule_of_writes(dispatch, cache, own, conflict);
}
