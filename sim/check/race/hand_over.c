// Judges whether the value of another compute unit's write reaches an access that is ordered after it.
//
// The order is coarse, and relaxed atomics need no fences unless they carry a message. So an access that
// could not race is judged only if a flag is evident: its workgroup has tested the very word that the writer
// changed last.
#include "sim/check/memory_checks.h"
#include "sim/check/race/race.h"
#include "sim/exec/observe/finding_list.h"

#include <stdio.h>

#define MISSING_RELEASE ERROR_RULE("race", "missing-release")
#define MISSING_ACQUIRE ERROR_RULE("race", "missing-acquire")
#define NARROW_SCOPE ERROR_RULE("race", "narrow-scope")

enum { WIDEST_FLAG = 1024 }; // bytes; lanes that scatter further say nothing about the words between them

// An earlier write, and the access of the visit to some of its bytes.
struct meeting {
    struct visit *visit;
    const struct line *line;
    const struct touch *write;
    uint64_t address;
    const struct publication *publication; // the writer's
    bool is_uncached;
};

static bool has_seen(const struct group_fences *fences, uint64_t address, uint64_t widest, uint64_t after) {
    for (unsigned i = 0; i < min_u64(fences->flag_count, SEEN_FLAGS); i++) {
        const struct seen_flag *flag = &fences->flags[i];
        uint64_t size = flag->end - flag->start;
        if (address - flag->start < size && size <= widest && flag->launch_time >= after)
            return true;
    }
    return false;
}

static bool is_a_flag(const struct meeting *meeting) {
    return has_seen(&meeting->visit->group->fences, meeting->address, UINT64_MAX, 0);
}

static bool precedes_a_flag(const struct meeting *meeting) {
    const struct touch *write = meeting->write;
    return meeting->publication->flag_time > write->timestamp.group_time &&
           meeting->publication->flag_pc != write->pc;
}

static bool has_evident_flag(const struct meeting *meeting) {
    return precedes_a_flag(meeting) &&
           has_seen(&meeting->visit->group->fences, meeting->publication->flag_address, WIDEST_FLAG,
                    meeting->write->timestamp.launch_time + UINT64_C(1));
}

static bool needs_write_back(const struct meeting *meeting) {
    return meeting->write->path != PATH_COHERENT && !meeting->is_uncached;
}

static bool is_released(const struct meeting *meeting) {
    const struct publication *publication = meeting->publication;
    struct timestamp write = meeting->write->timestamp;
    const struct shared_progress *released = &publication->waves[write.wave].released;
    uint32_t time = write.group_time;
    if (publication->flag_time > time + write.extension && publication->flag_wave == write.wave)
        time += write.extension;
    return time <= (needs_write_back(meeting) ? released->written_back : released->completed);
}

static bool has_reached(const struct meeting *meeting, enum acquire_stage stage) {
    const struct group_order *order = &meeting->visit->group->order;
    struct acquisition acquired = order->waves[meeting->visit->touch.timestamp.wave].remote[stage];
    if (meeting->write->kind == TOUCH_WRITE)
        acquired.channels &= meeting->publication->channels;
    return was_released_to(order->launch, acquired, meeting->write->timestamp);
}

// Returns what keeps the load from seeing the write, if anything. Compilers use scalar loads after an
// acquire, which does not touch the scalar cache. That is safe until the line is loaded before a write.
static enum fence_fault find_stale_cache(const struct meeting *meeting) {
    const struct visit *visit = meeting->visit;
    enum cache_path path = visit->touch.path;
    if (!visit->note->is_load || path == PATH_COHERENT || meeting->is_uncached ||
        (path == PATH_SCALAR && has_reached(meeting, STAGE_SCALAR_VISIBLE)))
        return FAULT_NONE;
    if (path == PATH_SCALAR && meeting->line->is_stale_in_scalar_cache)
        return FAULT_SCALAR_CACHE;
    if (!has_reached(meeting, STAGE_VISIBLE))
        return has_reached(meeting, STAGE_IN_OWN_L1) ? FAULT_NARROW_INVALIDATION : FAULT_NO_INVALIDATION;
    bool needs_own = visit->group->fences.launch->splits_workgroups && path == PATH_CACHED;
    return needs_own && !has_reached(meeting, STAGE_IN_OWN_L1) ? FAULT_SPLIT_INVALIDATION : FAULT_NONE;
}

