// The functions that hardware approximates, against the host's long double. Prints the worst error of each.
#include "tests/sim/float_reference.h"

#define TWO_PI 6.283185307179586476925286766559L

static long double reciprocal(long double x) {
    return 1 / x;
}

static long double reciprocal_root(long double x) {
    return 1 / sqrtl(x);
}

// Far enough to overflow or underflow any result, but not a long double.
static long double power_of_two(long double x) {
    return exp2l(isinf(x) ? x : fmaxl(fminl(x, 2000), -2000));
}

// Arguments count turns. Reducing them to the nearest zero first keeps the reference exact there.
static long double sine_after(long double turns, long double more) {
    if (is_before(ISA_GFX9) && isfinite(turns) && fabsl(turns) > 256)
        turns = 0;
    long double reduced = remainderl(remainderl(turns, 1) + more, 1);
    if (fabsl(reduced) > 0.25L)
        reduced = copysignl(0.5L, reduced) - reduced;
    return reduced == 0 ? 0 : sinl(reduced * TWO_PI);
}

static long double sine(long double turns) {
    return turns == 0 ? turns : sine_after(turns, 0);
}

static long double cosine(long double turns) {
    return sine_after(turns, 0.25L);
}

enum infinity { INFINITY_STAYS, INFINITY_TO_LARGEST, INFINITY_TO_ZERO };

struct function {
    const char *name;
    long double (*exact)(long double);
    enum infinity infinity;
};

static bool always_flushes(const struct function *function, unsigned width) {
    return width == 32 && function->exact != sine && function->exact != cosine;
}

static uint64_t expected_bits(const struct function *function, struct number x, long double exact) {
    struct number nearest =
        is_nan(x) ? passed_to(x, x.width) : rounded_by(exact, x.width, ROUND_NEAREST_EVEN);
    bool is_clamped_pole = x.width == 16 && value(x) == 0 && current.mode & MODE_FP16_OVERFLOW;
    if (isinf(value(nearest)) && (function->infinity != INFINITY_STAYS || is_clamped_pole))
        return function->infinity == INFINITY_TO_ZERO ? nearest.bits & sign_bit(x.width) : nearest.bits - 1;
    return always_flushes(function, x.width) ? flushed(nearest).bits : output(nearest);
}

// Hardware's reciprocal is known next to a power of two, and so is its reciprocal root in f64. In f16,
// the reciprocal and the root are always the nearest.
static bool is_pinned(const struct function *function, struct number x) {
    uint64_t all_ones = low_bits(fraction_width(x.width)), fraction = x.bits & all_ones;
    if (x.width == 16)
        return function->exact == reciprocal || function->exact == sqrtl;
    if (!exponent_field(x))
        return false;
    if (function->exact == reciprocal)
        return fraction == all_ones || (x.width == 64 && fraction == 1);
    return function->exact == reciprocal_root && x.width == 64 && fraction == 1 && exponent_field(x) % 2;
}

// Where the true value is too close to a number for a long double to tell, this is the side it lies on.
static int hidden_side(const struct function *function, long double x) {
    if (function->exact == power_of_two && fabsl(x) < 0x1p-50L)
        return (x > 0) - (x < 0);
    return function->exact == cosine && x != 0 && fabsl(x) < 0x1p-25L ? -1 : 0;
}

// In units of the last place; f64 results have that of an f32. Special values, overflows and flushed results
// must be exact.
static long double error_of(const struct function *function, unsigned width) {
    gcnsim_approximation side = machine_setup.approximation;
    struct number x = always_flushes(function, width) ? flushed(X) : X;
    long double exact = function->exact(value(x));
    struct number expected = number(expected_bits(function, x, exact), width);
    bool has_side = side != GCNSIM_APPROXIMATE_NEAREST && !is_pinned(function, x);
    bool is_tiny = exact != 0 && fabsl(exact) < value(number(2 * quiet_bit(width), width));
    bool is_flushed = always_flushes(function, width) || !keeps(width, DENORMAL_OUTPUTS_KEPT);
    long double actual = value(number(actual_result(), width));
    // The neighbour of a flushed result may be the smallest normal number. So may an f64's nearest.
    if (is_tiny && is_flushed && (has_side || width == 64) && actual == 0)
        return 0;
    if (!isfinite(value(expected)) || exact == 0 || (value(expected) == 0 && !has_side && width < 64) ||
        fabsl(exact) > value(number(infinity_of(width) - 1, width))) {
        expect_result(expected.bits, FLAG, __FILE__, __LINE__);
        return 0;
    }
    if (has_side && hidden_side(function, value(x)))
        exact = 1 + hidden_side(function, value(x)) * 0x1p-60L;
    int precision = (int)fraction_width(width == 64 ? 32 : width);
    int last_place = (int)greater(ilogbl(exact), 1 - (int)exponent_bias(width)) - precision;
    long double error = ldexpl(actual - exact, -last_place);
    bool is_right = !has_side                        ? fabsl(error) <= 0.501L
                    : side == GCNSIM_APPROXIMATE_LOW ? error <= 0 && error >= -1
                                                     : error >= 0 && error <= 1;
    if (has_side && ldexpl(exact, -last_place) == rintl(ldexpl(exact, -last_place)))
        is_right &= error == 0; // a true value that is a number has no other neighbour
    if (width == 64 && !is_pinned(function, x))
        is_right &= !(actual_result() & low_bits(52 - 23));
    if (!is_right || actual_result() > low_bits(width))
        expect_result(expected.bits, FLAG, __FILE__, __LINE__);
    return fabsl(error);
}

