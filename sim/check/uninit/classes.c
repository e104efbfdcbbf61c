// Follows a vector ALU instruction for all lanes. A value may stay partly undefined throughout a hot loop, so
// the lanes are sorted into classes that must get the same result. Each class is calculated once, and its
// result is remembered for the next round.
#include "sim/check/uninit/vector.h"
#include "sim/effects/parts.h"

// If the values split the lanes into more classes than this, going lane by lane is faster than finding each
// class.
enum { MAX_VALUE_CLASSES = 16 };

struct lane_class {
    uint64_t lanes, undefined;
    struct origin origins[2];
};

// The whole result is calculated before any of it is written, since the destination may be a source.
struct wave_result {
    unsigned class_count;
    uint64_t undefined_flags;
    struct origin flag_origin;
    struct lane_class classes[WAVE_LANES];
    uint32_t numbers[2][WAVE_LANES]; // of the origins of each dword
};

static void apply_dpp(struct vector_step *step) {
    step->has_map = true;
    step->lanes =
        dpp_route(target_of(step->tracker), step->instruction, step->tracker->event->exec, step->map);
}

static uint64_t lanes_that_dpp_writes(struct vector_step *step) {
    struct uninit_note *note = note_of(step->tracker);
    if (note->dpp_exec != step->tracker->event->exec) {
        apply_dpp(step);
        note->dpp_exec = step->tracker->event->exec;
        note->dpp_lanes = step->lanes;
    }
    return note->dpp_lanes;
}

// Those of `lanes` whose source, through DPP, is among `sources`.
static uint64_t lanes_fed_by(const struct vector_step *step, uint64_t lanes, uint64_t sources) {
    uint64_t fed = 0;
    FOR_EACH_LANE (lane, lanes)
        fed |= (uint64_t)(step->map[lane] >= 0 && sources >> step->map[lane] & 1) << lane;
    return fed;
}

static bool is_lane_mask(const struct operand *operand) {
    return operand->type == TYPE_LANE_MASK && operand->kind == OPERAND_SCALAR;
}

// The lanes that may get an undefined bit from a source.
static uint64_t lanes_in_doubt(const struct tracker *tracker) {
    const struct register_list *reads = &tracker->event->uses->reads;
    uint64_t lanes = 0;
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register reg = reads->registers[i];
        uint64_t undefined = undefined_lanes_of(tracker->wave, reg);
        if (!undefined || reads->roles[i] == ROLE_IMPLIED)
            continue;
        bool is_mask = is_lane_mask(&tracker->instruction->operands[reads->roles[i]]);
        lanes |= is_mask ? undefined_bits_of_pair(tracker->wave, reg.first) : undefined;
    }
    return lanes;
}

static bool reads_only_noted_rows(const struct tracker *tracker) {
    const struct uninit_note *note = note_of(tracker);
    return note->has_all_reads && !share_scalars(&note->read_scalars, &tracker->wave->undefined_scalars);
}

// The same as lanes_like_first, for the row that DPP moves.
static uint64_t lanes_fed_like_first(const struct vector_step *step, unsigned row, uint64_t lanes) {
    int8_t source = step->map[first_lane(lanes)];
    if (source < 0)
        return lanes & ~lanes_fed_by(step, lanes, ALL_LANES);
    return lanes_fed_by(step, lanes, lanes_like(step->tracker->wave, row, ALL_LANES, (unsigned)source));
}

// Those of `lanes` whose sources have the same shadows as the first's.
static uint64_t lanes_with_like_shadows(const struct vector_step *step, uint64_t lanes) {
    const struct tracker *tracker = step->tracker;
    const struct uninit_note *note = note_of(tracker);
    const struct operand *operands = step->instruction->operands;
    if (!note->has_all_reads || depends_on_lane_number(step->instruction->opcode))
        return lanes & -lanes;
    for (size_t i = 0; i < MAX_NOTED_READS && note->read_rows[i] != NO_ROW; i++)
        lanes = lanes_like_first(tracker->wave, note->read_rows[i], lanes);
    for (unsigned i = 0; step->has_map && is_in_rows(&operands[ROLE_SRC0]) && i < operands[ROLE_SRC0].dwords;
         i++)
        lanes = lanes_fed_like_first(step, operand_row(&operands[ROLE_SRC0]) + i, lanes);
    for (enum operand_role role = ROLE_SRC0; role <= ROLE_SRC3; role++)
        if (is_lane_mask(&operands[role]))
            lanes = same_as_first(undefined_bits_of_pair(tracker->wave, operands[role].index), lanes);
    return lanes;
}

