#include "sim/exec/stretch.h"

#include "sim/exec/plan.h"
#include "sim/exec/translate/translate.h"

enum { SHORTEST = 2 };

struct candidates {
    size_t count;
    struct block *steps[MAX_STRETCH_LENGTH];
    struct instruction_event events[MAX_STRETCH_LENGTH];
};

static bool may_take_part(const struct block *block) {
    return block && block->stepped && !block->stepped->has_moving_registers &&
           !may_access_memory(&block->stepped->instruction);
}

static void collect(struct candidates *found, const struct wave *wave, struct block *block) {
    found->count = 0;
    for (size_t op_count = 0; may_take_part(block);) {
        struct stepped_instruction *stepped = block->stepped;
        struct instruction_event event = {.wave = wave,
                                          .instruction = &stepped->instruction,
                                          .uses = &stepped->uses,
                                          .text = stepped->text,
                                          .pc = block->pc};
        op_count += stepped->op_count;
        if (op_count > SURE_BLOCK_OPS || !current_plan(stepped, &event, &dispatch_of(wave)->audience))
            return;
        found->steps[found->count] = block;
        found->events[found->count++] = event;
        if (stepped->may_branch || found->count == MAX_STRETCH_LENGTH)
            return;
        block = find_block(wave->worker, block->pc + stepped->instruction.size, block->variant);
    }
}

// How many from the first have no hook of this member.
static size_t count_unheeded(const struct candidates *found, size_t member) {
    size_t count = 0;
    while (count < found->count && !plan_calls(found->steps[count]->stepped->plan, member))
        count++;
    return count;
}

// Shortens the candidates to what each observer covers.
static void summarise(struct stretch *stretch, struct candidates *found, const struct audience *audience) {
    struct planned_pass *pass = stretch->passes;
    uint8_t *summary = (uint8_t *)(pass + audience->count + 1);
    for (size_t member = 0; member < audience->count; member++) {
        const struct observer *observer = audience->members[member].observer;
        size_t unheeded = count_unheeded(found, member);
        if (unheeded == found->count || !observer->summarise) {
            found->count = unheeded;
            continue;
        }
        for (size_t i = 0; i < found->count; i++)
            found->events[i].note = note_in(found->steps[i]->stepped->plan, audience, member);
        memset(summary, 0, observer->summary_size);
        found->count =
            observer->summarise(audience->members[member].run, found->events, found->count, summary);
        *pass++ = (struct planned_pass){observer->pass_stretch, summary, member};
        summary += room_for(observer->summary_size);
    }
    pass->pass = NULL;
}

static struct stretch *room_for_stretch(struct stepped_instruction *first, struct worker *worker) {
    const struct audience *audience = &worker->dispatch->audience;
    size_t size = sizeof(struct stretch) + (audience->count + 1) * sizeof(struct planned_pass);
    for (size_t i = 0; i < audience->count; i++)
        size += room_for(audience->members[i].observer->summary_size);
    if (first->stretch_room && first->stretch_room->capacity >= size)
        return first->stretch_room;
    first->stretch_room = code_cache_allocate(&worker->code, size);
    if (first->stretch_room)
        first->stretch_room->capacity = size;
    return first->stretch_room;
}

const struct stretch *make_stretch(const struct wave *wave, struct block *first) {
    const struct audience *audience = &dispatch_of(wave)->audience;
    if (!audience->takes_stretches || wave->mode & MODE_GPR_INDEX)
        return NULL;
    struct candidates found;
    collect(&found, wave, first);
    struct stretch *stretch = found.count >= SHORTEST ? room_for_stretch(first->stepped, wave->worker) : NULL;
    if (!stretch)
        return NULL;
    do {
        stretch->length = found.count;
        summarise(stretch, &found, audience);
    } while (found.count < stretch->length);
    if (stretch->length < SHORTEST)
        return NULL;
    memcpy((void *)stretch->steps, (void *)found.steps, stretch->length * sizeof *found.steps);
    stretch->whole = find_block(wave->worker, first->pc, lengthened_variant(first->variant, stretch->length));
    return stretch->whole ? stretch : NULL;
}