static enum fence_fault fault_of_release(const struct meeting *meeting) {
    static const enum fence_fault faults[] = {[WRITE_BACK_ABSENT] = FAULT_NO_WRITE_BACK,
                                              [WRITE_BACK_NARROW] = FAULT_NARROW_WRITE_BACK,
                                              [WRITE_BACK_IN_FLIGHT] = FAULT_WRITE_BACK_IN_FLIGHT};
    return needs_write_back(meeting) ? faults[meeting->publication->write_back] : FAULT_WRITE_IN_FLIGHT;
}

// Notes a fault of the writer's half or the reader's. Returns the bytes that it concerns.
static uint64_t note_fault(const struct meeting *meeting, enum fence_fault fault, struct rule rule) {
    struct visit *visit = meeting->visit;
    if (!fault)
        return 0;
    unsigned half = fault >= FIRST_READER_FAULT;
    struct broken_hand_over *broken = &visit->broken[half];
    if (!(visit->broken_halves >> half & 1) || rule.severity > broken->rule.severity)
        *broken = (struct broken_hand_over){fault, rule, *meeting->write, meeting->address,
                                            meeting->publication->flag_pc};
    visit->broken_halves |= 1U << half;
    return meeting->write->bytes & visit->touch.bytes;
}

static bool starts_compare_swap_loop(const struct visit *visit) {
    struct race_group *group = visit->group;
    return uses_of_load(group->run->dispatch, &group->thread->purposes, visit->touch.pc, NO_STORE) &
           USE_EXPECTED;
}

static uint64_t judge_plain_load(const struct meeting *meeting) {
    struct visit *visit = meeting->visit;
    const struct touch *write = meeting->write;
    bool is_data = write->kind == TOUCH_WRITE ? meeting->publication->flag_time != write->timestamp.group_time
                                              : precedes_a_flag(meeting);
    bool lacks_release = is_data && !is_released(meeting);
    enum fence_fault stale = find_stale_cache(meeting);
    if ((!lacks_release && !stale) || is_a_flag(meeting))
        return 0;
    struct race_group *group = visit->group;
    const struct dispatch *dispatch = group->run->dispatch;
    bool is_evident = has_evident_flag(meeting);
    if (write->kind == TOUCH_COMPARE_SWAP && !is_evident)
        return 0;
    // Such a loop gets over a stale value, but not over a store that arrives after it.
    if (starts_compare_swap_loop(visit))
        return lacks_release && is_evident && write->is_store
                   ? note_fault(meeting, fault_of_release(meeting), MISSING_RELEASE)
                   : 0;
    // Without a flag, the load is no worse than if nothing ordered it.
    struct rule as_race = rule_of_global_race(dispatch, &group->thread->purposes, &visit->touch,
                                              &(struct conflict){.other = *write});
    bool is_error = is_evident || as_race.severity == GCNSIM_SEVERITY_ERROR;
    return note_fault(meeting, lacks_release ? fault_of_release(meeting) : FAULT_NONE,
                      is_error ? MISSING_RELEASE : as_race) |
           note_fault(meeting, stale, is_error ? MISSING_ACQUIRE : as_race);
}

static bool lacks_evident_release(const struct meeting *meeting) {
    return !is_released(meeting) && has_evident_flag(meeting) && !is_a_flag(meeting);
}

