#include "sim/exec/ops/semantics.h"

#include "isa/element.h"
#include "sim/exec/dispatch.h"

// One for each file of handlers. Those under lanes/ are compiled once for each SIMD level.
#define PLAIN_TABLES(X) \
    X(scalar) X(control) X(cross_lane) X(rare_integer) X(rare_float) X(rearrange) X(interpolate) X(export)
#define VECTOR_TABLES(X) X(integer) X(float32) X(float64) X(convert) X(transcendental) X(compare) X(transfer)
#define LANE_TABLES(X) VECTOR_TABLES(X) X(affine) X(dot) X(matrix) X(matrix_f64) X(small_float)

#define X(name) extern const struct semantics_table name##_semantics;
PLAIN_TABLES(X)
#undef X
#define X(name)                                                                           \
    extern const struct semantics_table name##_semantics_baseline, name##_semantics_avx2, \
        name##_semantics_avx512;
LANE_TABLES(X)
#undef X

#define PLAIN(name) &name##_semantics,
#define BASELINE(name) &name##_semantics_baseline,
#define AVX2(name) &name##_semantics_avx2,
#define AVX512(name) &name##_semantics_avx512,

static const struct semantics_table *const *tables_for(gcnsim_simd level) {
    static const struct semantics_table *const baseline[] = {PLAIN_TABLES(PLAIN) LANE_TABLES(BASELINE) NULL};
#ifdef __x86_64__
    static const struct semantics_table *const avx2[] = {PLAIN_TABLES(PLAIN) LANE_TABLES(AVX2) NULL};
    static const struct semantics_table *const avx512[] = {PLAIN_TABLES(PLAIN) LANE_TABLES(AVX512) NULL};
    if (level == GCNSIM_SIMD_AVX2)
        return avx2;
    if (level == GCNSIM_SIMD_AVX512)
        return avx512;
#endif
    (void)level;
    return baseline;
}

bool simd_is_available(gcnsim_simd level) {
#ifdef __x86_64__
    if (level == GCNSIM_SIMD_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __builtin_cpu_supports("f16c") && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2");
    if (level == GCNSIM_SIMD_AVX512)
        return simd_is_available(GCNSIM_SIMD_AVX2) && __builtin_cpu_supports("avx512f") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl");
#endif
    return level == GCNSIM_SIMD_BASELINE;
}

gcnsim_simd best_simd(void) {
    gcnsim_simd level = GCNSIM_SIMD_AVX512;
    while (!simd_is_available(level))
        level--;
    return level;
}

unsigned semantics_key(unsigned operation) {
    if (operation >= OP_COUNT)
        return operation;
    const struct isa_operation *row = isa_operation(operation);
    if (row->family == FAMILY_MATRIX)
        return row->matrix.a == ELEMENT_F64  ? MICRO_F64_MATRIX
               : row->matrix.a == ELEMENT_I8 ? MICRO_INTEGER_MATRIX
                                             : MICRO_FLOAT_MATRIX;
    switch (row->op_class) {
    case CLASS_HINT: return MICRO_HINT;
    case CLASS_GWS: return MICRO_GWS;
    case CLASS_SMALL_FLOAT:
        return row->conversion.flags & (STOCHASTIC | SCALED) ? MICRO_APPROXIMATE_CONVERSION
                                                             : MICRO_EXACT_CONVERSION;
    default: return operation;
    }
}

const struct semantics *find_semantics(gcnsim_simd level, unsigned operation) {
    operation = semantics_key(operation);
    for (const struct semantics_table *const *table = tables_for(level); *table; table++)
        for (size_t i = 0; i < (*table)->count; i++)
            if ((*table)->rows[i].operation == operation)
                return &(*table)->rows[i];
    return NULL;
}

const struct semantics *cached_semantics(struct semantics_cache *cache, gcnsim_simd level,
                                         unsigned operation) {
    operation = semantics_key(operation);
    const struct semantics **recent = &cache->recent[operation % COUNT_OF(cache->recent)];
    if (!*recent || (*recent)->operation != operation)
        *recent = find_semantics(level, operation);
    return *recent;
}
