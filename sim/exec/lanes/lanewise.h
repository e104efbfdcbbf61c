// Turns an expression on one host vector into a handler for a wave: fetches the sources, applies the NaN
// rule, and writes the lanes that are on.
#ifndef SIM_EXEC_LANES_LANEWISE_H
#define SIM_EXEC_LANES_LANEWISE_H

#include "sim/exec/jit/stencils/lanewise.h"
#include "sim/exec/lanes/lane_function.h"
#include "sim/exec/lanes/vector_float.h"
#include "sim/exec/ops/per_lane.h"
#include "sim/exec/ops/semantics.h"

INLINE vu32 *row_at(struct wave *wave, unsigned slot) {
    return (vu32 *)&wave->registers[slot];
}

INLINE void spread_scalar(const struct wave *wave, const struct source *source, unsigned dword,
                          vu32 row[ROW_VECTORS]) {
    vu32 value = splat(wave->registers[source->slot + dword] | (uint32_t)(source->constant >> 32 * dword));
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        row[i] = value;
}

// A scalar source is broadcast to a row of its own, so that the same code serves scalars and vectors.
INLINE const vu32 *open_source(struct wave *wave, const struct op *op, unsigned index, unsigned dword) {
    const struct source *source = &op->sources[index];
    if (__builtin_expect(source->is_row, true))
        return row_at(wave, source->slot) + dword * ROW_VECTORS;
    vu32 *row = (vu32 *)wave->broadcasts[2 * index + dword];
    if (!dword || !source->is_narrow)
        spread_scalar(wave, source, dword, row);
    return row;
}

// Loads a source into host registers, where broadcasting a scalar costs almost nothing.
INLINE void fetch_row(struct wave *wave, const struct source *source, vu32 row[ROW_VECTORS]) {
    if (source->is_row) {
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            row[i] = row_at(wave, source->slot)[i];
    } else {
        spread_scalar(wave, source, 0, row);
    }
}

INLINE const vi32 *lane_enables(struct wave *wave, uint64_t lanes) {
    vi32 *enables = (vi32 *)wave->lane_enables;
    if (wave->expanded_lanes != lanes) {
        wave->expanded_lanes = lanes;
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            enables[i] = condition_from_mask(lanes, i);
    }
    return enables;
}

// `enables` is NULL if all lanes are on.
INLINE void write_vector(vu32 *row, unsigned i, vu32 value, const vi32 *enables) {
    row[i] = enables ? blend(enables[i], value, row[i]) : value;
}

INLINE void write_row(struct wave *wave, unsigned slot, uint64_t lanes, const vu32 values[ROW_VECTORS]) {
    vu32 *row = row_at(wave, slot);
    if (lanes == ALL_LANES) {
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            row[i] = values[i];
        return;
    }
    const vi32 *enables = lane_enables(wave, lanes);
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        row[i] = blend(enables[i], values[i], row[i]);
}

// Products and matrices take the even lanes of two rows as one vector, and the odd lanes as another.
INLINE vu64 join_lanes(vu32 low, vu32 high, bool odd) {
    return odd ? merge_dwords((vu64)low >> 32, (vu64)high) : merge_dwords((vu64)low, (vu64)high << 32);
}

INLINE vu32 low_dwords(vu64 even, vu64 odd) {
    return (vu32)merge_dwords(even, odd << 32);
}

INLINE vu32 high_dwords(vu64 even, vu64 odd) {
    return (vu32)merge_dwords(even >> 32, odd);
}

struct row_outputs {
    vu32 low[ROW_VECTORS], high[ROW_VECTORS];
    vi32 flag[ROW_VECTORS];
};

// An op's sources, ready to be read a vector at a time.
struct row_inputs {
    const vu32 *rows[2][MAX_SOURCES];
    uint64_t flags;
    uint32_t mode, immediate;
};

INLINE struct lane_outputs compute_vector(const struct row_inputs *from, lane_function *function,
                                          unsigned i) {
    struct lane_inputs in = {.flag = condition_from_mask(from->flags, i),
                             .lane = lane_numbers() + i * VECTOR_LANES,
                             .mode = from->mode,
                             .immediate = from->immediate,
                             .complement = 32 - from->immediate};
    UNROLLED_FOR (unsigned source = 0; source < MAX_SOURCES; source++) {
        in.low[source] = from->rows[0][source][i];
        in.high[source] = from->rows[1][source][i];
    }
    return function(&in);
}