// An atomic load, or an atomic that returns a value.
static uint64_t judge_atomic_read(const struct meeting *meeting, bool is_after) {
    const struct visit *visit = meeting->visit;
    const struct race_note *note = visit->note;
    const struct touch *write = meeting->write;
    uint64_t bytes = 0;
    bool is_cached_load = note->is_load && visit->touch.path != PATH_COHERENT && !meeting->is_uncached;
    if (is_cached_load && !note->loop_invalidates && (!is_after || find_stale_cache(meeting)))
        bytes = note_fault(meeting, FAULT_NARROW_LOAD, NARROW_SCOPE);
    if (is_after && is_released(meeting))
        return bytes;
    bool is_data = needs_write_back(meeting)         ? !note->spins
                   : visit->touch.kind == TOUCH_POLL ? note->reads_data
                                                     : write->kind == TOUCH_WRITE && !note->reads_flag;
    if (is_after && is_data && lacks_evident_release(meeting))
        return bytes | note_fault(meeting, fault_of_release(meeting), MISSING_RELEASE);
    bool is_narrow_atomic = write->kind == TOUCH_ATOMIC && write->path == PATH_PAST_L1;
    if (needs_write_back(meeting) && (note->spins || is_narrow_atomic) &&
        !write_back_follows(visit->group->run->dispatch, &visit->group->thread->purposes, write->pc))
        bytes |= note_fault(meeting, FAULT_NARROW_STORE, NARROW_SCOPE);
    return bytes;
}

// With several L2 caches an atomic never follows a plain store safely without a release, whatever the flag.
static bool updates_unreleased_store(const struct meeting *meeting) {
    const struct visit *visit = meeting->visit;
    bool is_update = visit->touch.kind == TOUCH_ATOMIC || visit->touch.kind == TOUCH_COMPARE_SWAP;
    if (!is_update || visit->note->is_store || visit->note->spins || meeting->write->kind != TOUCH_WRITE ||
        !needs_write_back(meeting) || is_released(meeting))
        return false;
    struct race_group *group = visit->group;
    return rule_of_global_race(group->run->dispatch, &group->thread->purposes, &visit->touch,
                               &(struct conflict){.other = *meeting->write})
               .severity == GCNSIM_SEVERITY_ERROR;
}

static uint64_t judge_between_groups(const struct meeting *meeting, bool is_after) {
    const struct visit *visit = meeting->visit;
    // The device library's malloc passes blocks and its own records on with relaxed atomics.
    if (meeting->address - ADDRESS_DEVICE_HEAP < HEAP_RECORD_SIZE + LARGEST_HEAP_SIZE &&
        visit->touch.kind != TOUCH_READ)
        return 0;
    if (is_after && updates_unreleased_store(meeting))
        return note_fault(meeting, fault_of_release(meeting), MISSING_RELEASE);
    if (visit->touch.kind == TOUCH_POLL || visit->note->is_returning_atomic)
        return judge_atomic_read(meeting, is_after);
    if (!is_after)
        return 0;
    if (visit->touch.kind == TOUCH_READ)
        return judge_plain_load(meeting);
    // A store that arrives late undoes this one.
    bool is_lost = meeting->write->kind == TOUCH_WRITE && lacks_evident_release(meeting);
    return is_lost ? note_fault(meeting, fault_of_release(meeting), MISSING_RELEASE) : 0;
}

// The waves of a split workgroup share an L2 cache, but no L1.
static uint64_t judge_within_group(const struct meeting *meeting, bool is_after) {
    const struct visit *visit = meeting->visit;
    struct race_group *group = visit->group;
    struct timestamp write = meeting->write->timestamp;
    bool is_cached = visit->touch.path == PATH_CACHED && !meeting->is_uncached;
    bool is_stale =
        is_cached &&
        (!is_after || write.group_time > group->fences.waves[visit->touch.timestamp.wave].invalidated_until);
    if (visit->touch.kind == TOUCH_POLL)
        return is_stale && !visit->note->loop_invalidates
                   ? note_fault(meeting, FAULT_NARROW_LOAD, NARROW_SCOPE)
                   : 0;
    if (visit->touch.kind != TOUCH_READ || !is_after || is_a_flag(meeting) || starts_compare_swap_loop(visit))
        return 0;
    bool is_in_flight = write.group_time > group->fences.waves[write.wave].shared_until;
    return note_fault(meeting, is_in_flight ? FAULT_SPLIT_WAIT : FAULT_NONE, MISSING_RELEASE) |
           note_fault(meeting, is_stale ? FAULT_SPLIT_INVALIDATION : FAULT_NONE, MISSING_ACQUIRE);
}

