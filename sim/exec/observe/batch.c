#include "sim/exec/observe/batch.h"

#include "sim/exec/observe/plan.h"
#include "sim/exec/translate/translate.h"

enum { SHORTEST = 2, MAX_KEPT_STEPS_SIZE = 16 << 20, MAX_TEMPORARY_SIZE = 1 << 20, BOUNDARY_SPACING = 4096 };

struct candidates {
    size_t count, op_count;
    struct block *steps[MAX_BATCH_LENGTH];
    struct instruction_event events[MAX_BATCH_LENGTH];
};

static bool may_take_part(const struct block *block) {
    return block && block->stepped && !block->stepped->has_moving_registers &&
           !may_access_memory(&block->stepped->instruction);
}

static bool add_candidate(struct candidates *found, const struct wave *wave, struct block *block) {
    if (!may_take_part(block))
        return false;
    struct stepped_instruction *stepped = block->stepped;
    struct instruction_event event = {.wave = wave,
                                      .instruction = &stepped->instruction,
                                      .uses = &stepped->uses,
                                      .text = stepped->text,
                                      .pc = block->pc};
    found->op_count += stepped->op_count;
    if (found->op_count > SURE_BLOCK_OPS || !current_plan(stepped, &event, &dispatch_of(wave)->observers))
        return false;
    found->steps[found->count] = block;
    found->events[found->count++] = event;
    return true;
}

static void add_following_candidates(struct candidates *found, const struct wave *wave, uint64_t end) {
    struct block *last = found->steps[0];
    while (!last->stepped->may_branch && found->count < MAX_BATCH_LENGTH) {
        uint64_t pc = last->pc + last->stepped->instruction.size;
        last = pc < end ? find_block(wave->worker, pc, last->variant) : NULL;
        if (!add_candidate(found, wave, last))
            return;
    }
}

static void swap_caches(struct worker *worker) {
    struct code_cache code = worker->code;
    worker->code = worker->temporary_code;
    worker->temporary_code = code;
}

// An instruction translated for stepping takes several times the memory that it takes in a batch. In long
// code, all but the first instruction of a batch therefore go into a temporary cache.
static void collect(struct candidates *found, const struct wave *wave, struct block *first) {
    struct worker *worker = wave->worker;
    bool is_long = worker->code.size > MAX_KEPT_STEPS_SIZE;
    found->count = found->op_count = 0;
    if (!add_candidate(found, wave, first))
        return;
    if (worker->temporary_code.size > MAX_TEMPORARY_SIZE)
        code_cache_clear(&worker->temporary_code);
    if (is_long)
        swap_caches(worker);
    // Batches in long code end at fixed addresses. A wave that jumps into the middle of one then soon reaches
    // a batch that already exists.
    add_following_candidates(found, wave, is_long ? round_up(first->pc + 1, BOUNDARY_SPACING) : UINT64_MAX);
    if (is_long)
        swap_caches(worker);
}

// Counts the leading candidates for which this observer has no hook.
static size_t count_without_hooks(const struct candidates *found, size_t member) {
    size_t count = 0;
    while (count < found->count && !plan_calls(found->steps[count]->stepped->plan, member))
        count++;
    return count;
}

static size_t kept_note_size(const struct observer *observer) {
    return observer->summary_keeps_notes ? room_for(observer->note_size) : 0;
}

// Asks each observer for its summary, and shortens the candidates to what all of them can summarise.
static void summarize(struct batch *batch, struct candidates *found, const struct observer_set *observers) {
    struct planned_pass *pass = batch->passes;
    uint8_t *summary = (uint8_t *)(pass + observers->count + 1);
    for (size_t member = 0; member < observers->count; member++) {
        const struct observer *observer = observers->members[member].observer;
        size_t without_hooks = count_without_hooks(found, member);
        if (without_hooks == found->count || !observer->summarize) {
            found->count = without_hooks;
            continue;
        }
        for (size_t i = 0; i < found->count; i++) {
            const void *note = note_in(found->steps[i]->stepped->plan, observers, member);
            found->events[i].note =
                observer->summary_keeps_notes ? memcpy(summary, note, observer->note_size) : note;
            summary += kept_note_size(observer);
        }
        memset(summary, 0, observer->summary_size);
        found->count =
            observer->summarize(observers->members[member].run, found->events, found->count, summary);
        *pass++ = (struct planned_pass){observer->pass_batch, summary, member};
        summary += room_for(observer->summary_size);
    }
    pass->pass = NULL;
}

static struct batch *room_for_batch(struct stepped_instruction *first, size_t length, struct worker *worker) {
    const struct observer_set *observers = &worker->dispatch->observers;
    size_t size = sizeof(struct batch) + (observers->count + 1) * sizeof(struct planned_pass);
    for (size_t i = 0; i < observers->count; i++)
        size += room_for(observers->members[i].observer->summary_size) +
                length * kept_note_size(observers->members[i].observer);
    if (first->batch_room && first->batch_room->capacity >= size)
        return first->batch_room;
    first->batch_room = code_cache_allocate(&worker->code, size);
    if (first->batch_room)
        first->batch_room->capacity = size;
    return first->batch_room;
}

struct batch *make_batch(const struct wave *wave, struct block *first) {
    const struct observer_set *observers = &dispatch_of(wave)->observers;
    if (!observers->takes_batches || wave->mode & MODE_GPR_INDEX)
        return NULL;
    struct candidates found;
    collect(&found, wave, first);
    struct batch *batch =
        found.count >= SHORTEST ? room_for_batch(first->stepped, found.count, wave->worker) : NULL;
    if (!batch)
        return NULL;
    do {
        batch->length = found.count;
        summarize(batch, &found, observers);
    } while (found.count < batch->length);
    if (batch->length < SHORTEST)
        return NULL;
    memset((void *)batch->steps, 0, sizeof batch->steps);
    batch->whole = find_block(wave->worker, first->pc, lengthened_variant(first->variant, batch->length));
    return batch->whole ? batch : NULL;
}
