// Which rows are affine at each point of a block, and which of those are pending.
#include "sim/exec/jit/specialiser.h"

// One op needs at most this many new rows or pairs of slots: one for each dword that it reads or writes.
enum { MOST_PER_OP = 8 };

static const struct affine_row *find_row(const struct affine_state *state, unsigned slot) {
    for (const struct affine_row *row = state->rows; row < state->rows + state->row_count; row++)
        if (row->slot == slot)
            return row;
    return NULL;
}

static bool observe_stride(const uint32_t *row, uint32_t *stride) {
    *stride = row[1] - row[0];
    for (uint64_t lane = 0; lane < WAVE_LANES; lane++)
        if (row[lane] != row[0] + lane * *stride)
            return false;
    return true;
}

bool find_affine(const struct specialiser *specialiser, struct source source, struct affine *value) {
    const struct affine_row *row = source.is_row ? find_row(&specialiser->affine, source.slot) : NULL;
    *value = row ? row->value : (struct affine){.base = source};
    if (!source.is_row || row)
        return true;
    return source.slot >= SLOT_FIRST_VGPR && !specialiser->affine.is_written[source.slot / WAVE_LANES] &&
           observe_stride(&specialiser->wave->registers[source.slot], &value->stride);
}

static void add_row(struct specialiser *specialiser, unsigned slot, struct affine value, bool is_pending) {
    struct affine_state *state = &specialiser->affine;
    state->rows[state->row_count++] =
        (struct affine_row){slot, original_op(specialiser)->step, is_pending, value};
}

void settle_affine(struct specialiser *specialiser, struct source source, struct affine *value) {
    if (!value->base.is_row)
        return;
    if (find_row(&specialiser->affine, source.slot)) { // the op reads it twice
        find_affine(specialiser, source, value);
        return;
    }
    value->base = in_slot(new_affine_slot(specialiser));
    struct op *guard = add_new_op(specialiser, info_of(specialiser, MICRO_GUARD_AFFINE));
    guard->sources[0] = source;
    guard->dst = (uint16_t)value->base.slot;
    guard->immediate = value->stride;
    guard_affine_op(specialiser, guard);
    add_row(specialiser, source.slot, *value, false);
}

// The first pass rewrites all that it can, and nothing runs its ops, so it may use the same slots again.
bool has_affine_room(const struct specialiser *specialiser) {
    const struct affine_state *state = &specialiser->affine;
    return state->row_count + MOST_PER_OP <= MAX_AFFINE_ROWS &&
           (!specialiser->data ||
            SLOT_FIRST_AFFINE + state->slots_used + 2 * MOST_PER_OP <= SCALAR_SLOT_COUNT);
}

unsigned new_affine_slot(struct specialiser *specialiser) {
    unsigned slot = SLOT_FIRST_AFFINE + specialiser->affine.slots_used;
    specialiser->affine.slots_used += specialiser->data ? 2 : 0;
    return slot;
}

void set_affine(struct specialiser *specialiser, unsigned slot, struct affine value) {
    forget_rows(&specialiser->affine, slot, 1);
    add_row(specialiser, slot, value, true);
}

static bool is_among(const struct affine_row *row, unsigned slot, unsigned count) {
    return row->slot >= slot && row->slot < slot + count * WAVE_LANES;
}

void materialise(struct specialiser *specialiser, unsigned slot, unsigned count) {
    struct affine_state *state = &specialiser->affine;
    for (struct affine_row *row = state->rows; row < state->rows + state->row_count; row++) {
        if (!row->is_pending || !is_among(row, slot, count))
            continue;
        struct op *op =
            add_new_op(specialiser, info_of(specialiser, row->value.stride ? MICRO_RAMP : OP_V_MOV_B32));
        op->dst = (uint16_t)row->slot;
        op->sources[0] = row->value.base;
        op->immediate = row->value.stride;
        row->is_pending = false;
    }
}

void materialise_all(struct specialiser *specialiser) {
    materialise(specialiser, 0, ROW_COUNT);
}

void forget_rows(struct affine_state *state, unsigned slot, unsigned count) {
    size_t kept = 0;
    for (size_t i = 0; i < state->row_count; i++)
        if (!is_among(&state->rows[i], slot, count))
            state->rows[kept++] = state->rows[i];
    state->row_count = kept;
    memset(&state->is_written[slot / WAVE_LANES], true, count);
}

void forget_all_rows(struct affine_state *state) {
    forget_rows(state, 0, ROW_COUNT);
    state->has_carry = false;
}

void forget_temporaries(struct affine_state *state, unsigned step) {
    for (size_t i = state->row_count; i--;)
        if (state->rows[i].slot < SLOT_FIRST_VGPR && state->rows[i].step != step)
            forget_rows(state, state->rows[i].slot, 1);
}
