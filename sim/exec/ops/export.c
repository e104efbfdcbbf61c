// exp: copies VGPRs to the stage's exports.
#include "sim/exec/exports.h"
#include "sim/exec/ops/semantics.h"
#include "sim/exec/stage.h"
#include "sim/exec/worker.h"

#include <math.h>

struct finding_site stage_error(const struct wave *wave, const struct op *op, const char *rule) {
    return site_of_op(wave, op, ERROR_RULE("stage", rule), read_pair(wave, REG_EXEC));
}

static unsigned channels_of_format(gcnsim_color_format format) {
    switch (format) {
    case GCNSIM_COLOR_32_R: return 0x1;
    case GCNSIM_COLOR_32_GR: return 0x3;
    case GCNSIM_COLOR_32_AR: return 0x9;
    default: return 0xf;
    }
}

unsigned channels_written_by(const gcnsim_exports *exports, const struct instruction *instruction) {
    unsigned target = (unsigned)instruction->modifiers[MOD_EXPORT_TARGET];
    unsigned channels = target == TARGET_NULL ? 0 : (unsigned)instruction->modifiers[MOD_EXPORT_ENABLE];
    // In a compressed export, the lower enable bit of each pair enables both channels of the register.
    if (instruction->modifiers[MOD_COMPRESSED])
        channels |= (channels & 0x5) << 1;
    FOR_EACH_LANE (channel, channels)
        if (is_placeholder_source(export_source(instruction, channel)->index, exports->vgpr_count))
            channels &= ~(1U << channel);
    return channels & channels_of_format(format_of_target(exports, target));
}

static void copy_channel(const struct wave *wave, const struct instruction *instruction, unsigned channel,
                         struct target_rows *rows) {
    uint64_t exec = read_pair(wave, REG_EXEC);
    bool is_compressed = instruction->modifiers[MOD_COMPRESSED];
    const uint32_t *row = &wave->registers[operand_slot(export_source(instruction, channel))];
    FOR_EACH_LANE (lane, exec)
        rows->bits[channel][lane] = export_bits(is_compressed, channel, row[lane]);
    rows->written[channel] |= exec;
    rows->compressed[channel] = (rows->compressed[channel] & ~exec) | (is_compressed ? exec : 0);
}

// Returns false if memory runs out.
static bool copy_channels(const struct wave *wave, const struct op *op, gcnsim_exports *exports) {
    const int32_t *modifiers = op->instruction->modifiers;
    unsigned target = (unsigned)modifiers[MOD_EXPORT_TARGET];
    if (!modifiers[MOD_EXPORT_ENABLE] || target == TARGET_NULL)
        return true;
    gcnsim_color_format format = format_of_target(exports, target);
    bool is_packed_format = format >= GCNSIM_COLOR_FP16 && format <= GCNSIM_COLOR_SINT16;
    if (dispatch_of(wave)->checks_stage && format != GCNSIM_COLOR_AS_EXPORTED &&
        is_packed_format != (bool)modifiers[MOD_COMPRESSED])
        note_finding(stage_error(wave, op, "export-format"), "mrt%u has a format of %s", target,
                     is_packed_format ? "16 bits, but this export lacks compr"
                                      : "32 bits, but this export has compr");
    struct target_rows *rows = rows_for_writing(&exports->waves[wave->group->index], target);
    if (!rows)
        return false;
    rows->pc = op->pc;
    rows->step = wave->steps + op->step;
    FOR_EACH_LANE (channel, channels_written_by(exports, op->instruction))
        copy_channel(wave, op->instruction, (unsigned)channel, rows);
    return true;
}

// Tracks the done and valid-mask bits. Parameter exports are exempt, and may follow the last position.
static void follow_protocol(const struct wave *wave, const struct op *op, const struct stage *stage) {
    const int32_t *modifiers = op->instruction->modifiers;
    struct wave_exports *exported = &stage->exports->waves[wave->group->index];
    if (modifiers[MOD_EXPORT_TARGET] >= GCNSIM_TARGET_PARAM0)
        return;
    if (dispatch_of(wave)->checks_stage && exported->is_done && stage->kind != GCNSIM_STAGE_UNKNOWN)
        note_finding(stage_error(wave, op, "export-after-done"),
                     "this export comes after one with done, which must be the last");
    exported->is_done |= modifiers[MOD_DONE];
    if (sets_valid_mask(op->instruction)) {
        exported->has_valid_mask = true;
        exported->dropped = ~read_pair(wave, REG_EXEC);
    }
}

