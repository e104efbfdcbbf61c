// Program flow, hardware registers and hints. The translator gives each scalar op the address of the next
// instruction as its third source.
#include "sim/exec/jit/stencils/scalar.h"
#include "sim/exec/ops/semantics.h"
#include "sim/exec/stage.h"
#include "sim/exec/worker.h"
#include "sim/memory/address_map.h"

#include <fenv.h>

enum { STATUS_EXECZ = 1 << 9, STATUS_VCCZ = 1 << 10, STATUS_IN_WORKGROUP = 1 << 11, STATUS_VALID = 1 << 16 };
enum { TRAP_ASSERT = 2, TRAP_DEBUG = 3 };

static uint64_t next_pc(const struct op *op) {
    return op->sources[2].constant;
}

static struct op *jump(struct wave *wave, struct op *op, uint64_t pc) {
    wave->pc = pc;
    return leave_with(wave, op, EVENT_JUMP);
}

static struct op *take_branch(struct wave *wave, struct op *op) {
    return leave_with(wave, op, EVENT_NONE);
}

static const struct op_info branch = {take_branch, .kind = KIND_JUMP};

// The stencil's target is the next op, since the code that leaves the block follows it.
#define BRANCH_IF(name, condition)                                       \
    static inline bool name##_holds(const struct wave *wave) {           \
        return condition;                                                \
    }                                                                    \
    static struct op *name##_handler(struct wave *wave, struct op *op) { \
        return name##_holds(wave) ? op : run_next(wave, op);             \
    }                                                                    \
    STENCIL(name, JUMP_IF(!name##_holds(current_wave)))                  \
    static const struct op_info name = {name##_handler, STENCIL_OF(name), .kind = KIND_BRANCH};

BRANCH_IF(if_scc0, !wave->registers[SLOT_SCC])
BRANCH_IF(if_scc1, wave->registers[SLOT_SCC])
BRANCH_IF(if_vccz, !read_pair(wave, REG_VCC))
BRANCH_IF(if_vccnz, read_pair(wave, REG_VCC))
BRANCH_IF(if_execz, !read_pair(wave, REG_EXEC))
BRANCH_IF(if_execnz, read_pair(wave, REG_EXEC))

static struct op *continue_at_target(struct wave *wave, struct op *op) {
    return jump(wave, op, op->target_pc);
}

static struct op *get_pc(struct wave *wave, struct op *op) {
    write_pair(wave, op->dst, next_pc(op));
    return run_next(wave, op);
}

static struct op *call(struct wave *wave, struct op *op) {
    const uint32_t *stack = &wave->registers[STACK_POINTER_SGPR];
    note_call(&wave->call_stack,
              (struct call){op->pc, wave->steps + op->step, next_pc(op), {stack[0], stack[1]}});
    write_pair(wave, op->dst, next_pc(op));
    return op;
}

static struct op *stop_wild_jump(struct wave *wave, struct op *op, uint64_t pc) {
    return stop_wave(wave, op, GCNSIM_FAULT, ERROR_RULE("bounds", "code"), read_pair(wave, REG_EXEC),
                     "jump to address 0x%llx, where there is no code", (unsigned long long)pc);
}

static struct op *swap_pc(struct wave *wave, struct op *op) {
    uint64_t pc = read_scalar64(wave, &op->sources[0]);
    if (!is_code_address(dispatch_of(wave), pc))
        return stop_wild_jump(wave, op, pc);
    return jump(wave, call(wave, op), pc);
}

static struct op *set_pc(struct wave *wave, struct op *op) {
    uint64_t pc = read_scalar64(wave, &op->sources[0]);
    if (!is_code_address(dispatch_of(wave), pc))
        return stop_wild_jump(wave, op, pc);
    note_jump(&wave->call_stack, pc, wave->steps + op->step);
    return jump(wave, op, pc);
}

// The side with fewer lanes goes first. The other waits on a stack of EXEC and PC in the first SGPRs.
static struct op *fork_to(struct wave *wave, struct op *op, uint64_t target) {
    uint64_t exec = read_pair(wave, REG_EXEC);
    uint64_t taken = read_scalar64(wave, &op->sources[0]) & exec;
    if (taken == exec || !taken)
        return jump(wave, op, taken == exec ? target : next_pc(op));
    bool taken_first = __builtin_popcountll(exec & ~taken) >= __builtin_popcountll(taken);
    unsigned top = 4 * (wave->mode >> MODE_BRANCH_STACK_SHIFT);
    write_pair(wave, top, taken_first ? exec & ~taken : taken);
    write_pair(wave, top + 2, taken_first ? next_pc(op) : target);
    wave->mode += 1U << MODE_BRANCH_STACK_SHIFT;
    write_pair(wave, REG_EXEC, taken_first ? taken : exec & ~taken);
    return jump(wave, op, taken_first ? target : next_pc(op));
}

static struct op *fork_relative(struct wave *wave, struct op *op) {
    return fork_to(wave, op, op->target_pc);
}

static struct op *fork_absolute(struct wave *wave, struct op *op) {
    return fork_to(wave, op, read_scalar64(wave, &op->sources[1]));
}

static struct op *join(struct wave *wave, struct op *op) {
    if (wave->mode >> MODE_BRANCH_STACK_SHIFT == read_scalar32(wave, &op->sources[0]))
        return jump(wave, op, next_pc(op));
    wave->mode -= 1U << MODE_BRANCH_STACK_SHIFT;
    unsigned top = 4 * (wave->mode >> MODE_BRANCH_STACK_SHIFT);
    write_pair(wave, REG_EXEC, read_pair(wave, top));
    return jump(wave, op, read_pair(wave, top + 2));
}

static struct op *end_program(struct wave *wave, struct op *op) {
    if (dispatch_of(wave)->stage)
        check_exports_at_end(wave, op);
    return leave_with(wave, op, EVENT_END);
}

static const struct op_info end = {end_program, .kind = KIND_END};

static struct op *barrier(struct wave *wave, struct op *op) {
    return leave_with(wave, op, EVENT_BARRIER);
}

static struct op *trap(struct wave *wave, struct op *op) {
    unsigned id = op->sources[0].constant & 0xff;
    const char *meaning = id == TRAP_ASSERT  ? ": a failed assertion, an abort or __builtin_trap"
                          : id == TRAP_DEBUG ? ": __builtin_debugtrap"
                                             : "";
    return stop_wave(wave, op, GCNSIM_TRAP, ERROR_RULE("trap", "trap"), read_pair(wave, REG_EXEC),
                     "the kernel ran s_trap %u%s", id, meaning);
}

static struct op *halt(struct wave *wave, struct op *op) {
    return stop_wave(wave, op, GCNSIM_TRAP, ERROR_RULE("trap", "halt"), read_pair(wave, REG_EXEC),
                     "the wave halted itself, and nothing would resume it");
}

static struct op *set_halt(struct wave *wave, struct op *op) {
    return op->sources[0].constant & 1 ? halt(wave, op) : run_next(wave, op);
}

static struct op *set_kill(struct wave *wave, struct op *op) {
    return op->sources[0].constant & 1 ? end_program(wave, op) : run_next(wave, op);
}

// An interrupt only wakes a host that is waiting, so it needs no handler.
static struct op *send_message(struct wave *wave, struct op *op) {
    const struct dispatch *dispatch = dispatch_of(wave);
    uint32_t message = (uint32_t)op->sources[0].constant & 0xffff;
    const char *refused = is_interrupt(message) ? NULL : UNKNOWN_MESSAGE;
    if (dispatch->on_message)
        refused = dispatch->on_message(dispatch->message_context, wave, message);
    return refused ? stop_unsupported(wave, op, refused) : jump(wave, op, next_pc(op));
}

static struct op *read_clock(struct wave *wave, struct op *op) {
    write_pair(wave, op->dst, read_wave_clock(wave, op->pc, wave->steps + op->step));
    return run_next(wave, op);
}

// The registers that tell where and when hardware runs a wave get plausible values, and count as approximate.
static bool read_placement(const struct wave *wave, unsigned id, uint32_t *value) {
    const struct dispatch *dispatch = dispatch_of(wave);
    switch (id) {
    case HW_STATUS:
        *value = wave->registers[SLOT_SCC] | STATUS_VALID | (read_pair(wave, REG_EXEC) ? 0 : STATUS_EXECZ) |
                 (read_pair(wave, REG_VCC) ? 0 : STATUS_VCCZ) |
                 (wave->group->wave_count > 1 ? STATUS_IN_WORKGROUP : 0);
        return true;
    case HW_ID: *value = wave->index / 4 | wave->index % 4 << 4; return true;
    case HW_GPR_ALLOC:
        *value =
            ((dispatch->start.accum_offset ? dispatch->start.accum_offset : dispatch->start.vgpr_count) / 4 -
             1)
            << 8;
        return true;
    case HW_LDS_ALLOC: *value = wave->lds_size / 256 << 12; return true;
    case HW_IB_STS:
    case HW_XCC_ID: *value = 0; return true;
    default: return false;
    }
}

// Before gfx9, compilers clear this bit before a GWS instruction, and repeat that while hardware sets it.
static bool is_memory_violation(struct hardware_field field) {
    enum { MEM_VIOL = 8 };
    return field.id == HW_TRAPSTS && field.offset == MEM_VIOL && field.width == 1;
}

static struct op *get_register(struct wave *wave, struct op *op) {
    struct hardware_field field = hardware_field(op->sources[0].constant);
    uint32_t value = wave->mode;
    if (field.id == HW_SH_MEM_BASES && dispatch_of(wave)->target->generation >= ISA_GFX9)
        value = APERTURE_SHARED >> 48 << 16 | APERTURE_PRIVATE >> 48;
    else if (is_memory_violation(field))
        value = 0;
    else if (read_placement(wave, field.id, &value))
        wave->worker->outcome.approximate[OP_S_GETREG_B32] = true;
    else if (field.id != HW_MODE)
        return stop_unsupported(wave, op,
                                "s_getreg_b32 on this register: traps and exception flags are not modelled");
    wave->registers[op->dst] = (uint32_t)bit_field(value, field.offset, field.width);
    return run_next(wave, op);
}

static void replace_bits(uint32_t *word, uint32_t mask, uint32_t bits) {
    *word = (*word & ~mask) | (bits & mask);
}

static struct op *set_register(struct wave *wave, struct op *op) {
    struct hardware_field field = hardware_field(op->sources[1].constant);
    if (is_memory_violation(field) && !(read_scalar32(wave, &op->sources[0]) & 1))
        return jump(wave, op, next_pc(op));
    if (field.id != HW_MODE)
        return stop_unsupported(wave, op, "s_setreg on any register but MODE");
    replace_bits(&wave->mode, (uint32_t)(low_bits(field.width) << field.offset),
                 read_scalar32(wave, &op->sources[0]) << field.offset);
    return jump(wave, op, next_pc(op));
}

static struct op *set_vskip(struct wave *wave, struct op *op) {
    uint32_t bit = read_scalar32(wave, &op->sources[0]) >> read_scalar32(wave, &op->sources[1]) % 32 & 1;
    replace_bits(&wave->mode, MODE_VSKIP, -bit);
    return jump(wave, op, next_pc(op));
}

static struct op *set_index(struct wave *wave, struct op *op) {
    replace_bits(&wave->registers[REG_M0], M0_GPR_INDEX, read_scalar32(wave, &op->sources[0]));
    return jump(wave, op, next_pc(op));
}

static struct op *set_index_mode(struct wave *wave, struct op *op) {
    replace_bits(&wave->registers[REG_M0], M0_GPR_INDEX_MODE,
                 (uint32_t)op->sources[0].constant << M0_GPR_INDEX_MODE_SHIFT);
    return jump(wave, op, next_pc(op));
}

static struct op *index_on(struct wave *wave, struct op *op) {
    set_index(wave, op);
    replace_bits(&wave->registers[REG_M0], M0_GPR_INDEX_MODE,
                 (uint32_t)op->sources[1].constant << M0_GPR_INDEX_MODE_SHIFT);
    wave->mode |= MODE_GPR_INDEX;
    return op;
}

static struct op *index_off(struct wave *wave, struct op *op) {
    wave->mode &= ~(uint32_t)MODE_GPR_INDEX;
    return jump(wave, op, next_pc(op));
}

static struct op *set_rounding(struct wave *wave, struct op *op) {
    static const int host_modes[] = {[ROUND_NEAREST_EVEN] = FE_TONEAREST,
                                     [ROUND_UP] = FE_UPWARD,
                                     [ROUND_DOWN] = FE_DOWNWARD,
                                     [ROUND_TOWARD_ZERO] = FE_TOWARDZERO};
    fesetround(host_modes[op->immediate]);
    return run_next(wave, op);
}

static inline void mark_approximate(struct wave *wave, uint32_t opcode) {
    wave->worker->outcome.approximate[opcode] = true;
}

static struct op *run_approximate(struct wave *wave, struct op *op) {
    mark_approximate(wave, op->immediate);
    return run_next(wave, op);
}

STENCIL(note_approximate, mark_approximate(current_wave, IMMEDIATE))
static const struct op_info note_approximate = {run_approximate, STENCIL_OF(note_approximate),
                                                .kind = KIND_SCALAR};

// Other threads must see accesses in the order that the kernel's waits give them.
static struct op *order_accesses(struct wave *wave, struct op *op) {
    if (wave->worker->shared->worker_count > 1)
        atomic_thread_fence(memory_order_seq_cst);
    return run_next(wave, op);
}

static struct op *note_sleep(struct wave *wave, struct op *op) {
    wave->worker->saw_polling = true;
    return order_accesses(wave, op);
}

static struct op *note_polling(struct wave *wave, struct op *op) {
    wave->clock.has_polled = true;
    return note_sleep(wave, op);
}

#define LEAVING(opcode, handler) HANDLER(opcode, handler, .flags = SEM_LEAVES_BLOCK)

static const struct semantics rows[] = {
    LEAVING(MICRO_CONTINUE, continue_at_target),
    HANDLER(MICRO_SET_ROUNDING, set_rounding),
    SEMANTICS(MICRO_NOTE_APPROXIMATE, note_approximate),
    HANDLER(MICRO_ORDER_ACCESSES, order_accesses),
    HANDLER(MICRO_NOTE_POLLING, note_polling),

    SEMANTICS(OP_S_BRANCH, branch, .flags = SEM_LEAVES_BLOCK),
    SEMANTICS(OP_S_CBRANCH_SCC0, if_scc0),
    SEMANTICS(OP_S_CBRANCH_SCC1, if_scc1),
    SEMANTICS(OP_S_CBRANCH_VCCZ, if_vccz),
    SEMANTICS(OP_S_CBRANCH_VCCNZ, if_vccnz),
    SEMANTICS(OP_S_CBRANCH_EXECZ, if_execz),
    SEMANTICS(OP_S_CBRANCH_EXECNZ, if_execnz),
    HANDLER(OP_S_GETPC_B64, get_pc),
    LEAVING(OP_S_CALL_B64, call),
    LEAVING(OP_S_SETPC_B64, set_pc),
    LEAVING(OP_S_SWAPPC_B64, swap_pc),
    LEAVING(OP_S_CBRANCH_I_FORK, fork_relative),
    LEAVING(OP_S_CBRANCH_G_FORK, fork_absolute),
    LEAVING(OP_S_CBRANCH_JOIN, join),
    LEAVING(OP_S_BARRIER, barrier),
    SEMANTICS(OP_S_ENDPGM, end, .flags = SEM_LEAVES_BLOCK),
    LEAVING(OP_S_ENDPGM_SAVED, end_program),
    LEAVING(OP_S_ENDPGM_ORDERED_PS_DONE, end_program),
    LEAVING(OP_S_TRAP, trap),
    LEAVING(OP_S_SENDMSGHALT, halt),
    HANDLER(OP_S_SETHALT, set_halt),
    HANDLER(OP_S_SETKILL, set_kill),
    LEAVING(OP_S_SENDMSG, send_message),
    HANDLER(OP_S_SLEEP, note_sleep),

    HANDLER(OP_S_MEMTIME, read_clock, .flags = SEM_APPROXIMATE),
    HANDLER(OP_S_MEMREALTIME, read_clock, .flags = SEM_APPROXIMATE),
    HANDLER(OP_S_GETREG_B32, get_register),
    LEAVING(OP_S_SETREG_B32, set_register),
    LEAVING(OP_S_SETREG_IMM32_B32, set_register),
    LEAVING(OP_S_SETVSKIP, set_vskip),
    LEAVING(OP_S_SET_GPR_IDX_ON, index_on),
    LEAVING(OP_S_SET_GPR_IDX_OFF, index_off),
    LEAVING(OP_S_SET_GPR_IDX_IDX, set_index),
    LEAVING(OP_S_SET_GPR_IDX_MODE, set_index_mode),

    HANDLER(MICRO_GWS, run_gws, .flags = SEM_WHOLE_INSTRUCTION),

    // Hints do nothing: every instruction completes before the next starts, there are no caches, and no
    // debugger or profiler is attached.
    {.operation = MICRO_HINT},
};

DEFINE_SEMANTICS_TABLE(control_semantics, rows);
