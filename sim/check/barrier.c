// The barrier check: it warns when waves of a workgroup wait at different barriers. Hardware only counts the
// waiting waves, and does not care where they wait.
#include "sim/check/checks.h"
#include "sim/check/mention.h"
#include "sim/exec/observe/finding_list.h"

#include <stdlib.h>

enum { MAX_CALL_DEPTH = 32, BARRIER_SIZE = 4 };

struct visit {
    uint64_t pc, step;
};

// Unoptimised code has a single s_barrier inside a function, so the calls that led there identify a barrier
// too.
struct call_stack {
    unsigned depth; // may exceed MAX_CALL_DEPTH
    struct {
        struct visit site;
        uint64_t return_address;
    } calls[MAX_CALL_DEPTH];
};

struct group {
    uint64_t parted_at; // the first barrier at which the waves differed, or 0 if they last agreed
    struct call_stack stacks[];
};

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **run,
                               gcnsim_error *error) {
    (void)error;
    *run = count_group_waves(&dispatch->geometry) > 1 ? context : NULL;
    return GCNSIM_OK;
}

static bool start_group(void *run, const struct workgroup *workgroup, void **state) {
    (void)run;
    struct group *group = *state = malloc(sizeof *group + workgroup->wave_count * sizeof *group->stacks);
    if (!group)
        return false;
    group->parted_at = 0;
    for (unsigned i = 0; i < workgroup->wave_count; i++)
        group->stacks[i].depth = 0;
    return true;
}

static void follow_call(void *state, const struct instruction_event *event) {
    struct call_stack *stack = &((struct group *)state)->stacks[event->wave->index];
    if (stack->depth < MAX_CALL_DEPTH) {
        stack->calls[stack->depth].site = (struct visit){event->pc, event->step};
        stack->calls[stack->depth].return_address = event->pc + event->instruction->size;
    }
    stack->depth++;
}

// s_setpc_b64 also makes tail calls and long branches, which return nowhere.
static void follow_jump(void *state, const struct instruction_event *event) {
    struct call_stack *stack = &((struct group *)state)->stacks[event->wave->index];
    if (stack->depth > MAX_CALL_DEPTH ||
        (stack->depth && stack->calls[stack->depth - 1].return_address == event->wave->pc))
        stack->depth--;
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run, (void)note;
    switch (isa_class(event->instruction->opcode)) {
    case CLASS_CALL: return (struct instruction_hooks){.after = follow_call};
    case CLASS_JUMP: return (struct instruction_hooks){.after = follow_jump};
    default: return (struct instruction_hooks){0};
    }
}

// Level 0 is the outermost call. The level after the innermost call is the barrier itself.
static struct visit place_at_level(const struct call_stack *stack, const struct wave *wave, unsigned level) {
    return level < min_u64(stack->depth, MAX_CALL_DEPTH)
               ? stack->calls[level].site
               : (struct visit){wave->pc - BARRIER_SIZE, wave->steps};
}

// Returns whether the waves are at different barriers. The finding is placed where their call stacks first
// differ, and later mismatches merge into it until the waves agree again.
static bool compare_waves(struct group *group, const struct wave *first, const struct wave *wave) {
    const struct call_stack *stacks = group->stacks;
    uint64_t levels = min_u64(max_u64(stacks[first->index].depth, stacks[wave->index].depth), MAX_CALL_DEPTH);
    for (unsigned level = 0; level <= levels; level++) {
        uint64_t expected = place_at_level(&stacks[first->index], first, level).pc;
        struct visit here = place_at_level(&stacks[wave->index], wave, level);
        if (here.pc == expected)
            continue;
        if (!group->parted_at)
            group->parted_at = here.pc;
        struct finding_site site = {WARNING_RULE("barrier", "divergence"),
                                    wave,
                                    here.pc,
                                    here.step,
                                    read_pair(wave, REG_EXEC),
                                    .cause = group->parted_at};
        if (!count_known_finding(site))
            note_finding(site, "wave %u waits at this barrier while wave %u waits at another: %s",
                         wave->index, first->index, cite_instruction(dispatch_of(wave), expected).text);
        return true;
    }
    return false;
}

static void pass_barrier(void *state, const struct workgroup *workgroup) {
    struct group *group = state;
    const struct wave *first = NULL;
    bool are_apart = false;
    for (const struct wave *wave = workgroup->waves; wave < workgroup->waves + workgroup->wave_count;
         wave++) {
        if (wave->event != EVENT_BARRIER)
            continue;
        if (first)
            are_apart |= compare_waves(group, first, wave);
        else
            first = wave;
    }
    if (!are_apart)
        group->parted_at = 0;
}

const struct observer barrier_check = {.start_run = start_run,
                                       .start_group = start_group,
                                       .describe = describe,
                                       .pass_barrier = pass_barrier,
                                       .end_group = free_group_state,
                                       .takes_wave_accesses = true};
