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

enum { LOOKAHEAD = 64, DWORD = 4 };

// Follows the loaded value through the next instructions. Conditional branches count as not taken.
static enum load_purpose find_purpose(const struct dispatch *dispatch, uint64_t load, uint64_t store) {
    struct register_marks loaded = {0};
    struct instruction instruction;
    bool is_compared = false, is_sent = false;
    uint64_t pc = load;
    for (unsigned i = 0; i < LOOKAHEAD && decode_at(dispatch, pc, &instruction); i++) {
        const struct isa_operation *operation = isa_operation(instruction.opcode);
        struct register_uses uses;
        list_register_uses(dispatch->target, &instruction, &uses);
        if (pc == store && operation->access.kind == ACCESS_STORE && sends_marked_data(&loaded, &uses.reads))
            return PURPOSE_UPDATE;
        bool uses_value = any_marked(&loaded, &uses.reads);
        if (uses_value && is_compare_and_swap(&operation->access))
            return PURPOSE_TEST;
        is_compared |= uses_value && operation->is_comparison;
        is_sent |= uses_value && operation->access.kind != ACCESS_NONE;
        set_marks(&loaded, &uses.writes, pc == load || (uses_value && !operation->is_comparison));
        if (instruction.opcode == OP_S_ENDPGM || instruction.opcode == OP_S_SETPC_B64)
            break;
        if (instruction.opcode != OP_S_BRANCH || !instruction_branch_target(&instruction, pc, &pc))
            pc += instruction.size;
    }
    return is_compared && !is_sent ? PURPOSE_TEST : PURPOSE_OTHER;
}

static enum load_purpose purpose_of(const struct dispatch *dispatch, struct purpose_cache *cache,
                                    uint32_t load_pc, uint32_t store_pc) {
    struct known_purpose *known =
        &cache->entries[(load_pc + 3 * store_pc) / DWORD % COUNT_OF(cache->entries)];
    if (!known->purpose || known->load_pc != load_pc || known->store_pc != store_pc)
        *known = (struct known_purpose){
            load_pc, store_pc,
            find_purpose(dispatch, dispatch->code_base + load_pc, dispatch->code_base + store_pc)};
    return known->purpose;
}

static const struct isa_operation *operation_of(const struct dispatch *dispatch, const struct touch *touch) {
    struct instruction instruction;
    bool is_there = decode_at(dispatch, dispatch->code_base + touch->pc, &instruction);
    return isa_operation(is_there ? instruction.opcode : OP_S_NOP); // a kernel can overwrite its code
}

static bool is_narrow(const struct dispatch *dispatch, const struct touch *touch) {
    const struct isa_access *access = &operation_of(dispatch, touch)->access;
    return !(access->flags & ACCESS_FORMAT) && access->size && access->size < DWORD;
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
        return operation->access.size > 2 * DWORD || is_narrow(dispatch, write);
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