static uint64_t judge(struct visit *visit, const struct line *line, const struct touch *write,
                      uint64_t address, const struct region *region) {
    struct race_group *group = visit->group;
    bool is_foreign = write->timestamp.group != group->order.index;
    // Scalar writes are not followed, and a value that several workgroups wrote may come from any of them.
    if (write->path == PATH_SCALAR || write->is_shared ||
        (!is_foreign && !group->run->fences.splits_workgroups))
        return 0;
    struct meeting meeting = {visit,
                              line,
                              write,
                              address,
                              publication_of(&group->run->fences, write->timestamp.group),
                              region->is_uncached};
    bool is_after = is_ordered(&group->order, visit->touch.timestamp.wave, write->timestamp);
    return is_foreign ? judge_between_groups(&meeting, is_after) : judge_within_group(&meeting, is_after);
}

uint64_t check_hand_overs(struct visit *visit, struct line *line, uint64_t base,
                          const struct region *region) {
    struct race_group *group = visit->group;
    const struct touch *touch = &visit->touch, *touches = group->run->history.touches;
    bool acquires = touch->kind == TOUCH_POLL || visit->note->is_returning_atomic;
    uint64_t broken = 0, overwritten = 0;
    spin_lock(&line->is_locked, group->run->history.needs_locks);
    for (uint32_t entry = line->first; entry; entry = touches[entry].next) {
        const struct touch *past = &touches[entry];
        // The newest come first. An atomic store leaves the entries of older writes in the list.
        uint64_t common = past->bytes & touch->bytes, current = common & ~overwritten;
        overwritten |= past->is_store ? past->bytes : 0;
        bool is_own =
            past->timestamp.group == group->order.index && past->timestamp.wave == touch->timestamp.wave;
        if (!common || past->kind == TOUCH_READ || is_own)
            continue;
        if (current)
            broken |= judge(visit, line, past, base + first_lane(current), region) & current;
        if (acquires && past->kind == TOUCH_WRITE)
            publish_store(&group->fences, past->timestamp, base + first_lane(common), past->pc);
    }
    spin_unlock(&line->is_locked);
    return broken;
}

struct advice {
    char text[200];
};

// Says what is wrong with the writer's half, and how to mend it.
static struct advice advise_writer(const struct dispatch *dispatch, const struct broken_hand_over *broken) {
    static const char *const texts[][2] = {
        [FAULT_WRITE_IN_FLIGHT] = {"is not waited for", "__threadfence() or s_waitcnt vmcnt(0)"},
        [FAULT_NO_WRITE_BACK] = {"is not written back from L2",
                                 "__threadfence(), or buffer_wbl2 sc1 and s_waitcnt vmcnt(0),"},
        [FAULT_NARROW_WRITE_BACK] = {"is written back at too narrow a scope", "buffer_wbl2 sc1"},
        [FAULT_WRITE_BACK_IN_FLIGHT] =
            {"has a buffer_wbl2 that is not waited for (LLVM 22 can omit the wait)", "s_waitcnt vmcnt(0)"},
    };
    struct advice advice;
    if (broken->fault == FAULT_NARROW_STORE)
        snprintf(advice.text, sizeof advice.text,
                 "may stay in that workgroup's L2; make it an atomic store of device scope (sc1)");
    else if (broken->fault == FAULT_SPLIT_WAIT)
        snprintf(
            advice.text, sizeof advice.text,
            "is not waited for, as tgsplit needs; put a workgroup fence or s_waitcnt vmcnt(0) before the "
            "barrier or flag");
    else
        snprintf(advice.text, sizeof advice.text, "%s; put %s before the flag at %.90s",
                 texts[broken->fault][0], texts[broken->fault][1],
                 mention_line(dispatch, dispatch->code_base + broken->flag_pc).text);
    return advice;
}

