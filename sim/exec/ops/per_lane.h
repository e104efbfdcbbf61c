// Handlers that go lane by lane, for what is too rare or too irregular for host vectors.
#ifndef SIM_EXEC_OPS_PER_LANE_H
#define SIM_EXEC_OPS_PER_LANE_H

#include "sim/exec/op.h"

// The upper half of a 32-bit source is unspecified.
typedef uint64_t lane_operation(uint64_t a, uint64_t b, uint64_t c);

struct op *run_per_lane(struct wave *wave, struct op *op, lane_operation *operation, unsigned result_dwords);

// Defines the handler `name` from an expression in `a`, `b` and `c`, which have the given type.
#define PER_LANE(name, type, result_dwords, value) \
    static op_handler name;                        \
    SHARED_PER_LANE(name, type, result_dwords, value)
#define SHARED_PER_LANE(name, type, result_dwords, value)                                \
    static uint64_t name##_lane(uint64_t first, uint64_t second, uint64_t third) {       \
        __attribute__((unused)) type a = (type)first, b = (type)second, c = (type)third; \
        return (uint64_t)(value);                                                        \
    }                                                                                    \
    struct op *name(struct wave *wave, struct op *op) {                                  \
        return run_per_lane(wave, op, name##_lane, result_dwords);                       \
    }

// Which NaN an operation gives. The first is the rule of `first_nan`, and lanewise.h describes the others.
enum nan_rule { FIRST_NAN, NAN_OF_DIFFERENCE, NAN_OF_FMA };

// Finishes a float op whose result, left at SLOT_NAN_RESULT, may have NaNs. Hosts differ in which NaN they
// give, so each is replaced by that of the rule. It is quieted only in IEEE mode.
struct op *finish_with_nans(struct wave *wave, struct op *op, bool is_wide, unsigned source_count,
                            enum nan_rule rule);

// The forms of integer operations that have the clamp bit set.
op_handler mad_u24_saturating, mad_i24_saturating, mad_u64_saturating, mad_i64_saturating;
op_handler dot2_u16_saturating, dot2_i16_saturating, dot4_u8_saturating, dot4_i8_saturating;
op_handler dot8_u4_saturating, dot8_i4_saturating;

#endif
