#include "sim/exec/observe/finding_list.h"

#include "sim/exec/worker.h"
#include "sim/support/list.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_SIZE = sizeof((gcnsim_finding *)0)->message };

// Findings about the whole run share an address, so their messages tell them apart.
static int compare_records(const void *left, const void *right) {
    const struct finding_record *a = left, *b = right;
    int order = compare_numbers(a->pc, b->pc);
    order = order ? order : a->has_wave - b->has_wave;
    order = order ? order : compare_rules(&a->rule, &b->rule);
    return order || a->has_wave ? order : strcmp(a->message, b->message);
}

static void free_record(void *record) {
    free(((struct finding_record *)record)->message);
    free(record);
}

void finding_list_clear(struct finding_list *list) {
    tdestroy(list->tree, free_record);
    list->tree = list->newest = NULL;
    list->count = 0;
    list->is_out_of_memory = false;
}

static struct finding_record *find_record(struct finding_list *list, const struct finding_record *key) {
    struct finding_record **node = (struct finding_record **)tfind(key, &list->tree, compare_records);
    return node ? *node : NULL;
}

static bool add_record(struct finding_list *list, const struct finding_record *found) {
    struct finding_record *record = malloc(sizeof *record);
    if (!record)
        return false;
    *record = *found;
    record->message = strdup(found->message);
    if (!record->message || !tsearch(record, &list->tree, compare_records)) {
        free_record(record);
        return false;
    }
    record->next = list->newest;
    list->newest = record;
    list->count++;
    return true;
}

static bool update_record(struct finding_record *record, struct finding_record found) {
    record->count++;
    if (found.group >= record->group)
        return true;
    found.message = strdup(found.message);
    if (!found.message)
        return false;
    free(record->message);
    found.next = record->next;
    found.count = record->count;
    *record = found;
    return true;
}

static void keep_record(struct finding_list *list, const struct finding_record *found) {
    pthread_mutex_lock(&list->lock);
    struct finding_record *known = find_record(list, found);
    list->is_out_of_memory |= !(known ? update_record(known, *found) : add_record(list, found));
    pthread_mutex_unlock(&list->lock);
}

static struct finding_record record_of(const struct finding_site *site) {
    const struct workgroup *group = site->wave->group;
    return (struct finding_record){.rule = site->rule,
                                   .pc = site->pc - dispatch_of(site->wave)->code_base,
                                   .cause = site->cause,
                                   .count = 1,
                                   .has_wave = true,
                                   .group = group->index,
                                   .workgroup = {group->id[0], group->id[1], group->id[2]},
                                   .wave = site->wave->index,
                                   .lanes = site->lanes,
                                   .step = site->step,
                                   .buffer = site->buffer};
}

bool count_known_finding(struct finding_site site) {
    struct finding_list *list = dispatch_of(site.wave)->findings;
    struct finding_record found = record_of(&site);
    pthread_mutex_lock(&list->lock);
    struct finding_record *known = find_record(list, &found);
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
    struct finding_record found = record_of(&site);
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
                                                             .count = 1,
                                                             .message = message});
}
