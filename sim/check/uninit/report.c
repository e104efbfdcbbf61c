// The findings of the uninit check: which uses are errors, and what their messages say.
#include "sim/check/mention.h"
#include "sim/check/uninit/uninit.h"
#include "sim/exec/observe/finding_list.h"
#include "sim/graphics/missing_inputs.h"
#include "sim/memory/address_map.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const subjects[] = {
    [USE_ADDRESS] = "the address",       [USE_INDEX] = "the register index",
    [USE_BRANCH] = "the branch",         [USE_EXEC] = "which lanes take this branch (EXEC)",
    [USE_JUMP] = "the jump's target",    [USE_STORE] = "the value stored to global memory",
    [USE_EXPORT] = "the exported value",
};

static const char padding_remark[] = "; that is harmless only in padding";

static bool is_input(struct origin origin) {
    return origin.kind >= ORIGIN_INPUT_SCALAR && origin.kind <= ORIGIN_TABLE;
}

static struct rule rule_for(enum use use, struct origin origin) {
    if (is_input(origin))
        return ERROR_RULE("uninit", "missing-input");
    if (origin.kind == ORIGIN_PAST_BUFFER)
        return ERROR_RULE("uninit", "past-buffer");
    if (origin.kind == ORIGIN_DERIVATIVE)
        return ERROR_RULE("uninit", "helper-lanes");
    if (origin.kind == ORIGIN_IDLE_LANE)
        return WARNING_RULE("uninit", "idle-lane");
    if (use < USE_STORE)
        return ERROR_RULE("uninit", "decision");
    return origin.is_calculated ? ERROR_RULE("uninit", "stored-result")
                                : WARNING_RULE("uninit", "stored-copy");
}

// Findings with one cause are merged. One fix serves all uses of an input, or of what one instruction has
// read.
static uint64_t cause_of(struct origin origin) {
    return is_input(origin) ? (uint64_t)origin.kind << 32 | origin.number
                            : UINT64_C(1) << 63 | origin.read_pc;
}

static gcnsim_register register_at(const struct dispatch *dispatch, struct origin origin) {
    uint16_t number = (uint16_t)origin.number;
    if (origin.kind == ORIGIN_SCALAR)
        return (gcnsim_register){number == SLOT_SCC ? GCNSIM_FILE_SCC : GCNSIM_FILE_SCALAR, number % SLOT_SCC,
                                 1};
    if (number < VGPR_COUNT || dispatch->start.accum_offset)
        return (gcnsim_register){GCNSIM_FILE_VECTOR, number, 1};
    return (gcnsim_register){GCNSIM_FILE_ACCUMULATOR, number - VGPR_COUNT, 1};
}

// The parts of a message that all origins share.
struct wording {
    const struct instruction_event *event;
    struct finding_site site;
    char start[64];        // such as "the address depends on"
    bool is_read_here;     // by the instruction of the finding
    struct mention reader; // the instruction that read the origin
};

static void report_unwritten(const struct wording *wording, struct origin origin) {
    char source[48];
    if (origin.kind == ORIGIN_LDS || origin.kind == ORIGIN_SCRATCH)
        snprintf(source, sizeof source, "%s byte %u", origin.kind == ORIGIN_LDS ? "LDS" : "scratch",
                 origin.number);
    else
        snprintf(source, sizeof source, "%s",
                 mention_register(wording->event, register_at(dispatch_of(wording->site.wave), origin)).text);
    const char *end = wording->site.rule.severity == GCNSIM_SEVERITY_WARNING ? padding_remark : "";
    if (wording->is_read_here)
        note_finding(wording->site, "%s %s, which was never written%s", wording->start, source, end);
    else
        note_finding(wording->site, "%s %s, which had not been written when %s read it%s", wording->start,
                     source, wording->reader.text, end);
}

// The advice comes before the citation, which may be cut off.
static void report_global(const struct wording *wording, struct origin origin) {
    struct global_place place = global_place_of(dispatch_of(wording->site.wave)->memory, origin);
    struct finding_site site = wording->site;
    char source[sizeof place.region->label + 48] = "global memory";
    if (place.region && place.region->base == ADDRESS_DEVICE_HEAP)
        snprintf(source, sizeof source, "a part of a block from the kernel's malloc");
    else if (place.region)
        snprintf(source, sizeof source, "%s %" PRIu64 " of %s", place.is_exact ? "byte" : "a byte near",
                 place.offset, place.region->label);
    site.buffer = place.region ? place.region->base : 0;
    note_finding(site, "%s %s, which was never initialised%s%s%s", wording->start, source,
                 site.rule.severity == GCNSIM_SEVERITY_WARNING ? padding_remark : "; fill or write it first",
                 wording->is_read_here ? "" : ". It was read by ",
                 wording->is_read_here ? "" : wording->reader.text);
}

static void report_idle_lane(const struct wording *wording, struct origin origin) {
    note_finding(wording->site,
                 "%s a shuffle from lane %u, which was inactive; let that lane take part in %s",
                 wording->start, origin.number, wording->reader.text);
}

static struct missing_input describe_input(const struct dispatch *dispatch, struct origin origin) {
    const struct stage *stage = dispatch->stage;
    switch (origin.kind) {
    case ORIGIN_INPUT_SCALAR: return describe_missing_sgpr(stage, origin.number);
    case ORIGIN_INPUT_ROW: return describe_missing_vgpr(stage, register_at(dispatch, origin));
    case ORIGIN_ATTRIBUTE: return describe_missing_attribute(origin.number / 4, origin.number % 4);
    default: return describe_missing_entry(stage, origin.number);
    }
}

