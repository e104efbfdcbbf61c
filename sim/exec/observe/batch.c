#include "sim/exec/observe/batch.h"

#include "sim/exec/schedule/shared_code.h"
#include "sim/exec/translate/translate.h"

#include <limits.h>

enum { HOOK_OPS = 2 }; // that an access gets in a batch
enum { SHORTEST = 2, MAX_KEPT_STEPS_SIZE = 16 << 20, MAX_TEMPORARY_SIZE = 1 << 20, BOUNDARY_SPACING = 4096 };

struct candidates {
    size_t count, op_count;
    struct block *steps[MAX_BATCH_LENGTH];
    struct instruction_event events[MAX_BATCH_LENGTH];
};

static bool may_take_part(const struct block *block) {
    return block && block->stepped && !block->stepped->has_moving_registers &&
           (!may_access_memory(&block->stepped->instruction) ||
            is_plain_access(&block->stepped->instruction));
}

static bool is_watched(const struct stepped_instruction *stepped) {
    return stepped->plan->members_in_batch || may_access_memory(&stepped->instruction);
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
    found->op_count += stepped->op_count + (may_access_memory(&stepped->instruction) ? HOOK_OPS : 0);
    if (found->op_count > SURE_BLOCK_OPS || !current_plan(stepped, &event, &dispatch_of(wave)->observers))
        return false;
    found->steps[found->count] = block;
    found->events[found->count++] = event;
    return true;
}

static void swap_caches(struct worker *worker) {
    struct code_cache code = worker->code;
    worker->code = worker->temporary_code;
    worker->temporary_code = code;
}

static bool may_be_watched(const struct dispatch *dispatch, uint64_t pc) {
    struct instruction instruction;
    return decode_at(dispatch, pc, &instruction) && may_have_batch_hooks(&instruction);
}

// An instruction translated for stepping takes several times the memory that it takes in a batch. In long
// code, those that the batch does not point to therefore go into a temporary cache. Batches there end at
// fixed addresses, so that a wave that jumps into the middle of one soon reaches a batch that already exists.
static void add_following_candidates(struct candidates *found, const struct wave *wave) {
    struct block *last = found->steps[0];
    bool is_long = wave->worker->code.size > MAX_KEPT_STEPS_SIZE;
    uint64_t end = is_long ? round_up(last->pc + 1, BOUNDARY_SPACING) : UINT64_MAX;
    while (!last->stepped->may_branch && found->count < MAX_BATCH_LENGTH) {
        uint64_t pc = last->pc + last->stepped->instruction.size;
        bool is_temporary = is_long && !may_be_watched(dispatch_of(wave), pc);
        if (is_temporary)
            swap_caches(wave->worker);
        last = pc < end ? find_block(wave->worker, pc, last->variant) : NULL;
        bool is_added = add_candidate(found, wave, last);
        if (is_temporary)
            swap_caches(wave->worker);
        if (!is_added)
            return;
    }
}

static void collect(struct candidates *found, const struct wave *wave, struct block *first) {
    found->count = found->op_count = 0;
    if (wave->worker->temporary_code.size > MAX_TEMPORARY_SIZE)
        code_cache_clear(&wave->worker->temporary_code);
    if (add_candidate(found, wave, first))
        add_following_candidates(found, wave);
}

// Counts the leading candidates that the observer lets into a batch. Sets `has_hooks` if it has any there.
static size_t count_admitted(const struct candidates *found, const struct observer *observer, size_t member,
                             bool *has_hooks) {
    *has_hooks = false;
    for (size_t i = 0; i < found->count; i++) {
        const struct stepped_instruction *stepped = found->steps[i]->stepped;
        if (!(stepped->plan->members >> member & 1))
            continue;
        bool may_be_summarised = observer->summarize && !may_access_memory(&stepped->instruction);
        if (!may_be_summarised && !(stepped->plan->members_in_batch >> member & 1))
            return i;
        *has_hooks = true;
    }
    return found->count;
}

static size_t kept_note_size(const struct observer *observer) {
    return observer->summary_keeps_notes ? room_for(observer->note_size) : 0;
}

// Asks each observer for its summary, and shortens the candidates to what all of them can summarise.
static void summarize(struct batch *batch, struct candidates *found, const struct observer_set *observers,
                      uint8_t *summary) {
    struct planned_pass *pass = batch->passes;
    batch->stays_passed = true;
    for (size_t member = 0; member < observers->count; member++) {
        const struct observer *observer = observers->members[member].observer;
        bool has_hooks;
        found->count = count_admitted(found, observer, member, &has_hooks);
        if (!has_hooks || !observer->summarize)
            continue;
        for (size_t i = 0; i < found->count; i++) {
            const void *note = note_in(found->steps[i]->stepped->plan, observers, member);
            found->events[i].note =
                observer->summary_keeps_notes ? memcpy(summary, note, observer->note_size) : note;
            summary += kept_note_size(observer);
        }
        memset(summary, 0, observer->summary_size);
        found->count =
            observer->summarize(observers->members[member].run, found->events, found->count, summary);
        batch->stays_passed &= observer->stays_passed;
        *pass++ = (struct planned_pass){observer->pass_batch, summary, member};
        summary += room_for(observer->summary_size);
    }
    pass->pass = NULL;
}

static size_t count_watched(const struct candidates *found) {
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++)
        count += is_watched(found->steps[i]->stepped);
    return count;
}

static void list_watched(struct batch *batch, const struct candidates *found, const struct access_log *log) {
    struct watched_step *watched = batch->watched;
    batch->watchers = 0;
    batch->has_waits = false;
    for (size_t i = 0; i < found->count; i++) {
        const struct stepped_instruction *stepped = found->steps[i]->stepped;
        if (!is_watched(stepped))
            continue;
        *watched = (struct watched_step){found->events[i], stepped->plan->before_in_batch,
                                         stepped->plan->after_in_batch, (unsigned)i + 1,
                                         !may_access_memory(&stepped->instruction)};
        batch->has_waits |= watched->is_wait;
        watched->event.accesses = log->list;
        watched++->event.wave_accesses = log->waves;
        batch->watchers |= stepped->plan->members_in_batch;
    }
    *watched = (struct watched_step){.step = UINT_MAX};
}

static struct batch *room_for_batch(struct stepped_instruction *first, size_t length, size_t watched_room,
                                    struct worker *worker) {
    const struct observer_set *observers = &worker->dispatch->observers;
    size_t size = sizeof(struct batch) + (observers->count + 1) * sizeof(struct planned_pass) +
                  watched_room * sizeof(struct watched_step);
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
    size_t watched_room = count_watched(&found) + 1;
    struct batch *batch = found.count >= SHORTEST
                              ? room_for_batch(first->stepped, found.count, watched_room, wave->worker)
                              : NULL;
    if (!batch)
        return NULL;
    batch->watched = (struct watched_step *)(batch->passes + observers->count + 1);
    do {
        batch->length = found.count;
        summarize(batch, &found, observers, (uint8_t *)(batch->watched + watched_room));
    } while (found.count < batch->length);
    if (batch->length < SHORTEST)
        return NULL;
    list_watched(batch, &found, &wave->worker->log);
    const struct block *last = found.steps[found.count - 1];
    batch->end_pc = last->pc + last->stepped->instruction.size;
    batch->passed_in = 0;
    batch->next[0] = batch->next[1] = NULL;
    memset((void *)batch->steps, 0, sizeof batch->steps);
    batch->whole = find_block(wave->worker, first->pc, lengthened_variant(first->variant, batch->length));
    return batch->whole ? batch : NULL;
}