INLINE void keep_vector(struct row_outputs *out, unsigned i, struct lane_outputs result) {
    out->low[i] = result.low;
    out->high[i] = result.high;
    out->flag[i] = result.flag;
}

// The host's registers do not hold two rows of results, so each vector is written as soon as it is known. No
// later one depends on it.
INLINE struct op *stream_results(struct wave *wave, struct op *op, const struct row_inputs *in,
                                 lane_function *function, enum shape shape, const vi32 *enables) {
    vu32 *low = row_at(wave, op->dst), *high = low + ROW_VECTORS;
    uint64_t lanes = read_pair(wave, op->lanes), mask = 0;
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++) {
        struct lane_outputs result = compute_vector(in, function, i);
        write_vector(low, i, result.low, enables);
        if (shape & QWORD)
            write_vector(high, i, result.high, enables);
        mask |= (uint64_t)lane_mask_of(result.flag) << i * VECTOR_LANES;
    }
    if (shape & MASK)
        write_pair(wave, op->mask_dst, mask & lanes);
    return run_next(wave, op);
}

// The high dword of a huge f64 also looks like an f32 NaN; `finish_with_nans` tells them apart.
INLINE bool may_have_nan(const struct row_outputs *out, enum shape shape) {
    return any_nan(shape & QWORD ? out->high : out->low, ROW_VECTORS);
}

// How many sources the host's registers hold at once. AVX2's are full with two rows, and a third would spill.
INLINE unsigned fetched_rows(enum shape shape, unsigned source_count, unsigned source_dwords) {
    if (shape & (LONG | QWORD) || source_dwords > 1)
        return 0;
    return shape & TAKES_SCALARS || (source_count > 2 && VECTOR_LANES < 16) ? 1 : 2;
}

// `scalars` has a bit for each source that is known to be one.
INLINE struct op *run_with_scalars(struct wave *wave, struct op *op, lane_function *function,
                                   enum shape shape, unsigned source_count, unsigned source_dwords,
                                   unsigned scalars) {
    struct row_inputs in = {.flags = shape & TAKES_FLAG ? read_scalar64(wave, &op->sources[FLAG_SOURCE]) : 0,
                            .mode = wave->mode,
                            .immediate = op->immediate};
    vu32 fetched[2][MAX_SOURCES][ROW_VECTORS];
    UNROLLED_FOR (unsigned dword = 0; dword < 2; dword++) {
        UNROLLED_FOR (unsigned source = 0; source < MAX_SOURCES; source++) {
            in.rows[dword][source] = fetched[dword][source];
            if (source >= source_count || dword >= source_dwords)
                in.rows[dword][source] = row_at(wave, SLOT_NAN_RESULT);
            else if (scalars >> source & 1)
                spread_scalar(wave, &op->sources[source], dword, fetched[dword][source]);
            else if (source < fetched_rows(shape, source_count, source_dwords))
                fetch_row(wave, &op->sources[source], fetched[dword][source]);
            else
                in.rows[dword][source] = open_source(wave, op, source, dword);
        }
    }
    uint64_t lanes = read_pair(wave, op->lanes);
    if ((shape & QWORD || (shape & DWORD && shape & MASK)) && !(shape & (NAN_3 | LONG)))
        return lanes == ALL_LANES ? stream_results(wave, op, &in, function, shape, NULL)
                                  : stream_results(wave, op, &in, function, shape, lane_enables(wave, lanes));
    struct row_outputs out;
    if (shape & LONG) {
        for (unsigned i = 0; i < ROW_VECTORS; i++) {
            if (bit_field(lanes, i * VECTOR_LANES, VECTOR_LANES))
                keep_vector(&out, i, compute_vector(&in, function, i));
            else
                out.low[i] = out.high[i] = (vu32)(out.flag[i] = (vi32){0});
        }
    } else {
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            keep_vector(&out, i, compute_vector(&in, function, i));
    }
    if (shape & NAN_3 && __builtin_expect(may_have_nan(&out, shape), false)) {
        write_row(wave, SLOT_NAN_RESULT, ALL_LANES, out.low);
        if (shape & QWORD)
            write_row(wave, SLOT_NAN_RESULT + WAVE_LANES, ALL_LANES, out.high);
        return finish_with_nans(wave, op, shape & QWORD, (shape & NAN_3) / NAN_1,
                                shape & SUBTRACTS ? NAN_OF_DIFFERENCE
                                : shape & FUSES   ? NAN_OF_FMA
                                                  : FIRST_NAN);
    }
    if (shape & (DWORD | QWORD))
        write_row(wave, op->dst, lanes, out.low);
    if (shape & QWORD)
        write_row(wave, op->dst + WAVE_LANES, lanes, out.high);
    if (shape & MASK) {
        uint64_t inversion = shape & (DWORD | QWORD) || !op->immediate ? 0 : ALL_LANES;
        write_pair(wave, op->mask_dst, (wave_mask_of(out.flag) ^ inversion) & lanes);
    }
    return run_next(wave, op);
}

