// Conversions from and to bf16 and the floats of 8, 6 and 4 bits: plain, scaled and stochastic.
#include "sim/exec/lanes/small_float.h"

#include "sim/effects/parts.h"
#include "sim/exec/worker.h"

enum { MAX_ROWS = 32, OP_SEL_FOR_RESULT = 2 };

INLINE vu32 next_random(vu32 state) {
    return state << 1 ^ ((vu32)((vi32)state >> 31) & 197);
}

// A magnitude in a format: the code below it, and how far it is from there to the next, in units of 2^-32.
// The code goes on past the format's largest.
struct between_codes {
    vu32 below, part;
};

// For a finite value times 2^exponent.
INLINE struct between_codes locate(vbits value, vi32 exponent, struct element_format format) {
    enum { SPARE_BITS = 7, DENORMAL_EXPONENT = 1 - EXPONENT_BIAS - FRACTION_BITS };
    // As an integer, a denormal is a normal number.
    vsigned is_denormal = is_below(value, SMALLEST_NORMAL);
    vbits normal = pick(is_denormal, (vbits) __builtin_convertvector((vi32)magnitude(value), vf32), value);
    vi32 field =
        biased_exponent(normal) + (is_denormal & DENORMAL_EXPONENT) + exponent + format.bias - EXPONENT_BIAS;
    vu32 kept_field = max_signed((vu32)field, splat(1));
    vu32 significand = ((normal & (SMALLEST_NORMAL - 1)) | SMALLEST_NORMAL) << SPARE_BITS;
    vu32 shift = kept_field - (vu32)field + (FRACTION_BITS + SPARE_BITS - format.fraction_bits);
    vu32 below = ((kept_field - 1) << format.fraction_bits) + (significand >> min_unsigned(shift, splat(31)));
    vu32 part = choose((vi32)shift < 32, significand << (-shift & 31),
                       significand >> min_unsigned(shift - 32, splat(31)));
    vu32 is_nonzero = ~(vu32)is_zero(value);
    return (struct between_codes){below & is_nonzero, part & is_nonzero};
}

// Gives a rounded magnitude the sign of `value`, and deals with what the format cannot hold.
INLINE vu32 encode(vu32 code, vbits value, enum element element, uint32_t mode) {
    struct element_format format = format_of(element);
    uint32_t sign = sign_code(format);
    uint32_t largest = largest_code(format);
    bool clamps = mode & MODE_FP16_OVERFLOW && (format.bits == 8 || element == ELEMENT_F16);
    uint32_t overflow = largest + !(clamps || format.specials == SPECIALS_NONE);
    uint32_t infinity = element == ELEMENT_F16 ? largest + 1 : overflow;
    vu32 nan = splat(largest + (format.specials != SPECIALS_NONE));
    if (format.specials == SPECIALS_IEEE)
        nan |= (magnitude(value) | QUIET_BIT) >> (FRACTION_BITS - format.fraction_bits) & (sign - 1);
    code = pick(is_infinite(value), splat(infinity), min_unsigned(code, splat(overflow)));
    code = pick(is_nan(value), nan, code);
    vu32 signs = value >> (32 - format.bits) & sign;
    if (format.specials == SPECIALS_MINUS_ZERO_IS_NAN)
        signs &= (vu32)(code != 0);
    if (element == ELEMENT_FP8 || element == ELEMENT_BF8) // each makes only one NaN
        return pick(is_nan(value), splat(element == ELEMENT_FP8 ? 0xff : 0xfe), code | signs);
    return code | signs;
}

// One instruction's conversion, with its sources laid out as rows.
struct job {
    enum element from, to;
    unsigned count, flags;
    const vu32 *sources[MAX_SOURCES];
    unsigned first_source_bit, first_result_bit;
    uint32_t sign_kept[2], sign_flipped[2]; // abs and neg, for each source of elements
    uint32_t mode;
};

// MODE applies to f32 sources, and to the wider side of a scaled conversion. `kept` is DENORMAL_INPUTS_KEPT
// or DENORMAL_OUTPUTS_KEPT.
INLINE vu32 flushed_by_mode(const struct job *job, vu32 code, enum element element, unsigned kept) {
    struct element_format format = format_of(element);
    unsigned field =
        job->mode >> (element == ELEMENT_F32 ? MODE_DENORMAL_F32_SHIFT : MODE_DENORMAL_F64_SHIFT);
    if (field & kept || format.bits < (job->flags & SCALED ? 16 : 32))
        return code;
    uint32_t sign = sign_code(format);
    return pick((code & (sign - (1U << format.fraction_bits))) == 0, code & sign, code);
}