// The valid lanes whose channel holds a NaN.
static uint64_t nan_lanes(const struct wave *wave, unsigned target, unsigned channel) {
    const gcnsim_exports *exports = dispatch_of(wave)->stage->exports;
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        size_t item = wave->group->index * WAVE_LANES + lane;
        if (gcnsim_is_valid(exports, item) &&
            isnan(gcnsim_read_export(exports, item, target).values[channel]))
            lanes |= lane_bit(lane);
    }
    return lanes;
}

// What a GPU makes of a NaN colour depends on the buffer's format. A NaN position is a known way to drop a
// triangle, so that is only a warning.
static void check_for_nan(const struct wave *wave, const struct target_rows *rows) {
    bool is_position = rows->target >= GCNSIM_TARGET_POS0, is_depth = rows->target == GCNSIM_TARGET_MRTZ;
    for (unsigned channel = 0; channel < (is_depth ? 1 : CHANNEL_COUNT); channel++) {
        struct finding_site site = {is_position ? WARNING_RULE("stage", "nan-position")
                                                : ERROR_RULE("stage", "nan-export"),
                                    wave,
                                    rows->pc,
                                    rows->step,
                                    nan_lanes(wave, rows->target, channel),
                                    .cause = CAUSE_IS_SOURCE_LINE};
        if (!site.lanes)
            continue;
        note_finding(site, "channel %c of this export is NaN, %s", "xyzw"[channel],
                     is_position ? "so the vertex's triangle is not drawn" : "which the picture shows as 0");
        return;
    }
}

void check_exports_at_end(const struct wave *wave, const struct op *op) {
    const struct stage *stage = dispatch_of(wave)->stage;
    if (!dispatch_of(wave)->checks_stage ||
        (stage->kind != GCNSIM_STAGE_PIXEL && stage->kind != GCNSIM_STAGE_VERTEX))
        return;
    const struct wave_exports *exported = &stage->exports->waves[wave->group->index];
    struct finding_site site = stage_error(wave, op, "missing-export");
    site.lanes = exported->covered;
    if (!exported->is_done)
        note_finding(site, "the wave ends without exporting %s with done, so hardware would hang",
                     stage->kind == GCNSIM_STAGE_PIXEL ? "to mrt, mrtz or null" : "a position");
    else if (stage->kind == GCNSIM_STAGE_PIXEL && !exported->has_valid_mask)
        note_finding(site, "no export had vm, so hardware would not know which pixels are valid");
    for (const struct target_rows *rows = exported->targets; rows; rows = rows->next)
        if (rows->target < GCNSIM_TARGET_PARAM0 && stage->shown_targets >> rows->target & 1)
            check_for_nan(wave, rows);
}

static struct op *export(struct wave *wave, struct op *op) {
    const struct stage *stage = dispatch_of(wave)->stage;
    if (!stage || !stage->exports)
        return stop_unsupported(wave, op, "exp in compute code, which has nowhere to export to");
    bool is_for_pixels = op->instruction->modifiers[MOD_EXPORT_TARGET] < GCNSIM_TARGET_POS0;
    if (stage->kind == (is_for_pixels ? GCNSIM_STAGE_VERTEX : GCNSIM_STAGE_PIXEL))
        return stop_wave(wave, op, GCNSIM_FAULT, ERROR_RULE("stage", "export-target"),
                         read_pair(wave, REG_EXEC), "%s",
                         is_for_pixels ? "a vertex shader can export only to pos and param"
                                       : "a pixel shader can export only to mrt, mrtz and null");
    if (!copy_channels(wave, op, stage->exports))
        return stop_wave(wave, op, GCNSIM_ERROR, ERROR_RULE("limit", "memory"), 0, "out of memory");
    follow_protocol(wave, op, stage);
    return run_next(wave, op);
}

static const struct semantics rows[] = {HANDLER(OP_EXP, export, .flags = SEM_WHOLE_INSTRUCTION)};

DEFINE_SEMANTICS_TABLE(export_semantics, rows);
