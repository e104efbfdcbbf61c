// Finds the step that wrote a differing element on each side, and asks why.
#include "debug/diff/internal.h"
#include "host/data/values.h"

#include <string.h>

static struct pixel pixel_of_key(uint64_t key) {
    return (struct pixel){(uint32_t)key, (uint32_t)(key >> 32)};
}

static struct location register_at(const struct result *result, uint64_t offset) {
    gcnsim_register reg = {(gcnsim_register_file)result->address, (uint16_t)(offset / ROW_SIZE), 1};
    return (struct location){.reg = reg,
                             .lane = gcnsim_has_lanes(reg) ? offset % ROW_SIZE / DWORD : GCNSIM_EVERY_LANE};
}

static void name_export(const struct diff *diff, const struct result *result, uint64_t offset,
                        char text[2 * NAME_SIZE]) {
    uint64_t key = offset / EXPORT_SIZE;
    char item[LANE_TEXT_SIZE], channel[] = {'.', "xyzw"[offset % EXPORT_SIZE / DWORD], '\0'};
    if (diff->is_by_pixel)
        snprintf(item, sizeof item, "pixel %u,%u", pixel_of_key(key).x, pixel_of_key(key).y);
    else if (!*name_item(diff->sides[0].stage, key, item) && !*name_item(diff->sides[1].stage, key, item))
        snprintf(item, sizeof item, "workgroup %" PRIu64 ", lane %" PRIu64, key / GCNSIM_LANES,
                 key % GCNSIM_LANES);
    snprintf(text, 2 * NAME_SIZE, "%s%s of %s", result->name, result->address == TARGET_VALID ? "" : channel,
             item);
}

void name_element(const struct diff *diff, const struct element *element, char text[2 * NAME_SIZE]) {
    const struct result *result = element->results[0] ? element->results[0] : element->results[1];
    uint64_t index = element->offset / element_size(element->type);
    if (result->kind == RESULT_EXPORT) {
        name_export(diff, result, element->offset, text);
    } else if (result->kind == RESULT_REGISTERS) {
        struct location location = register_at(result, element->offset);
        name_location(diff->sides[0].run, &location, text);
    } else if (strchr(result->name, ' ')) {
        snprintf(text, 2 * NAME_SIZE, "%s %" PRIu64 " of %s", element->type ? "element" : "dword", index,
                 result->name);
    } else {
        snprintf(text, 2 * NAME_SIZE, "%s[%" PRIu64 "]", result->name, index);
    }
}

gcnsim_status gather_evidence(const struct diff *diff, const struct side *side,
                              gcnsim_trace_position position, uint32_t lane, const struct location *location,
                              uint64_t seen_at, struct evidence *evidence, gcnsim_error *error) {
    const struct cursor *cursor = debugger_cursor(side->debugger);
    TRY(debugger_go_to(side->debugger, position, error));
    TRY(debugger_set_lane(side->debugger, lane, error));
    const struct listing_row *row = find_row(debugger_listing(side->debugger), cursor->state->pc);
    evidence->has_step = true;
    evidence->wave = cursor->wave;
    evidence->launch = side->run->number;
    evidence->step = cursor->position.step;
    evidence->lane = lane;
    evidence->line = row ? row->line : NULL;
    snprintf(evidence->instruction, sizeof evidence->instruction, "%s",
             cursor->next ? cursor->next->text : "");
    if (!location)
        return GCNSIM_OK;
    TRY(debugger_go_to(side->debugger, (gcnsim_trace_position){position.wave, seen_at}, error));
    return ask_why(side->debugger, location, diff->options->why_limit, &evidence->why, error);
}

static const gcnsim_access *find_store(const gcnsim_trace_step *step, gcnsim_trace_span span) {
    for (size_t i = step->access_count; i-- > 0;)
        if (step->accesses[i].is_write && touches(&step->accesses[i], span))
            return &step->accesses[i];
    return NULL;
}

static gcnsim_status explain_store(const struct diff *diff, const struct side *side,
                                   const struct result *result, const struct element *element,
                                   struct evidence *evidence, gcnsim_error *error) {
    struct location location = {
        .is_memory = true,
        .lane = GCNSIM_EVERY_LANE,
        .span = {GCNSIM_SPACE_GLOBAL, result->address + element->offset, element_size(element->type)}};
    // The element was written, so this ends at the latest at the run's first step.
    for (uint64_t order = page_at(result, element->offset)->last_write;; order--) {
        gcnsim_trace_step step;
        TRY(gcnsim_trace_read_step_in_order(side->trace, order, &step, error));
        const gcnsim_access *store =
            counts_wave(side, step.position.wave) ? find_store(&step, location.span) : NULL;
        if (store)
            return gather_evidence(diff, side, step.position, store->lane, &location, step.position.step + 1,
                                   evidence, error);
    }
}

static bool find_counted_wave(const struct side *side, size_t item, uint64_t *wave) {
    gcnsim_error ignored;
    return !gcnsim_trace_find_workgroup(side->trace, side->index,
                                        (uint32_t[3]){(uint32_t)(item / GCNSIM_LANES)}, wave, &ignored) &&
           counts_wave(side, *wave);
}

