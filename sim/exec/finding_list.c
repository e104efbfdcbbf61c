#include "sim/exec/finding_list.h"

#include "sim/exec/worker.h"

#include <stdarg.h>
#include <stdio.h>

// Returns NULL if there is no room.
static struct group_finding *add_item(struct finding_list *list, gcnsim_severity severity) {
    bool is_warning = severity == GCNSIM_SEVERITY_WARNING;
    list->has_errors |= !is_warning;
    if (list->count == MAX_LISTED_FINDINGS || (is_warning && list->warning_count == MAX_LISTED_WARNINGS)) {
        list->left_out++;
        return NULL;
    }
    list->warning_count += is_warning;
    struct group_finding *item = &list->items[list->count++];
    *item = (struct group_finding){.group = UINT64_MAX};
    return item;
}

static struct group_finding *find_item(struct finding_list *list, const struct finding_site *site) {
    uint64_t pc = site->pc - dispatch_of(site->wave)->code_base;
    for (size_t i = 0; i < list->count; i++) {
        const gcnsim_finding *finding = &list->items[i].finding;
        if (finding->pc == pc && finding->has_wave && finding->severity == site->severity &&
            !strcmp(finding->check, site->check))
            return &list->items[i];
    }
    return NULL;
}

bool count_known_finding(struct finding_site site) {
    struct finding_list *list = dispatch_of(site.wave)->findings;
    pthread_mutex_lock(&list->lock);
    struct group_finding *item = find_item(list, &site);
    bool is_known = item && item->group <= site.wave->group->index;
    if (is_known)
        item->finding.count++;
    pthread_mutex_unlock(&list->lock);
    return is_known;
}

void note_finding(struct finding_site site, const char *format, ...) {
    struct finding_list *list = dispatch_of(site.wave)->findings;
    pthread_mutex_lock(&list->lock);
    struct group_finding *item = find_item(list, &site);
    if (!item)
        item = add_item(list, site.severity);
    if (item && site.wave->group->index < item->group) {
        item->group = site.wave->group->index;
        item->finding = (gcnsim_finding){.check = site.check,
                                         .severity = site.severity,
                                         .lanes = site.lanes,
                                         .count = item->finding.count};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(item->finding.message, sizeof item->finding.message, format, arguments);
        va_end(arguments);
        place_finding(site.wave, site.pc, site.step, &item->finding);
    }
    if (item)
        item->finding.count++;
    pthread_mutex_unlock(&list->lock);
}

void note_run_finding(const struct dispatch *dispatch, const char *check, gcnsim_severity severity,
                      const char *format, ...) {
    struct finding_list *list = dispatch->findings;
    pthread_mutex_lock(&list->lock);
    struct group_finding *item = add_item(list, severity);
    if (item) {
        item->finding = (gcnsim_finding){
            .check = check, .severity = severity, .pc = dispatch->entry - dispatch->code_base, .count = 1};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(item->finding.message, sizeof item->finding.message, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_unlock(&list->lock);
}