INLINE struct op *run_lanewise(struct wave *wave, struct op *op, lane_function *function, enum shape shape,
                               unsigned count, unsigned dwords) {
    enum { SECOND = 1 << 1, THIRD = 1 << 2 };
    bool is_third_scalar = count > 2 && !op->sources[2].is_row;
    if (shape & TAKES_SCALARS && !op->sources[1].is_row)
        return !is_third_scalar ? run_with_scalars(wave, op, function, shape, count, dwords, SECOND)
                                : run_with_scalars(wave, op, function, shape, count, dwords, SECOND | THIRD);
    if (shape & TAKES_SCALARS && is_third_scalar)
        return run_with_scalars(wave, op, function, shape, count, dwords, THIRD);
    return run_with_scalars(wave, op, function, shape, count, dwords, 0);
}

// Makes the opcode `name` of the function `name_lanes`.
#define DEFINE_LANEWISE(name, count, dwords, its_shape)                            \
    static struct op *name##_handler(struct wave *wave, struct op *op) {           \
        return run_lanewise(wave, op, name##_lanes, its_shape, count, dwords);     \
    }                                                                              \
    LANEWISE_STENCIL(name, its_shape)                                              \
    static const struct op_info name = {                                           \
        name##_handler,          STENCIL_OF(name),          .kind = KIND_LANEWISE, \
        .source_count = (count), .source_dwords = (dwords), .shape = (its_shape)};

// Defines the opcode `name` for `count` 32-bit sources. The expressions see them as `a`, `b` and `c`, the
// lane mask source as `flag`, and the rest as `in`.
#define LANEWISE_WITH_MASK(name, count, shape, value, condition)                       \
    INLINE struct lane_outputs name##_lanes(const struct lane_inputs *in) {            \
        UNUSED vu32 a = in->low[0], b = in->low[1], c = in->low[2];                    \
        UNUSED vi32 flag = in->flag;                                                   \
        return (struct lane_outputs){.low = (vu32)(value), .flag = (vi32)(condition)}; \
    }                                                                                  \
    DEFINE_LANEWISE(name, count, 1, shape)

// The same with 64-bit elements. The upper half of a 32-bit source is unspecified.
#define LANEWISE64_WITH_MASK(name, count, shape, value, condition)                                 \
    INLINE vu64 name##_half(const struct lane_inputs *in, bool second, vu64 *holds) {              \
        UNUSED vu64 a = pair_up(in->low[0], in->high[0], second),                                  \
                    b = pair_up(in->low[1], in->high[1], second),                                  \
                    c = pair_up(in->low[2], in->high[2], second);                                  \
        UNUSED vi64 flag = (vi64)pair_up((vu32)in->flag, (vu32)in->flag, second);                  \
        *holds = (vu64)(condition);                                                                \
        return (vu64)(value);                                                                      \
    }                                                                                              \
    INLINE struct lane_outputs name##_lanes(const struct lane_inputs *in) {                        \
        vu64 holds[2];                                                                             \
        vu64 first = name##_half(in, false, &holds[0]), second = name##_half(in, true, &holds[1]); \
        return (struct lane_outputs){unpair(first, second, false), unpair(first, second, true),    \
                                     (vi32)unpair(holds[0], holds[1], true)};                      \
    }                                                                                              \
    DEFINE_LANEWISE(name, count, 2, shape)

// A 64-bit result of 64-bit sources, worked out on the separate rows. `value` sees them in `in`.
#define LANEWISE_ROWS(name, count, shape, value)                            \
    INLINE struct lane_outputs name##_lanes(const struct lane_inputs *in) { \
        return value;                                                       \
    }                                                                       \
    DEFINE_LANEWISE(name, count, 2, shape)

#define LANEWISE(name, count, shape, value) LANEWISE_WITH_MASK(name, count, shape, value, splat(0))
#define LANEWISE64(name, count, shape, value) LANEWISE64_WITH_MASK(name, count, shape, value, splat(0))

#define DEFINE_LANE_TABLE(name, rows) DEFINE_SEMANTICS_TABLE(AT_THIS_LEVEL(name##_semantics), rows)

#endif
