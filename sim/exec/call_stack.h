// The calls that a wave is in. Code objects have no unwind tables, so the engine follows calls and returns.
#ifndef SIM_EXEC_CALL_STACK_H
#define SIM_EXEC_CALL_STACK_H

#include <gcnsim/launch.h>

// The calling convention keeps the stack pointer here, and the frame pointer in the next SGPR.
enum { STACK_POINTER_SGPR = 32 };

struct call {
    uint64_t pc, step, return_address;
    uint32_t stack_registers[2]; // the caller's stack pointer and frame pointer
};

struct call_stack {
    unsigned depth; // may exceed GCNSIM_MAX_CALLERS; the outermost calls are kept
    uint64_t last_return_step;
    struct call calls[GCNSIM_MAX_CALLERS];
};

static inline void note_call(struct call_stack *stack, struct call call) {
    if (stack->depth < GCNSIM_MAX_CALLERS)
        stack->calls[stack->depth] = call;
    stack->depth++;
}

// s_setpc_b64 also makes tail calls and long branches, which return nowhere.
static inline void note_jump(struct call_stack *stack, uint64_t target, uint64_t step) {
    if (stack->depth > GCNSIM_MAX_CALLERS ||
        (stack->depth && stack->calls[stack->depth - 1].return_address == target)) {
        stack->depth--;
        stack->last_return_step = step;
    }
}

static inline unsigned kept_calls(const struct call_stack *stack) {
    return stack->depth < GCNSIM_MAX_CALLERS ? stack->depth : GCNSIM_MAX_CALLERS;
}

// How many of the kept calls were under way at an earlier step.
static inline unsigned calls_at_step(const struct call_stack *stack, uint64_t step) {
    unsigned count = kept_calls(stack);
    while (count && stack->calls[count - 1].step >= step)
        count--;
    // A return since then may have taken one of those calls off the stack, unless the step is the next call.
    bool is_certain =
        step > stack->last_return_step || (count < kept_calls(stack) && stack->calls[count].step == step);
    return is_certain ? count : 0;
}

#endif
