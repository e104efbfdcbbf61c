// What the uninit check does only for shaders: attributes, derivatives and exports.
#include "sim/check/uninit/uninit.h"
#include "sim/effects/image_address.h"
#include "sim/exec/ops/interpolate.h"

bool reads_missing_attribute(const struct dispatch *dispatch, const struct instruction *instruction) {
    const int32_t *modifiers = instruction->modifiers;
    return isa_operation(instruction->opcode)->family == FAMILY_INTERP && dispatch->stage &&
           dispatch->stage->missing_channels[modifiers[MOD_ATTRIBUTE]] >> modifiers[MOD_CHANNEL] & 1;
}

// Makes these bits of the lanes undefined. An origin that they already have stays, unless this one outranks
// it.
static void spoil(const struct tracker *tracker, unsigned row, uint64_t lanes, struct shadow shadow) {
    FOR_EACH_LANE (lane, lanes)
        set_lane_shadow(tracker->wave, row, lane, merge_shadows(lane_shadow(tracker, row, lane), shadow));
}

void track_missing_attribute(const struct tracker *tracker) {
    const int32_t *modifiers = tracker->instruction->modifiers;
    const struct operand *dst = &tracker->instruction->operands[ROLE_DST];
    uint32_t bits = dst->type != TYPE_F16                      ? UINT32_MAX
                    : modifiers[MOD_OP_SEL] >> MAX_SOURCES & 1 ? 0xffff0000
                                                               : 0xffff;
    struct origin origin = origin_at(tracker, ORIGIN_ATTRIBUTE,
                                     (uint32_t)(4 * modifiers[MOD_ATTRIBUTE] + modifiers[MOD_CHANNEL]));
    track_vector(tracker);
    spoil(tracker, operand_row(dst), tracker->event->exec, (struct shadow){bits, origin});
}

void wake_helpers(const struct tracker *tracker) {
    tracker->wave->has_woken_helpers = true;
    track_scalar(tracker);
}

// All lanes of each quad that has one of these.
static uint64_t whole_quads(uint64_t lanes) {
    const uint64_t first_lanes = 0x1111111111111111;
    return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & first_lanes) * low_bits(QUAD_LANES);
}

// The helper lanes that still hold an input which the rest of their quad has replaced, because s_wqm never
// ran.
static uint64_t stale_lanes(const struct tracker *tracker, unsigned row) {
    const struct wave_shadow *wave = tracker->wave;
    const struct wave *running = tracker->event->wave;
    if (wave->has_woken_helpers || row >= MAX_PIXEL_VGPRS ||
        !(dispatch_of(running)->stage->given_vgprs >> row & 1))
        return 0;
    uint64_t replaced = 0;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        replaced |= (uint64_t)(running->registers[vgpr_slot(row) + lane] != wave->pixel_inputs[row][lane])
                    << lane;
    return replaced & ~wave->covered_lanes ? 0 : whole_quads(replaced) & ~wave->covered_lanes;
}

// A quad's derivatives come from its first three lanes, whether or not they are on.
static uint64_t lanes_without_derivatives(const struct tracker *tracker) {
    const struct instruction *instruction = tracker->instruction;
    const struct wave_shadow *wave = tracker->wave;
    uint64_t exec = tracker->event->exec, lacking = 0;
    uint64_t others = whole_quads(exec) & 0x7777777777777777 & ~(exec & wave->covered_lanes);
    if (!others)
        return 0;
    const uint32_t *resource = &tracker->event->wave->registers[instruction->operands[ROLE_BASE].index];
    struct address_plan plan = plan_address(instruction, image_get(resource, IMAGE_TYPE));
    for (unsigned i = 0; i < plan.dimensions; i++) {
        unsigned row = operand_row(&instruction->operands[ROLE_ADDRESS]) + plan.body + (i >> plan.has_halves);
        uint32_t bits = plan.has_halves ? 0xffffU << 16 * (i % 2) : UINT32_MAX;
        if (row >= VGPR_COUNT)
            break;
        lacking |= stale_lanes(tracker, row) & ~exec;
        FOR_EACH_LANE (lane, others & wave->undefined_lanes[row])
            lacking |= (uint64_t)((lane_shadow(tracker, row, lane).undefined & bits) != 0) << lane;
    }
    return whole_quads(lacking & others) & exec;
}

void check_derivatives(const struct tracker *tracker) {
    tracker->wave->lanes_without_derivatives = lanes_without_derivatives(tracker);
    // An undefined address is reported here, so the sample's result needs no second finding.
    if (check_addresses(tracker))
        tracker->wave->lanes_without_derivatives = 0;
}

void spoil_lanes_without_derivatives(const struct tracker *tracker) {
    const struct operand *dst = &tracker->instruction->operands[ROLE_DST];
    uint64_t lanes = tracker->wave->lanes_without_derivatives;
    if (!lanes || !tracker->event->wave->worker->log.used_derivatives)
        return;
    for (unsigned dword = 0; dword < dst->dwords; dword++)
        spoil(tracker, operand_row(dst) + dword, lanes,
              (struct shadow){UINT32_MAX, origin_at(tracker, ORIGIN_DERIVATIVE, 0)});
}

// One half of a compressed export may be filler: the fourth component of a half3, which a packed operation
// has calculated with the third, or a channel that the source leaves undefined, for which LLVM converts s0.
static bool may_be_filler(struct shadow shadow, unsigned channel) {
    struct origin origin = shadow.origin;
    if (shadow.undefined != 0xffffU << channel % 2 * 16)
        return false;
    return (origin.kind == ORIGIN_INPUT_SCALAR && origin.number == 0) ||
           (channel == 3 && origin.kind < FIRST_WRONG_ORIGIN);
}

void check_export(const struct tracker *tracker) {
    const struct instruction *instruction = tracker->instruction;
    const struct stage *stage = dispatch_of(tracker->event->wave)->stage;
    const struct wave_shadow *wave = tracker->wave;
    bool is_compressed = instruction->modifiers[MOD_COMPRESSED];
    struct leak leak = {0};
    FOR_EACH_LANE (channel, stage && stage->exports ? channels_written_by(stage->exports, instruction) : 0) {
        const struct operand *source = &instruction->operands[ROLE_SRC0 + (channel >> is_compressed)];
        if (!is_in_rows(source))
            continue;
        unsigned row = operand_row(source);
        uint32_t bits = is_compressed ? 0xffffU << channel % 2 * 16 : UINT32_MAX;
        uint64_t left = wave->undefined_lanes[row] & wave->covered_lanes & tracker->event->exec;
        for (uint64_t alike; left; left &= ~alike) {
            alike = lanes_like_first(wave, row, left);
            struct shadow shadow = lane_shadow(tracker, row, first_lane(left));
            if (shadow.undefined & bits)
                add_to_leak(&leak, alike,
                            is_compressed && may_be_filler(shadow, (unsigned)channel)
                                ? as_padding(shadow.origin)
                                : shadow.origin);
        }
    }
    report_leak(tracker, USE_EXPORT, &leak);
}