// As visible_fragment, among the workgroups that are compared.
static size_t counted_fragment(const struct side *side, struct pixel pixel) {
    size_t found = NO_ITEM;
    uint64_t wave;
    for (size_t item = 0; (item = next_fragment(side->stage, pixel, item)) != NO_ITEM; item++)
        if (find_counted_wave(side, item, &wave) &&
            (found == NO_ITEM || !is_discarded(side->stage, item) || is_discarded(side->stage, found)))
            found = item;
    return found;
}

static gcnsim_status explain_export(const struct diff *diff, const struct side *side, unsigned target,
                                    uint64_t offset, struct evidence *evidence, gcnsim_error *error) {
    const gcnsim_trace_exports *exports = diff->exports;
    uint64_t key = offset / EXPORT_SIZE, wave = 0;
    size_t item = diff->is_by_pixel ? counted_fragment(side, pixel_of_key(key)) : key;
    uint32_t lane = item % GCNSIM_LANES, channel = offset % EXPORT_SIZE / DWORD;
    bool has_wave = item != NO_ITEM && find_counted_wave(side, item, &wave);
    if (has_wave)
        TRY(gcnsim_trace_read_exports(side->trace, wave, diff->exports, error));
    if (!has_wave || !(exports->covered >> lane & 1)) {
        evidence->absence = "not covered";
        return GCNSIM_OK;
    }
    const gcnsim_trace_output *output = &exports->outputs[target][lane];
    struct location location = {.reg = output->sources[channel], .lane = lane};
    uint64_t step = output->steps[channel];
    if (!(exports->valid >> lane & 1) || target == TARGET_VALID) {
        evidence->absence = exports->valid >> lane & 1 ? NULL : "discarded";
        location.reg = exec_register();
        step = exports->valid_step;
    } else if (!(exports->targets >> target & 1) || !(output->value.channels >> channel & 1)) {
        evidence->absence = "not exported";
        return GCNSIM_OK;
    }
    return gather_evidence(diff, side, (gcnsim_trace_position){wave, step}, lane, &location, step, evidence,
                           error);
}

static gcnsim_status explain_register(const struct diff *diff, const struct side *side,
                                      struct location location, struct evidence *evidence,
                                      gcnsim_error *error) {
    gcnsim_trace_position end = {side->run->first_wave, UINT64_MAX};
    uint32_t lane = location.lane == GCNSIM_EVERY_LANE ? 0 : location.lane;
    TRY(gather_evidence(diff, side, end, lane, &location, end.step, evidence, error));
    if (!evidence->why.count || !has_writer(&evidence->why.items[0]))
        return GCNSIM_OK;
    return gather_evidence(diff, side, evidence->why.items[0].writer, lane, NULL, 0, evidence, error);
}

static gcnsim_status explain_side(const struct diff *diff, unsigned index, const struct element *element,
                                  struct evidence *evidence, gcnsim_error *error) {
    const struct side *side = &diff->sides[index];
    const struct result *own = element->results[index], *result = own ? own : element->results[!index];
    enum value_format guess = guess_format((uint32_t)element->values[0]);
    // An export may hold integers, which would read as denormals.
    bool has_integers = result->kind == RESULT_EXPORT && guess == FORMAT_I32 &&
                        guess_format((uint32_t)element->values[1]) == FORMAT_I32;
    if (element->type && !has_integers)
        format_value(element->type, &element->values[index], evidence->value);
    else
        format_bits(guess == guess_format((uint32_t)element->values[1]) ? guess : FORMAT_HEX,
                    element->values[index], evidence->value);
    if (result->kind == RESULT_REGISTERS)
        return explain_register(diff, side, register_at(result, element->offset), evidence, error);
    if (result->kind == RESULT_EXPORT) {
        if (!element->is_written[index])
            *evidence->value = '\0';
        return explain_export(diff, side, (unsigned)result->address, element->offset, evidence, error);
    }
    if (element->is_written[index])
        return explain_store(diff, side, result, element, evidence, error);
    evidence->absence = "not written";
    return GCNSIM_OK;
}

gcnsim_status explain_element(struct diff *diff, const struct element *element, struct difference *difference,
                              gcnsim_error *error) {
    const struct result *result = element->results[0] ? element->results[0] : element->results[1];
    difference->is_found = true;
    difference->launch = diff->sides[0].run->number;
    difference->element =
        result->kind == RESULT_BUFFER ? element->offset / element_size(element->type) : UINT64_MAX;
    snprintf(difference->result, sizeof difference->result, "%s", result->name);
    name_element(diff, element, difference->place);
    for (unsigned i = 0; i < SIDES; i++)
        TRY(explain_side(diff, i, element, &difference->sides[i], error));
    // Only the instruction that wrote a texel says where in its image that lies.
    for (unsigned i = 0; i < SIDES && result->kind == RESULT_BUFFER; i++)
        if (difference->sides[i].why.count && *difference->sides[i].why.items->name)
            snprintf(difference->place, sizeof difference->place, "%s", difference->sides[i].why.items->name);
    return GCNSIM_OK;
}

void free_difference(struct difference *difference) {
    for (unsigned i = 0; i < SIDES; i++)
        free(difference->sides[i].why.items);
    *difference = (struct difference){0};
}