// The advice comes before the citation, which may be cut off.
static void report_input(const struct wording *wording, struct origin origin) {
    struct missing_input input = describe_input(dispatch_of(wording->site.wave), origin);
    note_finding(wording->site, "%s %s, which was given no value; %s%s%s", wording->start, input.name,
                 input.advice, wording->is_read_here ? "" : ". It was read by ",
                 wording->is_read_here ? "" : wording->reader.text);
}

static void report_past_buffer(const struct wording *wording, struct origin origin) {
    // The caller of a bare wave may have unmapped buffers since.
    const struct address_space *memory = dispatch_of(wording->site.wave)->memory;
    const struct region *region = origin.number < memory->count ? &memory->regions[origin.number]
                                                                : &(struct region){.label = "a buffer"};
    struct finding_site site = wording->site;
    site.buffer = region->base;
    note_finding(site, "%s bytes past the end of %s (%" PRIu64 " byte%s), which %s loaded", wording->start,
                 region->label, region->size, region->size == 1 ? "" : "s", wording->reader.text);
}

static void report_derivative(const struct wording *wording) {
    note_finding(wording->site,
                 "%s a level of detail from lanes of the quad that never computed their coordinates; compute "
                 "them in all four, after s_wqm_b64 exec, exec. The sample is %s",
                 wording->start, wording->reader.text);
}

void report_use(const struct tracker *tracker, enum use use, uint64_t lanes, struct origin origin) {
    const struct instruction_event *event = tracker->event;
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct finding_site site = site_of(event, rule_for(use, origin), lanes);
    site.cause = cause_of(origin);
    if (count_known_finding(site))
        return;
    if (origin.kind == ORIGIN_LDS || origin.kind == ORIGIN_SCRATCH)
        site.subject =
            (struct finding_subject){origin.kind == ORIGIN_LDS ? GCNSIM_SPACE_LDS : GCNSIM_SPACE_SCRATCH,
                                     origin.number, origin.read_pc};
    uint64_t read_pc = dispatch->code_base + origin.read_pc;
    struct wording wording = {event, site, "", read_pc == event->pc, cite_instruction(dispatch, read_pc)};
    snprintf(wording.start, sizeof wording.start, "%s %s", subjects[use],
             use >= USE_STORE && origin.is_calculated ? "is calculated from" : "depends on");
    if (is_input(origin))
        report_input(&wording, origin);
    else if (origin.kind == ORIGIN_PAST_BUFFER)
        report_past_buffer(&wording, origin);
    else if (origin.kind == ORIGIN_DERIVATIVE)
        report_derivative(&wording);
    else if (origin.kind == ORIGIN_GLOBAL)
        report_global(&wording, origin);
    else if (origin.kind == ORIGIN_IDLE_LANE)
        report_idle_lane(&wording, origin);
    else
        report_unwritten(&wording, origin);
}

bool require_defined(const struct tracker *tracker, gcnsim_register reg, uint64_t lanes, enum use use) {
    uint64_t undefined = undefined_lanes_of(tracker->wave, reg) & lanes & tracker->wave->covered_lanes;
    for (unsigned i = 0; undefined && i < reg.count; i++) {
        struct shadow shadow = has_lanes(reg) ? lane_shadow(tracker, row_of(reg) + i, first_lane(undefined))
                                              : shadow_of(read_scalars(tracker, reg.first + i, 1));
        if (shadow.undefined) {
            report_use(tracker, use, undefined, shadow.origin);
            break;
        }
    }
    return undefined;
}

void add_to_leak(struct leak *leak, uint64_t lanes, struct origin origin) {
    uint64_t rank = min_u64(rank_of(origin), FIRST_ERROR_RANK);
    uint64_t worst = leak->lanes ? min_u64(rank_of(leak->origin), FIRST_ERROR_RANK) : 0;
    if (rank > worst)
        leak->lanes = 0;
    if (rank < worst)
        return;
    if (!leak->lanes || first_lane(lanes) < first_lane(leak->lanes))
        leak->origin = origin;
    leak->lanes |= lanes;
}

void report_leak(const struct tracker *tracker, enum use use, const struct leak *leak) {
    if (leak->lanes & tracker->wave->covered_lanes)
        report_use(tracker, use, leak->lanes & tracker->wave->covered_lanes, leak->origin);
}

struct origin as_padding(struct origin origin) {
    origin.is_calculated = false;
    if (origin.kind == ORIGIN_INPUT_SCALAR || origin.kind == ORIGIN_INPUT_ROW)
        origin.kind = origin.kind == ORIGIN_INPUT_SCALAR ? ORIGIN_SCALAR : ORIGIN_ROW;
    return origin;
}

// A vector of three 8-bit or 16-bit components is calculated and stored as one of four. And a compiler fills
// the undefined components of a vector from any register, which in a shader looks like a missing input.
struct origin stored_origin(struct shadow stored, uint64_t address, bool follows_defined_dword) {
    bool is_fourth = stored.undefined == 0xff000000 || (stored.undefined == 0xffff0000 && address % 8 == 4);
    bool is_filler = follows_defined_dword && !stored.origin.is_calculated;
    return is_fourth || is_filler ? as_padding(stored.origin) : stored.origin;
}
