#include "sim/exec/observe/finding_list.h"

#include "sim/exec/worker.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_SIZE = sizeof((gcnsim_finding *)0)->message };

// Recursion has too many paths to keep apart, so only the innermost calls count.
static size_t distinguishing_calls(const struct callers *callers) {
    enum { MOST_COMPARED = 8 };
    return min_u64(callers->count, MOST_COMPARED);
}

void list_callers(const struct wave *wave, uint64_t step, struct callers *callers) {
    const size_t registers_size = sizeof callers->stack_registers[0];
    callers->count = calls_at_step(&wave->call_stack, step);
    memcpy(callers->stack_registers[0], &wave->registers[STACK_POINTER_SGPR], registers_size);
    for (size_t i = 0; i < callers->count; i++) {
        const struct call *call = &wave->call_stack.calls[callers->count - 1 - i];
        callers->pcs[i] = call->pc - dispatch_of(wave)->code_base;
        memcpy(callers->stack_registers[i + 1], call->stack_registers, registers_size);
    }
}

static uint64_t hash_of_calls(const struct callers *callers) {
    uint64_t hash = 0;
    for (size_t i = 0; i < distinguishing_calls(callers); i++)
        hash = add_to_hash(hash, callers->pcs[i]);
    return hash;
}

// Findings about the whole run share an address, so their messages tell them apart.
static bool is_same_finding(const void *item, const void *key) {
    const struct finding_record *a = item, *b = key;
    return a->pc == b->pc && a->has_wave == b->has_wave && !compare_rules(&a->rule, &b->rule) &&
           (a->has_wave || !strcmp(a->message, b->message));
}

static uint64_t hash_of(const struct finding_record *record) {
    return record->has_wave ? record->pc + hash_of_calls(record->callers)
                            : hash_bytes(record->message, strlen(record->message));
}

void finding_list_clear(struct finding_list *list) {
    arena_free(&list->arena);
    free(list->records.entries);
    list->records = (struct hash_map){0};
    list->newest = NULL;
    list->is_out_of_memory = false;
}

// Counts the finding, and keeps its details if it is the first or comes from a lower workgroup.
static bool add_record(struct finding_list *list, struct finding_record found) {
    struct finding_record *record = hash_map_find(&list->records, hash_of(&found), is_same_finding, &found);
    if (record && found.group >= record->group) {
        record->count++;
        return true;
    }
    found.message = arena_text(&list->arena, found.message, strlen(found.message));
    struct callers *callers = arena_allocate(&list->arena, 1, sizeof *callers);
    if (!found.message || !callers)
        return false;
    *callers = *found.callers;
    found.callers = callers;
    found.next = record ? record->next : list->newest;
    found.count = record ? record->count + 1 : 1;
    if (!record) {
        record = arena_allocate(&list->arena, 1, sizeof *record);
        if (!record || !hash_map_put(&list->records, hash_of(&found), is_same_finding, &found, record))
            return false;
        list->newest = record;
    }
    *record = found;
    return true;
}

static void keep_record(struct finding_list *list, const struct finding_record *found) {
    pthread_mutex_lock(&list->lock);
    list->is_out_of_memory |= !add_record(list, *found);
    pthread_mutex_unlock(&list->lock);
}

static struct finding_record record_of(const struct finding_site *site, struct callers *callers) {
    const struct workgroup *group = site->wave->group;
    list_callers(site->wave, site->step, callers);
    return (struct finding_record){.rule = site->rule,
                                   .pc = site->pc - dispatch_of(site->wave)->code_base,
                                   .callers = callers,
                                   .cause = site->cause,
                                   .has_wave = true,
                                   .group = group->index,
                                   .workgroup = {group->id[0], group->id[1], group->id[2]},
                                   .wave = site->wave->index,
                                   .lanes = site->lanes,
                                   .step = site->step,
                                   .buffer = site->buffer,
                                   .subject = site->subject};
}

bool count_known_finding(struct finding_site site) {
    struct finding_list *list = dispatch_of(site.wave)->findings;
    struct callers callers;
    struct finding_record found = record_of(&site, &callers);
    pthread_mutex_lock(&list->lock);
    struct finding_record *known = hash_map_find(&list->records, hash_of(&found), is_same_finding, &found);
    bool is_known = known && known->group <= found.group;
    if (is_known)
        known->count++;
    pthread_mutex_unlock(&list->lock);
    return is_known;
}

void note_finding(struct finding_site site, const char *format, ...) {
    if (count_known_finding(site))
        return;
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    append_lane_name(site.wave, site.lanes, message, sizeof message);
    struct callers callers = {0};
    struct finding_record found = record_of(&site, &callers);
    found.message = message;
    keep_record(dispatch_of(site.wave)->findings, &found);
}

void note_run_finding(const struct dispatch *dispatch, struct rule rule, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    keep_record(dispatch->findings, &(struct finding_record){.rule = rule,
                                                             .pc = dispatch->entry - dispatch->code_base,
                                                             .callers = &(struct callers){0},
                                                             .message = message});
}