static uint64_t lanes_with_same_bits(const uint32_t *row, uint32_t bits, uint64_t lanes) {
    uint32_t first = row[first_lane(lanes)], differences = 0;
    for (unsigned lane = 0; bits && lane < WAVE_LANES; lane++)
        differences |= row[lane] ^ first;
    FOR_EACH_LANE (lane, differences & bits ? lanes : 0)
        lanes &= ~((uint64_t)(((row[lane] ^ first) & bits) != 0) << lane);
    return lanes;
}

// Those of `lanes` that agree with the first in the values that its result depends on.
static uint64_t lanes_with_like_values(const struct vector_step *step, const struct lane_result *result,
                                       uint64_t lanes) {
    const struct wave *wave = step->tracker->event->wave;
    for (unsigned i = 0; i < MAX_SOURCES; i++) {
        const struct operand *operand = &step->instruction->operands[ROLE_SRC0 + i];
        if (!result->consulted[i])
            continue;
        if ((step->has_map && i == 0) || (operand->type == TYPE_LANE_MASK && !is_lane_mask(operand)))
            return lanes & -lanes;
        if (is_lane_mask(operand))
            lanes = same_as_first(read_pair(wave, operand->index), lanes);
        for (size_t dword = 0; is_in_rows(operand) && dword < min_u64(operand->dwords, 2); dword++)
            lanes = lanes_with_same_bits(&wave->registers[operand_slot(operand) + dword * WAVE_LANES],
                                         (uint32_t)(result->consulted[i] >> 32 * dword), lanes);
    }
    return lanes;
}

static uint64_t consulted_value(const struct vector_step *step, const struct lane_result *result,
                                unsigned source, unsigned lane) {
    if (!result->consulted[source])
        return 0;
    const struct operand *operand = &step->instruction->operands[ROLE_SRC0 + source];
    uint64_t value = read_tracked(step->tracker, operand, lane).bits.value;
    return operand->type == TYPE_LANE_MASK ? value >> lane & 1 : value & result->consulted[source];
}

static struct result_key key_of(const struct tracker *tracker, unsigned lane) {
    const struct uninit_note *note = note_of(tracker);
    struct result_key key = {0};
    for (size_t i = 0; i < MAX_NOTED_READS && note->read_rows[i] != NO_ROW; i++) {
        struct shadow shadow = lane_shadow(tracker, note->read_rows[i], lane);
        key.undefined[i] = shadow.undefined;
        key.ranks = key.ranks << 8 | rank_of(shadow.origin);
    }
    return key;
}

// A result is remembered only if its key covers all inputs. The key has no scalars, other lanes or indexed
// registers.
static bool can_be_remembered(const struct vector_step *step) {
    const struct instruction_event *event = step->tracker->event;
    return reads_only_noted_rows(step->tracker) && !step->has_map &&
           step->instruction == event->instruction && !(event->wave->mode & MODE_GPR_INDEX) &&
           !depends_on_lane_number(step->instruction->opcode);
}

static const struct lane_result *recall_or_calculate(const struct vector_step *step, unsigned lane,
                                                     bool is_first_class) {
    const struct tracker *tracker = step->tracker;
    uint64_t pc = tracker->event->pc;
    struct remembered_result *known =
        &tracker->group->remembered[(pc / 2 + !is_first_class) % REMEMBERED_RESULTS];
    struct result_key key = key_of(tracker, lane);
    bool fits =
        known->pc == pc && known->instruction == step->instruction && !memcmp(&known->key, &key, sizeof key);
    for (unsigned i = 0; fits && i < MAX_SOURCES; i++)
        fits = consulted_value(step, &known->result, i, lane) == known->values[i];
    if (fits)
        return &known->result;
    *known = (struct remembered_result){step->instruction, pc, key, {0}, calculate_lane(step, lane)};
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        known->values[i] = consulted_value(step, &known->result, i, lane);
    return &known->result;
}