static struct advice advise_reader(const struct race_group *group, const struct broken_hand_over *broken) {
    const struct dispatch *dispatch = group->run->dispatch;
    bool has_l2 = has_several_l2(dispatch->target);
    char flag[100] = "is read";
    if (group->fences.flag_count)
        snprintf(flag, sizeof flag, "at %.80s has loaded",
                 mention_line(dispatch, dispatch->code_base + group->fences.flag_pc).text);
    struct advice advice;
    if (broken->fault == FAULT_NARROW_LOAD)
        snprintf(advice.text, sizeof advice.text,
                 "a cache may hide for ever; make the load volatile, or atomic with device scope (%s)",
                 has_l2 ? "sc1" : "glc");
    else if (broken->fault == FAULT_SCALAR_CACHE)
        snprintf(advice.text, sizeof advice.text,
                 "the scalar cache may hide, since no fence clears it; make the load volatile or atomic, or "
                 "put s_dcache_inv first");
    else if (broken->fault == FAULT_SPLIT_INVALIDATION)
        snprintf(
            advice.text, sizeof advice.text,
            "this wave's own L1 may hide under tgsplit; put a workgroup fence or %s after the barrier or "
            "flag",
            has_l2 ? "buffer_inv sc0" : invalidation_text(dispatch->target));
    else
        snprintf(advice.text, sizeof advice.text, "%s; put __threadfence() or %s after the flag %s",
                 broken->fault == FAULT_NARROW_INVALIDATION
                     ? "L2 may hide, since buffer_inv sc0 is too narrow"
                     : "a stale cache may hide",
                 invalidation_text(dispatch->target), flag);
    return advice;
}

// One fence mends all accesses that follow a flag, so its faults merge by the flag.
static uint64_t cause_of(const struct race_group *group, const struct broken_hand_over *broken) {
    switch (broken->fault) {
    case FAULT_NARROW_LOAD:
    case FAULT_SCALAR_CACHE: return CAUSE_IS_SOURCE_LINE;
    case FAULT_NARROW_STORE: return group->run->dispatch->code_base + broken->write.pc;
    case FAULT_SPLIT_WAIT:
    case FAULT_SPLIT_INVALIDATION: return group->barrier_pc;
    case FAULT_NO_INVALIDATION:
    case FAULT_NARROW_INVALIDATION:
        return group->fences.flag_count ? group->run->dispatch->code_base + group->fences.flag_pc
                                        : CAUSE_IS_SOURCE_LINE;
    default: return group->run->dispatch->code_base + broken->flag_pc;
    }
}

static void report(const struct visit *visit, const struct instruction_event *event,
                   const struct broken_hand_over *broken) {
    struct finding_site site = site_of(event, broken->rule, visit->broken_lanes);
    if (count_known_finding(site))
        return;
    const struct race_group *group = visit->group;
    const struct dispatch *dispatch = group->run->dispatch;
    const struct region *region = address_space_find(dispatch->memory, broken->address);
    site.cause = cause_of(group, broken);
    site.buffer = region->base;
    bool is_readers = broken->fault >= FIRST_READER_FAULT;
    bool is_scope = broken->fault == FAULT_NARROW_LOAD || broken->fault == FAULT_NARROW_STORE;
    note_finding(site, "%s: %s at %s needs the %s of %swave %u at %s, which %s",
                 is_scope     ? "too narrow a scope"
                 : is_readers ? "no acquire"
                              : "no release",
                 noun_for(dispatch, &visit->touch), mention_byte(region, broken->address).text,
                 noun_for(dispatch, &broken->write),
                 mention_other_group(&group->order, dispatch, broken->write.timestamp).text,
                 broken->write.timestamp.wave,
                 mention_line(dispatch, dispatch->code_base + broken->write.pc).text,
                 (is_readers ? advise_reader(group, broken) : advise_writer(dispatch, broken)).text);
}

void report_hand_overs(const struct visit *visit, const struct instruction_event *event) {
    FOR_EACH_LANE (half, visit->broken_halves)
        report(visit, event, &visit->broken[half]);
}
