// Proves that no path lacks a wait. It follows a wave that stands for all: every lane is active, each flat
// instruction goes to both kinds of memory, and an operation is in flight if it is on any path.
//
// Addresses are unknown, so the rules of lds.c hold only if they never apply: nothing loads into LDS, and no
// LDS access is in flight when a barrier lets other waves go on.
#include "sim/check/waitcnt/claims.h"
#include "sim/flow/solve.h"

// Between blocks the state is a set of facts, whose age is the number of later operations in their queue.
// A key with no registers says only that its queue is busy.
union claim_key {
    struct {
        uint16_t first, count;
        uint8_t file : 4, halves : 2, is_source : 1;
        uint8_t queue, reading_queue;
        uint8_t reading_age; // if the two queues differ
    };
    uint64_t bits;
};

// A loaded state has issued this many operations in each queue, which is more than any age.
enum { ISSUED_BEFORE = 256 };

static const enum queue lds_queues[] = {QUEUE_LDS, QUEUE_FLAT_LDS};

struct proof {
    const struct dispatch *dispatch;
    struct flow_graph *graph;
    struct wait limits;
    struct progress progress;
    struct wave_claims wave;
};

// No count but 0 settles an operation of an unordered queue, so its age does not matter.
static uint8_t age_of(const struct progress *progress, struct ticket ticket) {
    return keeps_order(ticket.queue) ? (uint8_t)(progress->issued[ticket.queue] - ticket.number) : 0;
}

static struct flow_fact fact_of(const struct claim *claim, const struct progress *progress) {
    union claim_key key = {.bits = 0};
    key.first = claim->footprint.reg.first;
    key.count = claim->footprint.reg.count;
    key.file = claim->footprint.reg.file;
    key.halves = claim->footprint.halves;
    key.is_source = claim->is_source;
    key.queue = (uint8_t)claim->ticket.queue;
    key.reading_queue = (uint8_t)claim->reading.queue;
    key.reading_age = key.reading_queue == key.queue ? 0 : age_of(progress, claim->reading);
    return (struct flow_fact){key.bits, age_of(progress, claim->ticket)};
}

static struct claim claim_of(union claim_key key, uint32_t age) {
    struct claim claim = {.footprint = {ALL_LANES, {key.file, key.first, key.count}, key.halves},
                          .ticket = {ISSUED_BEFORE - age, key.queue},
                          .reading = {ISSUED_BEFORE - key.reading_age, key.reading_queue},
                          .is_source = key.is_source};
    if (key.reading_queue == key.queue)
        claim.reading = claim.ticket;
    add_to_filter(&claim.filter, claim.footprint.reg);
    return claim;
}

// Adds the state to the facts. Returns false if memory runs out.
static bool save_state(struct proof *proof, struct flow_facts *facts) {
    drop_settled_claims(&proof->wave, &proof->progress);
    for (unsigned i = 0; i < proof->wave.count; i++)
        if (!add_flow_fact(facts, fact_of(&proof->wave.claims[i], &proof->progress)))
            return false;
    for (size_t i = 0; i < COUNT_OF(lds_queues); i++) {
        union claim_key key = {.bits = 0};
        key.queue = (uint8_t)lds_queues[i];
        if (is_busy(&proof->progress, lds_queues[i]) &&
            !add_flow_fact(facts, (struct flow_fact){key.bits, 0}))
            return false;
    }
    return true;
}

// Moves the facts into the state. Returns false if they are too many.
static bool load_state(struct proof *proof, struct flow_facts *facts) {
    struct progress *progress = &proof->progress;
    for (enum queue queue = 0; queue < QUEUE_COUNT; queue++) {
        progress->issued[queue] = progress->done[queue] = ISSUED_BEFORE;
        progress->recent[queue] = UINT64_MAX; // with these, a full counter settles the least
    }
    memset(&proof->wave, 0, offsetof(struct wave_claims, claims));
    if (facts->list.count > MAX_CLAIMS)
        return false;
    for (size_t i = 0; i < facts->list.count; i++) {
        union claim_key key = {.bits = facts->list.items[i].key};
        progress->done[key.queue] = 0;
        if (!key.count)
            continue;
        progress->done[key.reading_queue] = 0;
        add_claim(&proof->wave, claim_of(key, facts->list.items[i].age));
    }
    facts->list.count = 0;
    return true;
}

