// Comparisons. The instruction table gives each one's outcomes, and 16-bit ones arrive extended.
#include "sim/exec/lanes/lanewise.h"

// Class tests look at the top dword of a float. `rest` is whether any lower bit is set.
INLINE vi32 is_in_classes(vu32 top, vi32 rest, vu32 classes, unsigned exponent_bits) {
    uint32_t smallest_normal = 1U << (31 - exponent_bits);
    int32_t infinity = (int32_t)((1U << 31) - smallest_normal);
    vi32 size = (vi32)((top & INT32_MAX) | ((vu32)rest & 1));
    // Classes 2 to 9 run from -infinity to +infinity.
    vi32 from_zero = -((size > 0) + (size >= (int32_t)smallest_normal) + (size >= infinity));
    vu32 class = (vu32)(6 + (from_zero ^ (vi32)top >> 31));
    class = choose(size > infinity, top >> (30 - exponent_bits) & 1, class);
    return (classes >> class & 1) != 0;
}

// clang-format off
#define COMPARISONS(lanewise, name, type)                                             \
    lanewise(name##_never, 0, MASK, a, splat(0))                                      \
    lanewise(name##_less, 2, MASK, a, (type)a < (type)b)                              \
    lanewise(name##_equal, 2, MASK, a, (type)a == (type)b)                            \
    lanewise(name##_at_most, 2, MASK, a, (type)a <= (type)b)                          \
    lanewise(name##_unequal, 2, MASK, a, ((type)a < (type)b) | ((type)a > (type)b))   \
    lanewise(name##_ordered, 2, MASK, a, ((type)a <= (type)b) | ((type)a > (type)b))

#define COMPARISON_ROWS(first, name)                                                             \
    SEMANTICS(first, name##_never),                                                              \
    SEMANTICS((first) + OUTCOME_LESS, name##_less),                                              \
    SEMANTICS((first) + OUTCOME_GREATER, name##_less, .flags = SEM_REVERSED),                    \
    SEMANTICS((first) + OUTCOME_EQUAL, name##_equal),                                            \
    SEMANTICS((first) + OUTCOME_LESS + OUTCOME_EQUAL, name##_at_most),                           \
    SEMANTICS((first) + OUTCOME_GREATER + OUTCOME_EQUAL, name##_at_most, .flags = SEM_REVERSED), \
    SEMANTICS((first) + OUTCOME_LESS + OUTCOME_GREATER, name##_unequal),                         \
    SEMANTICS((first) + OUTCOME_LESS + OUTCOME_EQUAL + OUTCOME_GREATER, name##_ordered)
// clang-format on

COMPARISONS(LANEWISE_WITH_MASK, u32, vu32)
COMPARISONS(LANEWISE_WITH_MASK, i32, vi32)
COMPARISONS(LANEWISE_WITH_MASK, f32, vf32)
COMPARISONS(LANEWISE64_WITH_MASK, u64, vu64)
COMPARISONS(LANEWISE64_WITH_MASK, i64, vi64)
COMPARISONS(LANEWISE64_WITH_MASK, f64, vf64)

LANEWISE_WITH_MASK(class_f16, 2, MASK | LONG, a, is_in_classes(a << 16, (vi32){0}, b, 5))
LANEWISE_WITH_MASK(class_f32, 2, MASK | LONG, a, is_in_classes(a, (vi32){0}, b, 8))
LANEWISE_ROWS(class_f64, 2, MASK | LONG,
              ((struct lane_outputs){.flag = is_in_classes(in->high[0], in->low[0] != 0, in->low[1], 11)}))

enum { CLASS_TEST = SEM_RAW_SOURCES | SEM_NEVER_FLUSHES };

static const struct semantics rows[] = {
    COMPARISON_ROWS(MICRO_COMPARE_U32, u32),
    COMPARISON_ROWS(MICRO_COMPARE_I32, i32),
    COMPARISON_ROWS(MICRO_COMPARE_F32, f32),
    COMPARISON_ROWS(MICRO_COMPARE_U64, u64),
    COMPARISON_ROWS(MICRO_COMPARE_I64, i64),
    COMPARISON_ROWS(MICRO_COMPARE_F64, f64),
    SEMANTICS(OP_V_CMP_CLASS_F16, class_f16, .flags = CLASS_TEST),
    SEMANTICS(OP_V_CMP_CLASS_F32, class_f32, .flags = CLASS_TEST),
    SEMANTICS(OP_V_CMP_CLASS_F64, class_f64, .flags = CLASS_TEST),
    SEMANTICS(OP_V_CMPX_CLASS_F16, class_f16, .flags = CLASS_TEST),
    SEMANTICS(OP_V_CMPX_CLASS_F32, class_f32, .flags = CLASS_TEST),
    SEMANTICS(OP_V_CMPX_CLASS_F64, class_f64, .flags = CLASS_TEST),
};

DEFINE_LANE_TABLE(compare, rows);
