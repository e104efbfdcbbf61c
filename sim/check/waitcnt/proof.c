// Proves that no path lacks a wait. It follows a wave that stands for all: each flat instruction goes to both
// kinds of memory, and an operation is in flight if it is on any path.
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

// That wave has two lanes, which stand for all that may be active and all that are sure to be idle.
enum { ACTIVE_LANES = 1, IDLE_LANES = 2 };

// A fact's certainties are its claim's masks.
enum { COVERING, AVOIDING };

static const enum queue lds_queues[] = {QUEUE_LDS, QUEUE_FLAT_LDS};

struct proof {
    const struct dispatch *dispatch;
    struct flow_graph *graph;
    struct wait limits;
    uint64_t idle_successor; // the PC at which the last block goes on only if EXEC is 0; or 0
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
    return (struct flow_fact){key.bits,
                              age_of(progress, claim->ticket),
                              {[COVERING] = claim->masks.covering, [AVOIDING] = claim->masks.avoiding}};
}

static uint64_t lanes_of(const struct claim *claim) {
    return claim->masks.avoiding & pair_bit(REG_EXEC) ? IDLE_LANES : ALL_LANES;
}

static struct claim claim_of(const struct flow_fact *fact) {
    union claim_key key = {.bits = fact->key};
    struct claim claim = {.footprint = {0, {key.file, key.first, key.count}, key.halves},
                          .ticket = {ISSUED_BEFORE - fact->age, key.queue},
                          .reading = {ISSUED_BEFORE - key.reading_age, key.reading_queue},
                          .is_source = key.is_source,
                          .masks = {fact->certainties[COVERING], fact->certainties[AVOIDING]}};
    claim.footprint.lanes = lanes_of(&claim);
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
            !add_flow_fact(facts, (struct flow_fact){.key = key.bits}))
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
        add_claim(&proof->wave, claim_of(&facts->list.items[i]));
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

static void issue_in_active_lanes(struct proof *proof, const struct instruction_event *event,
                                  uint64_t flat_lds_lanes) {
    struct claim *claim = proof->wave.claims + proof->wave.count;
    issue_and_claim(&proof->wave, &proof->progress, proof->limits, event, flat_lds_lanes, NULL);
    for (; claim < proof->wave.claims + proof->wave.count; claim++) {
        claim->masks.covering = has_lanes(claim->footprint.reg) ? pair_bit(REG_EXEC) : 0;
        claim->footprint.lanes = ALL_LANES;
    }
}

// Merges the state after going to LDS with that after going elsewhere, which also covers a mixture of lanes.
static bool issue_flat(struct proof *proof, const struct instruction_event *event, struct flow_facts *facts) {
    drop_settled_claims(&proof->wave, &proof->progress);
    struct progress progress = proof->progress;
    struct wave_claims wave;
    size_t size = offsetof(struct wave_claims, claims) + proof->wave.count * sizeof(struct claim);
    memcpy(&wave, &proof->wave, size);
    issue_in_active_lanes(proof, event, ACTIVE_LANES);
    if (!save_state(proof, facts))
        return false;
    proof->progress = progress;
    memcpy(&proof->wave, &wave, size);
    issue_in_active_lanes(proof, event, 0);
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
                                            .exec = ACTIVE_LANES,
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
    issue_in_active_lanes(proof, &event, 0);
    return true;
}

static void follow_scalar_results(struct proof *proof, const struct flow_instruction *next) {
    const struct register_list *writes = &next->uses.writes;
    bool has_any = false;
    for (unsigned i = 0; i < writes->count; i++)
        has_any |= writes->registers[i].file == GCNSIM_FILE_SCALAR;
    for (struct claim *claim = proof->wave.claims; has_any && claim < proof->wave.claims + proof->wave.count;
         claim++) {
        if (!has_lanes(claim->footprint.reg))
            continue;
        follow_masks(&claim->masks, &next->instruction, writes);
        claim->footprint.lanes = lanes_of(claim);
    }
}

static uint64_t idle_successor_of(const struct flow_instruction *last) {
    enum isa_opcode opcode = last->instruction.opcode;
    uint64_t next = last->pc + last->instruction.size, target = next;
    if (opcode == OP_S_CBRANCH_EXECZ || opcode == OP_S_CBRANCH_EXECNZ)
        instruction_branch_target(&last->instruction, last->pc, &target);
    return target == next ? 0 : opcode == OP_S_CBRANCH_EXECZ ? target : next;
}

static bool follow_block(void *context, const struct flow_block *block, struct flow_facts *facts) {
    struct proof *proof = context;
    if (!load_state(proof, facts))
        return false;
    for (uint32_t number = block->first; number < block->end; number++) {
        const struct flow_instruction *next = flow_fetch(proof->graph, number);
        if (!next || !follow_instruction(proof, next, facts))
            return false;
        follow_scalar_results(proof, next);
        proof->idle_successor = idle_successor_of(next);
    }
    // A wave that has ended no longer holds up a barrier.
    return !(block->may_end_wave && has_lds_in_flight(proof)) && save_state(proof, facts);
}

// If EXEC is 0 though it covers an operation's lanes, the operation had none.
static bool follow_edge(void *context, const struct flow_block *next, struct flow_fact *fact) {
    const struct proof *proof = context;
    union claim_key key = {.bits = fact->key};
    if (next->pc != proof->idle_successor || key.file == GCNSIM_FILE_SCALAR)
        return true;
    fact->certainties[AVOIDING] |= pair_bit(REG_EXEC);
    return !(fact->certainties[COVERING] & pair_bit(REG_EXEC));
}

bool prove_waits(void *run, const struct dispatch *dispatch, struct flow_graph *graph) {
    (void)run;
    struct proof proof; // load_state fills in the rest
    proof.dispatch = dispatch;
    proof.graph = graph;
    proof.limits = decode_wait(dispatch->target, UINT16_MAX);
    return flow_solve(graph, &(struct flow_analysis){follow_block, follow_edge, &proof});
}