// Whether another operation's claims fit, so that none is forgotten.
static bool has_room(struct proof *proof) {
    if (proof->wave.count > MAX_CLAIMS - MAX_REGISTER_USES)
        drop_settled_claims(&proof->wave, &proof->progress);
    return proof->wave.count <= MAX_CLAIMS - MAX_REGISTER_USES;
}

// Merges the state after going to LDS with that after going elsewhere, which also covers a mixture of lanes.
static bool issue_flat(struct proof *proof, const struct instruction_event *event, struct flow_facts *facts) {
    drop_settled_claims(&proof->wave, &proof->progress);
    struct progress progress = proof->progress;
    struct wave_claims wave;
    size_t size = offsetof(struct wave_claims, claims) + proof->wave.count * sizeof(struct claim);
    memcpy(&wave, &proof->wave, size);
    issue_and_claim(&proof->wave, &proof->progress, proof->limits, event, ALL_LANES, NULL);
    if (!save_state(proof, facts))
        return false;
    proof->progress = progress;
    memcpy(&proof->wave, &wave, size);
    issue_and_claim(&proof->wave, &proof->progress, proof->limits, event, 0, NULL);
    return save_state(proof, facts) && load_state(proof, facts);
}

static bool has_lds_in_flight(const struct proof *proof) {
    return is_busy(&proof->progress, QUEUE_LDS) || is_busy(&proof->progress, QUEUE_FLAT_LDS);
}

// Returns false if the instruction may give a finding. `room` is an empty set of facts, for its own use.
static bool follow_instruction(struct proof *proof, const struct flow_instruction *next,
                               struct flow_facts *room) {
    struct entry entry = {0};
    const struct instruction_event event = {.instruction = &next->instruction,
                                            .uses = &next->uses,
                                            .pc = next->pc,
                                            .exec = ALL_LANES,
                                            .note = &entry};
    describe_for_waits(proof->dispatch, &event, &entry);
    if (entry.waits) {
        apply_wait(&proof->progress, entry.wait);
        drop_settled_claims(&proof->wave, &proof->progress);
        return true;
    }
    if (next->instruction.opcode == OP_S_BARRIER)
        return !has_lds_in_flight(proof);
    if (may_conflict(&proof->wave, &entry.used, &entry.written) &&
        find_conflict(proof->dispatch, &proof->wave, &proof->progress, &event, entry.may_go_to_lds).claim)
        return false;
    if (!entry.is_operation)
        return true;
    if ((entry.uses_lds && entry.queue == QUEUE_VECTOR_MEMORY) || !has_room(proof))
        return false;
    if (entry.may_go_to_lds)
        return issue_flat(proof, &event, room);
    issue_and_claim(&proof->wave, &proof->progress, proof->limits, &event, 0, NULL);
    return true;
}

static bool follow_block(void *context, const struct flow_block *block, struct flow_facts *facts) {
    struct proof *proof = context;
    if (!load_state(proof, facts))
        return false;
    for (uint32_t number = block->first; number < block->end; number++) {
        const struct flow_instruction *next = flow_fetch(proof->graph, number);
        if (!next || !follow_instruction(proof, next, facts))
            return false;
    }
    // A wave that has ended no longer holds up a barrier.
    return !(block->may_end_wave && has_lds_in_flight(proof)) && save_state(proof, facts);
}

bool prove_waits(void *run, const struct dispatch *dispatch, struct flow_graph *graph) {
    (void)run;
    struct proof proof; // load_state fills in the rest
    proof.dispatch = dispatch;
    proof.graph = graph;
    proof.limits = decode_wait(dispatch->target, UINT16_MAX);
    return flow_solve(graph, follow_block, &proof);
}