// A remembered result says from which row its origin comes, but that row may have another origin by now.
static struct origin present_origin(const struct vector_step *step, struct provenance provenance,
                                    unsigned lane) {
    if (provenance.row == NO_ROW || step->has_map)
        return provenance.origin;
    struct origin origin = lane_shadow(step->tracker, provenance.row, lane).origin;
    origin.is_calculated = provenance.origin.is_calculated;
    return origin;
}

// The first class may also fill in the numbers of other lanes, since later classes overwrite them.
static void gather_numbers(const struct vector_step *step, struct provenance provenance, uint64_t lanes,
                           bool is_first_class, uint32_t *numbers) {
    const struct wave_shadow *wave = step->tracker->wave;
    const struct operand *moved = &step->instruction->operands[ROLE_SRC0];
    unsigned row = provenance.row, first = first_lane(lanes);
    if (step->has_map && is_in_rows(moved) && row - operand_row(moved) < moved->dwords) {
        FOR_EACH_LANE (lane, lanes) {
            struct shadow shadow = {0};
            if (step->map[lane] >= 0)
                shadow = lane_shadow(step->tracker, row, (unsigned)step->map[lane]);
            numbers[lane] = shadow.origin.kind == provenance.origin.kind ? shadow.origin.number
                                                                         : provenance.origin.number;
        }
    } else if (row == NO_ROW || !(wave->rows[row].described_lanes >> first & 1)) {
        for (unsigned lane = 0; is_first_class && lane < WAVE_LANES; lane++)
            numbers[lane] = row == NO_ROW ? provenance.origin.number : row;
        FOR_EACH_LANE (lane, is_first_class ? 0 : lanes)
            numbers[lane] = row == NO_ROW ? provenance.origin.number : row;
    } else {
        if (is_first_class)
            memcpy(numbers, wave->numbers[row], sizeof wave->numbers[row]);
        FOR_EACH_LANE (lane, is_first_class ? 0 : lanes)
            numbers[lane] = wave->numbers[row][lane];
    }
}

static void add_flags(const struct vector_step *step, struct provenance provenance, uint64_t lanes,
                      struct wave_result *results) {
    if (lanes && !results->undefined_flags)
        results->flag_origin = calculated_from(present_origin(step, provenance, first_lane(lanes)));
    results->undefined_flags |= lanes;
}

static void add_class(const struct vector_step *step, const struct lane_result *result, uint64_t lanes,
                      struct wave_result *results) {
    const struct operand *dst = &step->instruction->operands[ROLE_DST];
    unsigned lane = first_lane(lanes);
    add_flags(step, result->flag, result->is_flag_undefined ? lanes : 0, results);
    if (!result->undefined || !is_in_rows(dst))
        return;
    struct lane_class *class = &results->classes[results->class_count++];
    class->lanes = lanes;
    class->undefined = result->undefined;
    for (unsigned i = 0; i < min_u64(dst->dwords, 2); i++) {
        class->origins[i] = present_origin(step, result->dwords[i], lane);
        gather_numbers(step, result->dwords[i], lanes, results->class_count == 1, results->numbers[i]);
    }
}

// A carry-in is the one value that judge_arithmetic does not read for each lane.
static uint64_t lanes_with_like_carry(const struct vector_step *step, uint64_t lanes) {
    const struct operand *carry = &step->instruction->operands[ROLE_SRC2];
    return is_lane_mask(carry) ? same_as_first(read_pair(step->tracker->event->wave, carry->index), lanes)
                               : lanes;
}

// Returns the lanes that it has dealt with, which may be none.
static uint64_t add_arithmetic(const struct vector_step *step, uint64_t lanes, struct wave_result *results) {
    struct lane_verdicts verdicts;
    struct provenance provenance;
    lanes = lanes_with_like_carry(step, lanes);
    if (!judge_arithmetic(step, lanes, &verdicts, &provenance))
        return 0;
    add_flags(step, provenance, verdicts.flags, results);
    for (uint64_t left = is_in_rows(&step->instruction->operands[ROLE_DST]) ? lanes : 0, same; left;
         left &= ~same) {
        struct lane_result result = {.undefined = verdicts.undefined[first_lane(left)],
                                     .dwords = {provenance, provenance}};
        same = 0;
        FOR_EACH_LANE (lane, left)
            same |= (uint64_t)(verdicts.undefined[lane] == result.undefined) << lane;
        place_result(step, first_lane(left), &result);
        add_class(step, &result, same, results);
    }
    return lanes;
}