static void check_function(struct function function, unsigned width) {
    long double worst[GCNSIM_APPROXIMATE_HIGH + 1] = {0};
    for (gcnsim_approximation side = 0; side <= GCNSIM_APPROXIMATE_HIGH; side++) {
        machine_setup.approximation = side;
        FOR_EACH_RESULT("v_%s_f%u", function.name, width)
        worst[side] = fmaxl(worst[side], error_of(&function, width));
    }
    if (!current.source)
        print_message("%s %s: nearest %.4Lf, low %.4Lf, high %.4Lf ulp\n", current.target, current.text,
                      worst[0], worst[1], worst[2]);
}

CASES_TEST(errors_stay_within_the_documented_bounds, 32, "gfx803", "gfx900") {
    static const struct function functions[] = {
        {"rcp", reciprocal, INFINITY_STAYS}, {"rsq", reciprocal_root, INFINITY_STAYS},
        {"sqrt", sqrtl, INFINITY_STAYS},     {"exp", power_of_two, INFINITY_STAYS},
        {"log", log2l, INFINITY_STAYS},      {"sin", sine, INFINITY_STAYS},
        {"cos", cosine, INFINITY_STAYS},
    };
    FOR_EACH_WIDTH {
        for (size_t i = 0; i < (width == 64 ? 3 : COUNT_OF(functions)); i++)
            check_function(functions[i], width);
    }
}

CASES_TEST(clamping_and_legacy_forms_replace_infinities, 16, "gfx700") {
    for (unsigned width = 32; width <= 64; width *= 2) {
        check_function((struct function){"rcp_clamp", reciprocal, INFINITY_TO_LARGEST}, width);
        check_function((struct function){"rsq_clamp", reciprocal_root, INFINITY_TO_LARGEST}, width);
    }
    check_function((struct function){"log_clamp", log2l, INFINITY_TO_LARGEST}, 32);
    check_function((struct function){"rcp_legacy", reciprocal, INFINITY_TO_ZERO}, 32);
    check_function((struct function){"rsq_legacy", reciprocal_root, INFINITY_TO_ZERO}, 32);
    check_function((struct function){"rcp_iflag", reciprocal, INFINITY_STAYS}, 32);
    check_function((struct function){"exp_legacy", power_of_two, INFINITY_STAYS}, 32);
    check_function((struct function){"log_legacy", log2l, INFINITY_STAYS}, 32);
}

// 2/pi, by long division from Machin's formula: pi/4 = 4 atan(1/5) - atan(1/239).
enum { LIMBS = 44, TABLE_BITS = 1201 };

// Numbers are a whole limb and then the fraction, in base 2^32.
static void divide(uint32_t x[LIMBS], uint32_t divisor) {
    uint64_t rest = 0;
    for (int i = 0; i < LIMBS; i++) {
        rest = rest << 32 | x[i];
        x[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
}

static void add(uint32_t x[LIMBS], int64_t times, const uint32_t y[LIMBS]) {
    int64_t carry = 0;
    for (int i = LIMBS; i--; carry >>= 32) {
        carry += x[i] + times * y[i];
        x[i] = (uint32_t)carry;
    }
}

static void add_arctangent(uint32_t total[LIMBS], int times, uint32_t inverse) {
    uint32_t power[LIMBS] = {inverse};
    for (uint32_t odd = 1; odd < 16 * LIMBS; odd += 2, times = -times) {
        uint32_t term[LIMBS];
        divide(power, inverse * inverse);
        memcpy(term, power, sizeof term);
        divide(term, odd);
        add(total, times, term);
    }
}

static void compute_two_over_pi(bool bits[TABLE_BITS]) {
    uint32_t pi[LIMBS] = {0};
    uint32_t rest[LIMBS] = {2};
    add_arctangent(pi, 16, 5);
    add_arctangent(pi, -4, 239);
    for (int i = 0; i < TABLE_BITS; i++) {
        add(rest, 1, rest);
        add(rest, -1, pi);
        bits[i] = (int32_t)rest[0] >= 0;
        add(rest, !bits[i], pi);
    }
}

CASES_TEST(trig_preop_gives_53_bits_of_two_over_pi, 48, "gfx900") {
    bool bits[TABLE_BITS];
    compute_two_over_pi(bits);
    FOR_EACH_RESULT("v_trig_preop_f64") {
        int exponent = exponent_field(number(S0, 64));
        int first = (int)(S1 % 32) * 53 + (int)greater(exponent - 1077, 0);
        long double segment = 0;
        for (int i = first; i < first + 53 && i < TABLE_BITS; i++)
            segment += ldexpl(bits[i], -1 - i + (exponent >= 1968 ? 128 : 0));
        expect_result(output(rounded_by(segment, 64, ROUND_TOWARD_ZERO)), FLAG, __FILE__, __LINE__);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_stay_within_the_documented_bounds),
        cmocka_unit_test(clamping_and_legacy_forms_replace_infinities),
        cmocka_unit_test(trig_preop_gives_53_bits_of_two_over_pi),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