INLINE vbits read_element(const struct job *job, size_t vector, unsigned index) {
    unsigned source = job->flags & PAIRED ? index % 2 : 0;
    unsigned bits = format_of(job->from).bits;
    unsigned first_bit = job->first_source_bit + (job->flags & PAIRED ? index / 2 : index) * bits;
    vu32 code = packed_element(job->sources[source] + vector, first_bit, bits);
    vbits value = widened_element(flushed_by_mode(job, code, job->from, DENORMAL_INPUTS_KEPT), job->from);
    return (value & job->sign_kept[source]) ^ job->sign_flipped[source];
}

// A scale multiplies on the way from a small float, and divides on the way to one. Stochastic rounding adds
// the random number to the part that is cut off. For a small float, that part is no longer than it is for a
// normal result.
INLINE vu32 converted(const struct job *job, vbits value, vi32 scale, vu32 random) {
    if (job->to == ELEMENT_F32 && !(job->flags & SCALED))
        return value;
    struct element_format from = format_of(job->from), to = format_of(job->to);
    bool widens = to.bits > from.bits;
    vbits nan = (value & SIGN_BIT) | (widens ? DEFAULT_NAN : DEFAULT_NAN & ~SIGN_BIT);
    value = pick(scale == SCALE_NAN, nan, value);
    struct between_codes place = locate(value, widens ? scale - SCALE_OF_ONE : SCALE_OF_ONE - scale, to);
    vi32 rounds_up = (place.part | (place.below & 1)) > SIGN_BIT;
    if (job->flags & STOCHASTIC) {
        uint32_t counted =
            to.bits > 8 ? UINT32_MAX : ~(UINT32_MAX >> (from.fraction_bits - to.fraction_bits));
        rounds_up = (place.part & counted) > ~random;
    }
    vu32 code = encode(place.below - (vu32)rounds_up, value, job->to, job->mode);
    return widens ? flushed_by_mode(job, code, job->to, DENORMAL_OUTPUTS_KEPT) : code;
}

// `results` points into the first row, and its bits for the elements are zero.
INLINE void convert_vector(const struct job *job, size_t vector, vu32 *results) {
    bool has_second = job->flags & (PAIRED | STOCHASTIC);
    vu32 random = job->sources[1][vector];
    vi32 scale = (vi32)splat(SCALE_OF_ONE);
    if (job->flags & SCALED)
        scale = biased_exponent(job->sources[has_second ? 2 : 1][vector]);
    unsigned bits = format_of(job->to).bits;
    for (unsigned index = 0; index < job->count; index++) {
        vu32 code = converted(job, read_element(job, vector, index), scale, random);
        unsigned first_bit = job->first_result_bit + index * bits;
        vu32 *row = results + first_bit / 32 * ROW_VECTORS;
        *row |= code << first_bit % 32;
        if (first_bit % 32 + bits > 32)
            row[ROW_VECTORS] |= code >> (32 - first_bit % 32);
        random = next_random(random);
    }
}

// The bits of op_sel that pick a byte or a half of a register.
static unsigned selectors_for(unsigned bits, bool is_result) {
    if (bits >= 32)
        return 0;
    return is_result ? (bits == 8 ? 3 : 2) << OP_SEL_FOR_RESULT : bits == 8 ? 3 : 1;
}

static struct job describe_job(const struct wave *wave, const struct instruction *instruction) {
    const struct isa_conversion *conversion = &isa_operation(instruction->opcode)->conversion;
    const int32_t *modifiers = instruction->modifiers;
    struct job job = {
        .from = element_on(dispatch_of(wave)->target, conversion->from),
        .to = element_on(dispatch_of(wave)->target, conversion->to),
        .count = conversion->count,
        .flags = conversion->flags,
        .first_source_bit = sdwa_source_part(instruction, 0).shift + source_part(instruction, 0, 0).shift,
        .first_result_bit = result_placement(dispatch_of(wave)->target, instruction).part.shift,
        .mode = wave->mode,
    };
    for (unsigned i = 0; i < 2; i++) {
        job.sign_kept[i] = modifiers[MOD_ABS] >> i & 1 ? ~SIGN_BIT : UINT32_MAX;
        job.sign_flipped[i] = modifiers[MOD_NEG] >> i & 1 ? SIGN_BIT : 0;
    }
    return job;
}

// Only sources of one dword can be scalars.
static const vu32 *source_rows(struct wave *wave, const struct operand *operand, vu32 spare[ROW_VECTORS]) {
    if (operand->kind == OPERAND_VGPR)
        return row_at(wave, operand_slot(operand));
    uint32_t value =
        operand->kind == OPERAND_SCALAR ? wave->registers[operand->index] : (uint32_t)operand->value;
    for (size_t i = 0; i < ROW_VECTORS; i++)
        spare[i] = splat(value);
    return spare;
}

