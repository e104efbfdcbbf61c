#include "host/session/totals.h"

#include "host/base/text.h"
#include "host/report/findings.h"

#include <string.h>

void add_to_totals(struct run_totals *totals, const struct run_result *result) {
    const gcnsim_report *report = result->report;
    totals->wave_instructions += report->wave_instructions;
    totals->seconds += report->seconds;
    if (!totals->findings)
        totals->findings = json_array();
    for (size_t i = 0; i < report->finding_count; i++)
        json_array_append_new(totals->findings, finding_as_json(result->object, &report->findings[i]));
    struct words *known = &totals->approximate;
    for (size_t i = 0; i < report->approximate_count; i++) {
        size_t at = 0;
        while (at < known->count && strcmp(known->items[at], report->approximate[i]) != 0)
            at++;
        if (at == known->count)
            add_word(known, "%s", report->approximate[i]);
    }
}

void add_totals_to_json(json_t *json, const struct run_totals *totals) {
    json_t *approximate = json_array();
    for (size_t i = 0; i < totals->approximate.count; i++)
        json_array_append_new(approximate, json_text(totals->approximate.items[i]));
    json_object_set_new(json, "wave_instructions", json_integer((json_int_t)totals->wave_instructions));
    json_object_set_new(json, "seconds", json_real(totals->seconds));
    json_object_set_new(json, "approximate", approximate);
    json_object_set_new(json, "findings", totals->findings ? json_incref(totals->findings) : json_array());
}

void free_totals(struct run_totals *totals) {
    free_words(&totals->approximate);
    json_decref(totals->findings);
}
