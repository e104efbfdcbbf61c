// The barrier check: it warns when waves of a workgroup wait at different barriers. Hardware only counts the
// waiting waves, and does not care where they wait.
#include "sim/check/checks.h"
#include "sim/check/mention.h"
#include "sim/exec/observe/finding_list.h"
#include "sim/loader/producer.h"

#include <stdlib.h>

enum { BARRIER_SIZE = 4 };

struct visit {
    uint64_t pc, step;
};

struct group {
    uint64_t parted_at; // the first barrier at which the waves differed, or 0 if they last agreed
};

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **run,
                               gcnsim_error *error) {
    (void)error;
    *run = count_group_waves(&dispatch->geometry) > 1 ? context : NULL;
    return GCNSIM_OK;
}

static bool start_group(void *run, const struct workgroup *workgroup, void **state) {
    (void)run, (void)workgroup;
    *state = calloc(1, sizeof(struct group));
    return *state != NULL;
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run, (void)event, (void)note;
    return (struct instruction_hooks){0};
}

// Unoptimised code has a single s_barrier inside a function, so the calls that led there identify a barrier
// too. Level 0 is the outermost call. The level after the innermost call is the barrier itself.
static struct visit place_at_level(const struct wave *wave, unsigned level) {
    const struct call_stack *stack = &wave->call_stack;
    return level < kept_calls(stack) ? (struct visit){stack->calls[level].pc, stack->calls[level].step}
                                     : (struct visit){wave->pc - BARRIER_SIZE, wave->steps};
}

// Returns whether the waves are at different barriers. The finding is placed where their call stacks first
// differ, and later mismatches merge into it until the waves agree again.
static __attribute__((noinline)) bool compare_waves(struct group *group, const struct wave *first,
                                                    const struct wave *wave) {
    uint64_t levels = max_u64(kept_calls(&first->call_stack), kept_calls(&wave->call_stack));
    for (unsigned level = 0; level <= levels; level++) {
        uint64_t expected = place_at_level(first, level).pc;
        struct visit here = place_at_level(wave, level);
        if (here.pc == expected)
            continue;
        // Triton has no such rule, and its compiler staggers the waves of a workgroup on purpose.
        if (is_compiled_by_triton(dispatch_of(wave)->object, here.pc - dispatch_of(wave)->code_base))
            return false;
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
        if (!first)
            first = wave;
        else if (wave->pc != first->pc || kept_calls(&wave->call_stack) || kept_calls(&first->call_stack))
            are_apart |= compare_waves(group, first, wave);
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