// Not inlined, so that the handler can leave by a jump.
__attribute__((noinline)) static void execute(struct wave *wave, const struct instruction *instruction) {
    vu32 spares[MAX_SOURCES][ROW_VECTORS], results[MAX_ROWS * ROW_VECTORS];
    struct job job = describe_job(wave, instruction);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        job.sources[i] = source_rows(wave, &instruction->operands[ROLE_SRC0 + i], spares[i]);
    const struct operand *dst = &instruction->operands[ROLE_DST];
    const vu32 *old = row_at(wave, operand_slot(dst));
    uint32_t kept =
        ~(uint32_t)(low_bits(conversion_result_bits(&isa_operation(instruction->opcode)->conversion))
                    << job.first_result_bit);
    for (size_t i = 0; i < (size_t)dst->dwords * ROW_VECTORS; i++)
        results[i] = old[i] & kept;
    for (size_t vector = 0; vector < ROW_VECTORS; vector++)
        convert_vector(&job, vector, results + vector);
    for (unsigned row = 0; row < dst->dwords; row++)
        write_row(wave, operand_slot(dst) + row * WAVE_LANES, read_pair(wave, REG_EXEC),
                  results + row * ROW_VECTORS);
}

// Returns what has no documented meaning, or NULL.
static const char *find_undefined(const struct instruction *instruction) {
    const struct isa_conversion *conversion = &isa_operation(instruction->opcode)->conversion;
    const int32_t *modifiers = instruction->modifiers;
    unsigned selectors = selectors_for(conversion_source_bits(conversion), false) |
                         selectors_for(conversion_result_bits(conversion), true);
    if (instruction->extension == EXTENSION_DPP)
        return "a packed conversion with DPP";
    if (sdwa_source_part(instruction, 0).width == 8)
        return "a packed conversion whose src0_sel is a byte: only words are legal";
    if (modifiers[MOD_CLAMP] || modifiers[MOD_OMOD])
        return "a packed conversion with clamp or omod: what they do to it is not documented";
    if (modifiers[MOD_OP_SEL] & ~selectors)
        return "a conversion with this op_sel: a bit that is set picks nothing";
    if ((modifiers[MOD_ABS] | modifiers[MOD_NEG]) & 1 &&
        conversion_source_bits(conversion) > format_of(conversion->from).bits)
        return "a conversion with abs or neg on a packed source: what they do to it is not documented";
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        if (instruction->operands[ROLE_SRC0 + i].kind == OPERAND_SPECIAL)
            return "a conversion of an aperture, vccz, execz, scc or lds_direct to or from a small float";
    return NULL;
}

static struct op *convert(struct wave *wave, struct op *op) {
    const char *undefined = find_undefined(op->instruction);
    if (undefined)
        return stop_unsupported(wave, op, undefined);
    execute(wave, op->instruction);
    return run_next(wave, op);
}

// These take every modifier in the common way.
LANEWISE(random_number, 1, DWORD, next_random(a))
LANEWISE(from_bf16, 1, DWORD, widened_element(a, ELEMENT_BF16))
LANEWISE(from_ocp_fp8, 1, DWORD, widened_element(a, ELEMENT_FP8))
LANEWISE(from_ocp_bf8, 1, DWORD, widened_element(a, ELEMENT_BF8))
LANEWISE(from_fnuz_fp8, 1, DWORD, widened_element(a, ELEMENT_FP8_FNUZ))
LANEWISE(from_fnuz_bf8, 1, DWORD, widened_element(a, ELEMENT_BF8_FNUZ))
CHOICE(from_fp8, element_on(dispatch->target, ELEMENT_FP8) == ELEMENT_FP8, from_ocp_fp8, from_fnuz_fp8)
CHOICE(from_bf8, element_on(dispatch->target, ELEMENT_BF8) == ELEMENT_BF8, from_ocp_bf8, from_fnuz_bf8)

static const struct semantics rows[] = {
    SEMANTICS(OP_V_PRNG_B32, random_number),
    SEMANTICS(OP_V_CVT_F32_BF16, from_bf16, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_CVT_F32_FP8, from_fp8, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_CVT_F32_BF8, from_bf8, .flags = SEM_NEVER_FLUSHES),
    HANDLER(MICRO_EXACT_CONVERSION, convert, .flags = SEM_WHOLE_INSTRUCTION),
    HANDLER(MICRO_APPROXIMATE_CONVERSION, convert, .flags = SEM_WHOLE_INSTRUCTION | SEM_APPROXIMATE),
};

DEFINE_LANE_TABLE(small_float, rows);
