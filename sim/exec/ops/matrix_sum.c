#include "sim/exec/ops/matrix_sum.h"

#include "sim/exec/wave.h"
#include "sim/format/scalar_float.h"

#include <float.h>

#define DEFAULT_NAN 0xffc00000U

enum {
    LEAST_F32_EXPONENT = FLT_MIN_EXP - 1,
    NO_EXPONENT = -(1 << 12), // of a run without products
    WIDE_BITS = 32,           // the precision of the adder that takes C
    MAX_GAP_TO_C = 25,        // 8-bit products drop a C whose exponent is further below theirs
    MAX_SMALL_STEP = 4,       // of SUM_EXACT and SUM_PAIRWISE
};

static int least_exponent(enum element element) {
    return element == ELEMENT_XF32 ? LEAST_F32_EXPONENT : 1 - format_of(element).bias;
}

static struct sum_rule rule_for_f32(const struct isa_target *target, uint32_t mode) {
    unsigned kept = mode >> MODE_DENORMAL_F32_SHIFT;
    // The manuals of both later targets give the rules that gfx942 has here. Captures of gfx950 differ.
    if (isa_has(target, FEATURE_CDNA3) && !isa_has(target, FEATURE_CDNA4))
        return (struct sum_rule){SUM_CHAINED, 1, .saturates = mode & MODE_FP16_OVERFLOW};
    return (struct sum_rule){SUM_CHAINED, 1, .flushes_c = !(kept & DENORMAL_INPUTS_KEPT),
                             .flushes_result = !(kept & DENORMAL_OUTPUTS_KEPT)};
}

struct sum_rule sum_rule_for(const struct isa_target *target, enum element a, enum element b, unsigned depth,
                             unsigned lane_depth, uint32_t mode) {
    if (a == ELEMENT_F32)
        return rule_for_f32(target, mode);
    bool is_cdna3_up = isa_has(target, FEATURE_CDNA3), is_cdna4_up = isa_has(target, FEATURE_CDNA4);
    unsigned bits = max_u64(format_of(a).bits, format_of(b).bits);
    struct sum_rule rule = {.least_exponents = {least_exponent(a), least_exponent(b)},
                            .saturates = is_cdna3_up && mode & MODE_FP16_OVERFLOW};
    if (a == ELEMENT_I8) {
        rule.summation = SUM_INTEGERS;
        rule.step = is_cdna4_up && rule.saturates ? 16 : depth; // only saturation shows the steps
    } else if (!is_cdna3_up) {
        rule.summation = isa_has(target, FEATURE_CDNA2) ? SUM_PAIRWISE : SUM_EXACT;
        rule.step = lane_depth; // 2 in the bf16 shapes of gfx908, and otherwise MAX_SMALL_STEP
    } else if (bits > 8) {
        rule.summation = SUM_ALIGNED;
        rule.step = a == ELEMENT_XF32 ? RUN_LENGTH / 2 : RUN_LENGTH;
    } else {
        rule.summation = is_cdna4_up ? SUM_SHORT_RUNS : SUM_INTERLEAVED;
        rule.step = bits == 8 ? 2 * RUN_LENGTH : 4 * RUN_LENGTH;
    }
    rule.step = min_u64(rule.step, depth);
    return rule;
}