static void calculate_classes(const struct vector_step *step, uint64_t lanes, struct wave_result *results) {
    bool remembers = can_be_remembered(step);
    for (unsigned count = 0; lanes; count++) {
        struct lane_result calculated;
        const struct lane_result *result = &calculated;
        if (remembers && count < 2)
            result = recall_or_calculate(step, first_lane(lanes), count == 0);
        else
            calculated = calculate_lane(step, first_lane(lanes));
        uint64_t alike = lanes_with_like_shadows(step, lanes), same = alike & -alike;
        if (count < MAX_VALUE_CLASSES ||
            !(result->consulted[0] | result->consulted[1] | result->consulted[2]))
            same = lanes_with_like_values(step, result, alike);
        uint64_t done = same == alike ? 0 : add_arithmetic(step, alike, results);
        if (!done)
            add_class(step, result, same, results);
        lanes &= ~(done ? done : same);
    }
}

static void write_row(struct wave_shadow *wave, unsigned row, unsigned half,
                      const struct wave_result *results) {
    uint64_t lanes = 0;
    for (const struct lane_class *class = results->classes; class < results->classes + results->class_count;
         class++) {
        struct shadow shadow = {(uint32_t)(class->undefined >> 32 * half), class->origins[half]};
        set_lanes_alike(wave, row, class->lanes, shadow);
        lanes |= shadow.undefined ? class->lanes : 0;
    }
    const uint32_t *numbers = results->numbers[half];
    if (lanes && !(wave->undefined_lanes[row] & wave->rows[row].described_lanes & ~lanes))
        memcpy(wave->numbers[row], numbers, sizeof wave->numbers[row]);
    else if (lanes && memcmp(wave->numbers[row], numbers, sizeof wave->numbers[row]) != 0)
        FOR_EACH_LANE (lane, lanes)
            wave->numbers[row][lane] = numbers[lane];
}

static void write_results(const struct vector_step *step, const struct wave_result *results) {
    struct wave_shadow *wave = step->tracker->wave;
    const struct operand *dst = &step->instruction->operands[ROLE_DST];
    const struct operand *mask_dst = &step->instruction->operands[ROLE_MASK_DST];
    if (note_of(step->tracker)->has_all_writes)
        define_noted_writes(wave, note_of(step->tracker), step->lanes);
    else
        define_writes(step->tracker, step->lanes);
    for (unsigned i = 0; results->class_count && i < dst->dwords; i++)
        write_row(wave, operand_row(dst) + i, i % 2, results);
    if (!results->undefined_flags)
        return;
    if (mask_dst->kind == OPERAND_SCALAR)
        write_scalars(wave, mask_dst->index, 2, results->undefined_flags, results->flag_origin);
    if (isa_operation(step->instruction->opcode)->implicit_writes & IMPLICIT_EXEC)
        write_scalars(wave, REG_EXEC, 2, results->undefined_flags, results->flag_origin);
}

static uint64_t lanes_to_calculate(struct vector_step *step) {
    const struct tracker *tracker = step->tracker;
    const struct instruction *instruction = step->instruction;
    const struct operand *dst = &instruction->operands[ROLE_DST];
    if (instruction->extension != EXTENSION_DPP && reads_only_noted_rows(tracker))
        return undefined_lanes_read(tracker->wave, note_of(tracker)) & step->lanes;
    uint64_t lanes = lanes_in_doubt(tracker);
    if (is_in_rows(dst) && result_placement(target_of(tracker), instruction).keeps_rest)
        lanes |= tracker->wave->undefined_lanes[operand_row(dst)];
    lanes &= step->lanes;
    if (instruction->extension != EXTENSION_DPP)
        return lanes;
    if (!lanes) {
        step->lanes = lanes_that_dpp_writes(step);
        return 0;
    }
    apply_dpp(step);
    return (lanes | lanes_fed_by(step, ~lanes, lanes)) & step->lanes;
}

void track_vector(const struct tracker *tracker) {
    struct vector_step step;
    step.tracker = tracker;
    step.instruction = tracker->instruction;
    step.lanes = tracker->event->exec;
    step.has_map = false;
    uint64_t lanes = lanes_to_calculate(&step);
    struct wave_result results;
    results.class_count = 0;
    results.undefined_flags = 0;
    calculate_classes(&step, lanes, &results);
    write_results(&step, &results);
}
