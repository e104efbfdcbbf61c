#include "tests/sim/alu_cases.h"

#include "tests/sim/assemble.h"

struct current_case current;

static const struct isa_operation *operation_named(const char *text) {
    const struct isa_target *target = machine_setup.target;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        const char *name = isa_mnemonic(target, opcode);
        const char *rest = strncmp(text, name, strlen(name)) ? "?" : text + strlen(name);
        bool ends = !*rest || *rest == ' ' || !strncmp(rest, "_e64", 4) || !strncmp(rest, "_sdwa", 5);
        if (ends && isa_target_has_opcode(target, opcode))
            return isa_operation(opcode);
    }
    fail_msg("%s has no %s", target->name, text);
    abort();
}

static bool is_scalar_case(void) {
    return current.operation->family == FAMILY_SALU;
}

static void write_operands(FILE *source) {
    const char *separator = " ";
    for (const struct isa_operand *operand = current.operation->operands; operand->dwords; operand++) {
        if (operand->flags & IS_HIDDEN)
            continue;
        unsigned first = operand->role == ROLE_DST ? RESULT_REGISTER : 2U * (operand->role - ROLE_SRC0);
        if (operand->type == TYPE_LANE_MASK)
            fprintf(source, "%svcc", separator);
        else
            fprintf(source, "%s%c[%u:%u]", separator, current.text[0], first, first + operand->dwords - 1);
        separator = ", ";
    }
}

static void write_case(FILE *source) {
    if (is_scalar_case())
        fputs("s_mov_b32 m0, 63\n 1:\n .irp r, 0, 1, 2, 3, 8, 9\n v_readlane_b32 s\\r, v\\r, m0\n .endr\n"
              "s_bitcmp1_b64 vcc, m0\n",
              source);
    const char *mark = strchr(current.text, '#');
    fprintf(source, "%.*s", (int)strcspn(current.text, "#"), current.text);
    if (mark || !strchr(current.text, ' '))
        write_operands(source);
    fprintf(source, "%s\n", mark ? mark + 1 : "");
    if (is_scalar_case())
        fputs("v_writelane_b32 v8, s8, m0\n v_writelane_b32 v9, s9, m0\n s_bitset0_b64 vcc, m0\n"
              "s_cbranch_scc0 2f\n s_bitset1_b64 vcc, m0\n 2: s_sub_u32 m0, m0, 1\n s_cbranch_scc0 1b\n",
              source);
    fprintf(source, "s_branch 3f\n .balign %d\n 3:\n", CASE_CODE_SIZE);
}

void begin_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current.text, sizeof current.text, format, arguments);
    va_end(arguments);
    current.operation = operation_named(current.text);
    current.count++;
    current.round = 0;
    current.lane = WAVE_LANES - 1;
    seed_values(current.text);
    if (current.source)
        write_case(current.source);
}

static enum isa_type type_in_role(enum operand_role role) {
    const struct isa_operand *operand = isa_operand_in_role(current.operation, role);
    return operand ? operand->type : TYPE_U32;
}

uint64_t mask_of_role(enum operand_role role) {
    const struct isa_operand *operand = isa_operand_in_role(current.operation, role);
    return low_bits(operand && operand->type != TYPE_LANE_MASK ? 32 * operand->dwords : 32);
}

// Sixteen rounds give each precision every pair of a rounding and a denormal mode, and never the same
// rounding mode to both.
static uint32_t mode_of_round(unsigned round) {
    unsigned other = round * 5 + 2;
    uint32_t switches = MODE_IEEE | MODE_DX10_CLAMP;
    if (machine_setup.target->generation >= ISA_GFX9)
        switches |= MODE_FP16_OVERFLOW;
    return round % 4 << MODE_ROUND_F32_SHIFT | (~round / 4 % 4) << MODE_DENORMAL_F32_SHIFT |
           other % 4 << MODE_ROUND_F64_SHIFT | (~other / 4 % 4) << MODE_DENORMAL_F64_SHIFT |
           ((uint32_t)random_bits() & switches);
}

// The upper half of a register pair that holds a 32-bit value is noise, which must not matter.
static void run_round(void) {
    static const enum operand_role roles[] = {ROLE_SRC0, ROLE_SRC1, ROLE_SRC2, ROLE_DST};
    for (unsigned i = 0; i < COUNT_OF(roles); i++) {
        enum isa_type type = type_in_role(roles[i]);
        uint64_t mask = mask_of_role(roles[i]);
        unsigned first = roles[i] == ROLE_DST ? RESULT_REGISTER : 2 * i;
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            uint64_t value = i && random_below(4) == 0
                                 ? value_near(current.values[random_below(i)][lane], type)
                                 : value_of_type(type);
            current.values[i][lane] = value & mask;
            m.v[first][lane] = (uint32_t)value;
            m.v[first + 1][lane] = (uint32_t)((mask > UINT32_MAX ? value : random_bits()) >> 32);
        }
    }
    m.mode = current.mode = mode_of_round(current.round);
    m.vcc = current.flags = random_bits();
    m.exec = current.exec = is_scalar_case() || current.round % 5 != 1 ? ALL_LANES : random_bits();
    if (try_run_code(current.code + (current.count - 1) * CASE_CODE_SIZE, CASE_CODE_SIZE))
        fail_msg("%s: %s", current.text, machine_outcome.stop.finding.message);
    assert_int_equal(m.exec, current.operation->implicit_writes & IMPLICIT_EXEC ? m.vcc : current.exec);
}

uint64_t actual_result(void) {
    return lane_pair(RESULT_REGISTER, current.lane) & mask_of_role(ROLE_DST);
}

void expect_result(uint64_t result, bool flag, const char *file, int line) {
    result &= mask_of_role(ROLE_DST);
    bool actual_flag = m.vcc >> current.lane & 1;
    if (actual_result() == result && actual_flag == flag)
        return;
    print_error("%s on %s, MODE 0x%x, lane %u: S0 0x%" PRIx64 ", S1 0x%" PRIx64 ", S2 0x%" PRIx64
                ", D0 0x%" PRIx64 " and flag %d give 0x%" PRIx64 " and flag %d, not 0x%" PRIx64 " and %d\n",
                current.text, current.target, current.mode, current.lane, S0, S1, S2, D0, (int)FLAG,
                actual_result(), actual_flag, result, flag);
    _fail(file, line);
}

bool next_lane(void) {
    while (!current.source) {
        if (++current.lane == WAVE_LANES) {
            if (current.round == current.rounds)
                break;
            run_round();
            current.round++;
            current.lane = 0;
        }
        if (current.exec >> current.lane & 1)
            return true;
        expect_result(D0, FLAG && !isa_operand_in_role(current.operation, ROLE_MASK_DST), __FILE__, __LINE__);
    }
    return false;
}

void check_cases(const char *target, unsigned rounds, void cases(void)) {
    char *text;
    size_t size;
    machine_reset(target);
    current.target = target;
    current.rounds = rounds * test_effort();
    current.source = open_memstream(&text, &size);
    assert_non_null(current.source);
    current.count = 0;
    cases();
    assert_false(fclose(current.source));
    size = assemble_code(target, text, current.code, sizeof current.code);
    free(text);
    assert_int_equal(size, current.count * CASE_CODE_SIZE);
    current.source = NULL;
    current.count = 0;
    cases();
}