static float flushed(float value) {
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

static uint32_t with_default_nan(float value) {
    return isnan(value) ? DEFAULT_NAN : bits_from_float(value);
}

static uint32_t integer_step(const struct sum_rule *rule, const float *a, const float *b, uint32_t c) {
    int64_t sum = (int32_t)c;
    for (unsigned k = 0; k < rule->step; k++)
        sum += (int64_t)a[k] * (int64_t)b[k];
    if (rule->saturates)
        sum = sum > INT32_MAX ? INT32_MAX : sum < INT32_MIN ? INT32_MIN : sum;
    return (uint32_t)sum;
}

uint64_t matrix_fma(uint64_t a, uint64_t b, uint64_t c, unsigned bits) {
    double x = float_value(a, bits), y = float_value(b, bits), z = float_value(c, bits);
    double sum = bits == 64 ? fma(x, y, z) : fmaf((float)x, (float)y, (float)z);
    if (!isnan(sum))
        return bits == 64 ? bits_from_double(sum) : bits_from_float((float)sum);
    uint64_t nan = nan_of_fma((uint64_t[]){a, b, c}, bits);
    return nan_result(&nan, 1, bits);
}

static uint32_t chained_sum(const struct sum_rule *rule, const float *a, const float *b, unsigned depth,
                            uint32_t c) {
    bool are_finite = isfinite(float_from_bits(c));
    for (unsigned k = 0; k < depth; k++) {
        are_finite &= isfinite(a[k]) && isfinite(b[k]);
        if (rule->flushes_c)
            c = bits_from_float(flushed(float_from_bits(c)));
        c = (uint32_t)matrix_fma(bits_from_float(a[k]), bits_from_float(b[k]), c, 32);
        if (rule->flushes_result)
            c = bits_from_float(flushed(float_from_bits(c)));
    }
    return c - (rule->saturates && are_finite && isinf(float_from_bits(c)));
}

// Replaces two numbers by their rounded sum, in `high`, and its error. Returns whether that changed them.
static bool split_sum(double *high, double *low) {
    double sum = *high + *low, part = sum - *high;
    double error = (*high - (sum - part)) + (*low - part);
    bool changes = sum != *high;
    *high = sum;
    *low = error;
    return changes;
}

// Products are exact in f64. They are split into sums and errors until the first term is the whole sum,
// rounded, and the second says on which side the rest lies. Rounding that to odd lets f32 round it again.
static uint32_t exact_step(const struct sum_rule *rule, const float *a, const float *b, float c) {
    double terms[1 + MAX_SMALL_STEP] = {c}, plain_sum = c;
    for (unsigned k = 0; k < rule->step; k++) {
        terms[1 + k] = (double)a[k] * b[k];
        plain_sum += terms[1 + k];
    }
    if (!isfinite(plain_sum))
        return with_default_nan((float)plain_sum);
    for (bool changes = true; changes;) {
        changes = false;
        for (unsigned k = rule->step; k > 0; k--)
            changes |= split_sum(&terms[k - 1], &terms[k]);
    }
    if (terms[0] == 0)
        return plain_sum == 0 ? bits_from_float((float)plain_sum) : 0;
    uint64_t odd = bits_from_double(terms[0]);
    if (terms[1] != 0)
        odd = (odd - ((terms[0] < 0) != (terms[1] < 0))) | 1;
    return bits_from_float((float)double_from_bits(odd));
}

static float pairwise_sum(const float *a, const float *b, unsigned count) {
    float sums[MAX_SMALL_STEP] = {0};
    for (unsigned k = 0; k < count; k++)
        sums[k] = flushed(fmaf(a[k], b[k], 0));
    for (; count > 1; count /= 2)
        for (size_t k = 0; k < count / 2; k++)
            sums[k] = flushed(sums[2 * k] + sums[2 * k + 1]);
    return sums[0];
}

// The number `value` * 2^(`exponent` - ALIGNED_BITS). It is not normalised.
struct fixed {
    int64_t value;
    int exponent;
};

// Rounds toward minus infinity.
static int64_t shifted_down(int64_t value, int distance) {
    return value >> min_u64((unsigned)distance, 63);
}

static int larger(int one, int other) {
    return one > other ? one : other;
}

static int exponent_of(float value, int least) {
    return value == 0 ? least : larger(ilogbf(value), least);
}

// Aligns `count` products, `stride` apart, to the largest exponent, and cuts each toward zero.
static struct fixed run_sum(const struct sum_rule *rule, const float *a, const float *b, size_t count,
                            size_t stride) {
    int bits = rule->summation == SUM_SHORT_RUNS ? SHORT_ALIGNED_BITS : ALIGNED_BITS;
    struct fixed sum = {0, NO_EXPONENT};
    for (size_t k = 0; k < count * stride; k += stride)
        if (a[k] != 0 && b[k] != 0)
            sum.exponent = larger(sum.exponent, exponent_of(a[k], rule->least_exponents[0]) +
                                                    exponent_of(b[k], rule->least_exponents[1]));
    for (size_t k = 0; k < count * stride; k += stride)
        sum.value += (int64_t)ldexp((double)a[k] * b[k], bits - sum.exponent) * (1 << (ALIGNED_BITS - bits));
    return sum;
}

static struct fixed step_sum(const struct sum_rule *rule, const float *a, const float *b) {
    bool is_interleaved = rule->summation == SUM_INTERLEAVED;
    size_t length = min_u64(rule->step, RUN_LENGTH);
    struct fixed sum = {0, NO_EXPONENT};
    for (size_t i = 0; i * length < rule->step; i++) {
        size_t first = is_interleaved ? i : i * length;
        struct fixed run = run_sum(rule, a + first, b + first, length, is_interleaved ? 2 : 1);
        int top = larger(sum.exponent, run.exponent);
        sum.value = shifted_down(sum.value, top - sum.exponent) + shifted_down(run.value, top - run.exponent);
        sum.exponent = top;
    }
    return sum;
}

static float add_to_c(const struct sum_rule *rule, struct fixed sum, float c) {
    enum { MORE_BITS = WIDE_BITS - ALIGNED_BITS };
    int c_exponent = exponent_of(c, LEAST_F32_EXPONENT);
    int top = larger(sum.exponent, c_exponent);
    int64_t total = shifted_down(sum.value * (1 << MORE_BITS), top - sum.exponent);
    if (rule->summation == SUM_ALIGNED || top - c_exponent <= MAX_GAP_TO_C)
        total += (int64_t)floor(ldexp(c, ALIGNED_BITS - top)) * (1 << MORE_BITS);
    if (!total)
        return 0;
    // The total is normalised, but not below f32's least exponent, and loses what then lies past WIDE_BITS.
    int unit = top - WIDE_BITS;
    int exponent = larger(ilogb((double)total) + unit, LEAST_F32_EXPONENT);
    int lost = larger(exponent - (WIDE_BITS - 1) - unit, 0);
    float result = (float)ldexp((double)shifted_down(total, lost), unit + lost);
    return result == 0 ? 0 : result;
}

// Returns the infinity or NaN that decides a step, or zero if there is none.
static float special_result(const struct sum_rule *rule, const float *a, const float *b, int scale, float c) {
    float special = scale > NAN_EXPONENT / 2 ? NAN : isfinite(c) ? 0 : c;
    for (unsigned k = 0; k < rule->step; k++) {
        double product = (double)a[k] * b[k];
        if (!(fabs(product) < 0x1p128))
            special += (float)product;
    }
    return special;
}

static uint32_t aligned_step(const struct sum_rule *rule, const float *a, const float *b, int scale,
                             float c) {
    float result = special_result(rule, a, b, scale, c);
    if (result == 0) {
        struct fixed sum = step_sum(rule, a, b);
        sum.exponent += scale;
        result = add_to_c(rule, sum, c);
    }
    if (rule->saturates && !isfinite(result))
        result = isnan(result) ? 0 : copysignf(FLT_MAX, result);
    return with_default_nan(result);
}

uint32_t matrix_sum(const struct sum_rule *rule, const float *a, const float *b, const int *scales,
                    unsigned depth, uint32_t c) {
    if (rule->summation == SUM_CHAINED)
        return chained_sum(rule, a, b, depth, c);
    if (rule->summation == SUM_PAIRWISE && fabsf(float_from_bits(c)) < FLT_MIN)
        c = 0;
    for (unsigned k = 0; k < depth; k += rule->step) {
        float value = float_from_bits(c);
        if (rule->summation == SUM_INTEGERS)
            c = integer_step(rule, a + k, b + k, c);
        else if (rule->summation == SUM_EXACT)
            c = exact_step(rule, a + k, b + k, value);
        else if (rule->summation == SUM_PAIRWISE)
            c = with_default_nan(flushed(value + pairwise_sum(a + k, b + k, rule->step)));
        else
            c = aligned_step(rule, a + k, b + k, scales ? scales[k / SCALE_BLOCK_DEPTH] : 0, value);
    }
    return c;
}
