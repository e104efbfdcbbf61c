#include "debug/model/internal.h"
#include "debug/model/shader/pixels.h"
#include "host/session/trace_sections.h"

// A trace is not trusted, so a missing or mistyped key reads as empty or 0.
static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static uint64_t number_at(const json_t *object, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static bool read_register_site(const json_t *json, struct location *location) {
    uint64_t file = number_at(json, "file"), first = number_at(json, "register"),
             lane = number_at(json, "lane");
    uint64_t count = file == GCNSIM_FILE_SCALAR        ? GCNSIM_TRACE_SCALARS
                     : file <= GCNSIM_FILE_ACCUMULATOR ? GCNSIM_TRACE_VECTORS
                                                       : 1;
    if (file > GCNSIM_FILE_MODE || first >= count || lane >= GCNSIM_LANES)
        return false;
    location->reg = (gcnsim_register){(gcnsim_register_file)file, (uint16_t)first, 1};
    location->lane = gcnsim_has_lanes(location->reg) ? (uint32_t)lane : GCNSIM_EVERY_LANE;
    return true;
}

static bool read_memory_site(const json_t *json, struct location *location) {
    uint64_t space = number_at(json, "space"), size = number_at(json, "size"),
             address = number_at(json, "address");
    if (space > GCNSIM_SPACE_LDS || !size || size > sizeof(uint64_t) || address > INT64_MAX)
        return false;
    *location = (struct location){
        .is_memory = true, .lane = GCNSIM_EVERY_LANE, .span = {(gcnsim_space)space, address, size}};
    return true;
}

static struct wrong_value read_value(const json_t *json) {
    struct wrong_value value = {.at = text_at(json, "at"),
                                .expected = text_at(json, "expected"),
                                .actual = text_at(json, "actual"),
                                .actual_bits = number_at(json, "bits"),
                                .item = number_at(json, "item"),
                                .target = number_at(json, "target") % GCNSIM_TRACE_TARGETS,
                                .channel = number_at(json, "channel") % 4,
                                .x = (uint32_t)number_at(json, "x"),
                                .y = (uint32_t)number_at(json, "y")};
    if (json_object_get(json, "x"))
        value.kind = WRONG_PIXEL;
    else if (json_object_get(json, "item"))
        value.kind = WRONG_EXPORT;
    else if (json_object_get(json, "register") ? read_register_site(json, &value.location)
                                               : read_memory_site(json, &value.location))
        value.kind = WRONG_LOCATION;
    return value;
}

static void read_failure(const json_t *json, struct verdict *verdict) {
    const json_t *values = json_object_get(json, "values"), *position = json_object_get(json, "position");
    struct test_failure failure = {.line = (uint32_t)number_at(json, "line"),
                                   .message = text_at(json, "message"),
                                   .detail = text_at(json, "detail"),
                                   .launch = number_at(json, "launch"),
                                   .first_value = verdict->values.count,
                                   .value_count = json_array_size(values),
                                   .position = {number_at(position, "launch"), number_at(position, "step"),
                                                .wave = (uint32_t)number_at(position, "wave"),
                                                .lane = number_at(position, "lane") % GCNSIM_LANES}};
    for (size_t axis = 0; axis < 3; axis++)
        failure.position.workgroup[axis] =
            (uint32_t)json_integer_value(json_array_get(json_object_get(position, "workgroup"), axis));
    for (size_t i = 0; i < failure.value_count; i++)
        LIST_PUSH(verdict->values, read_value(json_array_get(values, i)));
    LIST_PUSH(verdict->failures, failure);
}

// A case has a simulator of its own, and its verdict lies with the last of its runs.
void read_verdict(gcnsim_trace *trace, uint64_t run, struct verdict *verdict) {
    if (run >= verdict->first_run && run < verdict->end_run)
        return;
    free_verdict(verdict);
    uint64_t simulator = gcnsim_trace_run_at(trace, run)->simulator;
    while (run && gcnsim_trace_run_at(trace, run - 1)->simulator == simulator)
        run--;
    verdict->first_run = run;
    while (gcnsim_trace_run_at(trace, run + 1) && gcnsim_trace_run_at(trace, run + 1)->simulator == simulator)
        run++;
    verdict->end_run = run + 1;
    const void *bytes;
    size_t size;
    gcnsim_error ignored;
    if (gcnsim_trace_read_section(trace, run, TEST_SECTION, &bytes, &size, &ignored) || !bytes)
        return;
    json_t *json = verdict->json = json_loadb(bytes, size, JSON_ALLOW_NUL, NULL);
    verdict->is_known = json_is_boolean(json_object_get(json, "passed"));
    verdict->has_passed = json_is_true(json_object_get(json, "passed"));
    verdict->file = text_at(json, "file");
    verdict->message = text_at(json, "message");
    const json_t *failures = json_object_get(json, "failures");
    for (size_t i = 0; i < json_array_size(failures); i++)
        read_failure(json_array_get(failures, i), verdict);
}

void free_verdict(struct verdict *verdict) {
    json_decref(verdict->json);
    free(verdict->failures.items);
    free(verdict->values.items);
    *verdict = (struct verdict){0};
}

const struct verdict *debugger_verdict(struct debugger *debugger) {
    read_verdict(debugger->trace, debugger->cursor.wave.run, &debugger->verdict);
    return &debugger->verdict;
}

const char *verdict_text(const struct verdict *verdict) {
    return !verdict->is_known ? "" : verdict->has_passed ? "test passed" : "test failed";
}

void print_outcome(FILE *stream, const gcnsim_trace_run *run, const struct verdict *verdict,
                   const char *cut_short) {
    if (!run->has_ended || run->status != GCNSIM_OK || !has_failed(verdict))
        fprintf(stream, "%s%s", run->has_ended ? gcnsim_status_name(run->status) : cut_short,
                verdict->is_known ? "; " : "");
    fprintf(stream, "%s\n", verdict_text(verdict));
}

// A value wider than a dword is matched by its first.
static bool holds(const struct wrong_value *value, const struct location *location, uint32_t lane,
                  uint64_t bits) {
    const struct location *wrong = &value->location;
    if (value->kind != WRONG_LOCATION || wrong->is_memory != location->is_memory)
        return false;
    if (!wrong->is_memory)
        return wrong->reg.file == location->reg.file && wrong->reg.first == location->reg.first &&
               (!gcnsim_has_lanes(wrong->reg) || wrong->lane == lane) &&
               (uint32_t)bits == (uint32_t)value->actual_bits;
    uint64_t offset = wrong->span.address - location->span.address;
    size_t size = min_u64(location->span.size, sizeof bits);
    return wrong->span.space == location->span.space && offset < size &&
           !((bits >> 8 * offset ^ value->actual_bits) &
             low_bits(8 * (unsigned)min_u64(wrong->span.size, size - offset)));
}

const struct wrong_value *wrong_value_in(struct debugger *debugger, const struct location *location,
                                         uint64_t bits) {
    const struct verdict *verdict = debugger_verdict(debugger);
    uint32_t lane = location->lane == GCNSIM_EVERY_LANE ? debugger->cursor.lane : location->lane;
    for (size_t i = 0; i < verdict->values.count; i++)
        if (holds(&verdict->values.items[i], location, lane, bits))
            return &verdict->values.items[i];
    return NULL;
}

const struct wrong_value *wrong_export(struct debugger *debugger, unsigned target, unsigned channel) {
    const struct verdict *verdict = debugger_verdict(debugger);
    size_t item = item_of(&debugger->cursor.wave, debugger->cursor.lane);
    for (size_t i = 0; i < verdict->values.count; i++) {
        const struct wrong_value *value = &verdict->values.items[i];
        if (value->kind == WRONG_EXPORT && value->item == item && value->target == target &&
            value->channel == channel)
            return value;
    }
    return NULL;
}
