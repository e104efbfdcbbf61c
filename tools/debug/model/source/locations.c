// Evaluates the DWARF expressions that say where a variable is.
#include "debug/model/internal.h"
#include "debug/model/source/variables.h"

#include <dwarf.h>

enum { MAX_STACK = 16 };

// The state of one piece's expression.
struct machine {
    struct evaluator *evaluator;
    const gcnsim_variable *variable;
    unsigned width; // of the arithmetic, in bits
    size_t depth;
    uint64_t stack[MAX_STACK];
    enum absence absence;
    enum { BASE_NONE, BASE_FRAME, BASE_CODE } base; // what the address on the stack comes from
};

// The numbers are those of AMDGPUUsage, "Register Identifier", for waves of 64 lanes.
static bool find_register(uint64_t number, gcnsim_register *reg) {
    static const struct {
        uint16_t number, count, first;
        gcnsim_register_file file;
    } blocks[] = {{32, 64, 0, GCNSIM_FILE_SCALAR},
                  {1088, 42, 64, GCNSIM_FILE_SCALAR},
                  {2560, 256, 0, GCNSIM_FILE_VECTOR},
                  {3072, 256, 0, GCNSIM_FILE_ACCUMULATOR}};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        if (number - blocks[i].number < blocks[i].count) {
            *reg =
                (gcnsim_register){blocks[i].file, (uint16_t)(blocks[i].first + number - blocks[i].number), 1};
            return true;
        }
    }
    return false;
}

static void give_up(struct machine *machine, enum absence absence) {
    machine->absence = machine->absence ? machine->absence : absence;
}

static void push(struct machine *machine, uint64_t value) {
    if (machine->depth == MAX_STACK)
        give_up(machine, ABSENT_UNKNOWN_LOCATION);
    else
        machine->stack[machine->depth++] = value & low_bits(machine->width);
}

static uint64_t pop(struct machine *machine) {
    if (machine->depth)
        return machine->stack[--machine->depth];
    give_up(machine, ABSENT_UNKNOWN_LOCATION);
    return 0;
}

static uint64_t read_value(struct machine *machine, struct typed_value value) {
    uint64_t bits;
    give_up(machine, read_scalar(machine->evaluator, value, &bits));
    return bits;
}

static uint64_t read_register(struct machine *machine, gcnsim_register reg) {
    struct evaluator *evaluator = machine->evaluator;
    return read_value(
        machine, value_in_registers(evaluator, basic_type(GCNSIM_KIND_UNSIGNED, 4), reg, evaluator->lane));
}

static const struct activation *activation_of(const struct evaluator *evaluator) {
    return &history_up_to(evaluator->debugger, evaluator->position)
                ->activations.items[evaluator->frame.activation];
}

static uint64_t frame_base(struct machine *machine) {
    const struct evaluator *evaluator = machine->evaluator;
    uint16_t number = (uint16_t)evaluator->frame.code.scope->frame_register;
    if (!number)
        return 0;
    if (evaluator->frame.is_prologue || !evaluator->run->addresses.stack_scale) {
        give_up(machine, ABSENT_NOT_SET);
        return 0;
    }
    uint64_t base = read_register(machine, (gcnsim_register){GCNSIM_FILE_SCALAR, number, 1});
    // The epilogue has given the register back to the caller.
    if (base < activation_of(evaluator)->stack_pointer)
        base = activation_of(evaluator)->frame_pointer;
    return base / evaluator->run->addresses.stack_scale;
}

static void dereference(struct machine *machine, uint64_t size) {
    const gcnsim_source_type *type = basic_type(GCNSIM_KIND_UNSIGNED, size);
    uint64_t address = pop(machine);
    if (!type || machine->base != BASE_FRAME)
        give_up(machine, ABSENT_UNKNOWN_LOCATION);
    else
        push(machine,
             read_value(machine, memory_value(machine->evaluator, type, GCNSIM_POINTER_PRIVATE, address)));
    machine->base = BASE_NONE;
}

static uint64_t calculate(struct machine *machine, uint8_t code, uint64_t a, uint64_t b) {
    int64_t left = sign_extend(a, machine->width), right = sign_extend(b, machine->width);
    if ((code == DW_OP_div || code == DW_OP_mod) && !b) {
        give_up(machine, ABSENT_OPTIMISED_OUT);
        return 0;
    }
    switch (code) {
    case DW_OP_plus: return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul: return a * b;
    case DW_OP_div: return right == -1 ? -a : (uint64_t)(left / right);
    case DW_OP_mod: return a % b;
    case DW_OP_and: return a & b;
    case DW_OP_or: return a | b;
    case DW_OP_xor: return a ^ b;
    case DW_OP_shl: return b < 64 ? a << b : 0;
    case DW_OP_shr: return b < 64 ? a >> b : 0;
    case DW_OP_shra: return (uint64_t)(left >> min_u64(b, 63));
    case DW_OP_eq: return a == b;
    case DW_OP_ne: return a != b;
    case DW_OP_lt: return left < right;
    case DW_OP_le: return left <= right;
    case DW_OP_gt: return left > right;
    case DW_OP_ge: return left >= right;
    default: give_up(machine, ABSENT_UNKNOWN_LOCATION); return 0;
    }
}

static void run_step(struct machine *machine, const gcnsim_location_step *step) {
    uint64_t operand = step->operands[0], top;
    gcnsim_register reg;
    if (step->code >= DW_OP_lit0 && step->code <= DW_OP_lit31) {
        push(machine, step->code - DW_OP_lit0);
    } else if ((step->code >= DW_OP_const1u && step->code <= DW_OP_consts) ||
               step->code == DW_OP_implicit_value) {
        push(machine, operand);
    } else if (step->code == DW_OP_addr || step->code == DW_OP_fbreg) {
        machine->base = step->code == DW_OP_addr ? BASE_CODE : BASE_FRAME;
        push(machine, operand + (step->code == DW_OP_addr ? machine->evaluator->run->addresses.code
                                                          : frame_base(machine)));
    } else if (step->code == DW_OP_bregx && find_register(operand, &reg)) {
        push(machine, read_register(machine, reg) + step->operands[1]);
    } else if (step->code == DW_OP_deref || step->code == DW_OP_deref_size) {
        dereference(machine, step->code == DW_OP_deref ? sizeof(uint64_t) : operand);
    } else if (step->code == DW_OP_plus_uconst) {
        push(machine, pop(machine) + operand);
    } else if (step->code == DW_OP_not || step->code == DW_OP_neg) {
        push(machine, ~pop(machine) + (step->code == DW_OP_neg));
    } else if (step->code == DW_OP_convert && operand && operand <= 64) {
        top = pop(machine) & low_bits((unsigned)operand);
        push(machine, step->operands[1] ? (uint64_t)sign_extend(top, (unsigned)operand) : top);
    } else if (step->code != DW_OP_stack_value) {
        top = pop(machine);
        push(machine, calculate(machine, step->code, pop(machine), top));
    }
}

static struct value_piece absent_piece(enum absence absence) {
    return (struct value_piece){.kind = PIECE_ABSENT, .absence = absence};
}

static struct machine run_steps(struct evaluator *evaluator, const gcnsim_variable *variable,
                                const gcnsim_location_step *steps, size_t count, unsigned width) {
    struct machine machine = {.evaluator = evaluator, .variable = variable, .width = width};
    for (size_t i = 0; i < count && !machine.absence; i++)
        run_step(&machine, &steps[i]);
    if (machine.depth != 1)
        give_up(&machine, ABSENT_UNKNOWN_LOCATION);
    return machine;
}

// DWARF calculates in 64 bits, even where the code that the compiler removed calculated in 32. The debug
// information does not say which was meant, so a result counts only if both give it.
static struct value_piece calculated_piece(const struct machine *wide, const gcnsim_location_step *steps,
                                           size_t count, uint64_t size) {
    if (wide->base != BASE_NONE) // an address, in a form that depends on its address space
        return absent_piece(ABSENT_OPTIMISED_OUT);
    if (size <= 32) {
        struct machine narrow = run_steps(wide->evaluator, wide->variable, steps, count, 32);
        if (narrow.absence || (narrow.stack[0] ^ wide->stack[0]) & low_bits((unsigned)size))
            return absent_piece(ABSENT_OPTIMISED_OUT);
    }
    return (struct value_piece){.kind = PIECE_CONSTANT, .bits = wide->stack[0]};
}

static struct value_piece addressed_piece(const struct machine *machine, const gcnsim_location_step *last) {
    struct evaluator *evaluator = machine->evaluator;
    if (machine->base == BASE_CODE || last->code == DW_OP_deref)
        return *memory_value(evaluator, machine->variable->type, GCNSIM_POINTER_GENERIC, machine->stack[0])
                    .pieces;
    // clang describes an optimised pointer into the frame as it does a pointer that is stored there.
    gcnsim_type_kind kind = machine->variable->type->kind;
    if (machine->base != BASE_FRAME || (evaluator->frame.code.scope->is_optimised &&
                                        (kind == GCNSIM_KIND_POINTER || kind == GCNSIM_KIND_REFERENCE)))
        return absent_piece(ABSENT_OPTIMISED_OUT);
    // The caller stores the arguments that go on the stack.
    bool is_local = machine->variable->kind == GCNSIM_VARIABLE_LOCAL;
    return (struct value_piece){.kind = PIECE_MEMORY,
                                .space = GCNSIM_POINTER_PRIVATE,
                                .address = machine->stack[0],
                                .first_step = is_local ? activation_of(evaluator)->call_step : 0};
}

// `size` is in bits. With its address space removed, "bregx R+0" is clang's way to say that R holds the
// value.
static struct value_piece find_piece(struct evaluator *evaluator, const gcnsim_variable *variable,
                                     const gcnsim_location_step *steps, size_t count, uint64_t size) {
    struct value_piece piece = {.kind = PIECE_REGISTER, .lane = evaluator->lane};
    if (!count)
        return absent_piece(ABSENT_OPTIMISED_OUT);
    if (count == 1 && (steps->code == DW_OP_regx || (steps->code == DW_OP_bregx && !steps->operands[1]))) {
        if (!find_register(steps->operands[0], &piece.reg))
            return absent_piece(ABSENT_UNKNOWN_LOCATION);
        return size <= 32 ? piece : absent_piece(ABSENT_OPTIMISED_OUT);
    }
    struct machine machine = run_steps(evaluator, variable, steps, count, 64);
    const gcnsim_location_step *last = &steps[count - 1];
    if (machine.absence)
        return absent_piece(machine.absence);
    return last->code == DW_OP_stack_value || last->code == DW_OP_implicit_value
               ? calculated_piece(&machine, steps, count, size)
               : addressed_piece(&machine, last);
}

const gcnsim_variable_location *location_at(const gcnsim_variable *variable, uint64_t pc) {
    for (size_t i = 0; i < variable->location_count; i++)
        if (pc >= variable->locations[i].start && pc < variable->locations[i].end)
            return &variable->locations[i];
    return NULL;
}

static void narrow_addresses(struct evaluator *evaluator, const gcnsim_variable *variable) {
    uint64_t pc = evaluator->frame.code.pc;
    for (size_t i = 0; i < 2 * variable->location_count; i++) {
        uint64_t edge = i % 2 ? variable->locations[i / 2].end : variable->locations[i / 2].start;
        if (edge <= pc)
            evaluator->first_pc = max_u64(evaluator->first_pc, edge);
        else
            evaluator->end_pc = min_u64(evaluator->end_pc, edge);
    }
}

// A location that depends on the address describes only the lanes that are at that address.
static bool is_lane_elsewhere(struct evaluator *evaluator, const gcnsim_variable_location *location) {
    uint64_t exec;
    if (location->end == UINT64_MAX && location->steps->code != DW_OP_bregx &&
        location->steps->code != DW_OP_regx)
        return false;
    struct typed_value mask =
        value_in_registers(evaluator, basic_type(GCNSIM_KIND_UNSIGNED, 8), exec_register(), 0);
    return !read_scalar(evaluator, mask, &exec) && !(exec >> evaluator->lane & 1);
}

static bool is_piece_step(const gcnsim_location_step *step) {
    return step->code == DW_OP_piece || step->code == DW_OP_bit_piece;
}

struct typed_value locate_variable(struct evaluator *evaluator, const gcnsim_variable *variable) {
    const gcnsim_variable_location *location = location_at(variable, evaluator->frame.code.pc);
    narrow_addresses(evaluator, variable);
    if (!location)
        return absent_value(evaluator, variable->type,
                            evaluator->frame.code.scope->is_optimised ? ABSENT_OPTIMISED_OUT
                                                                      : ABSENT_UNKNOWN_LOCATION);
    if (is_lane_elsewhere(evaluator, location))
        return absent_value(evaluator, variable->type, ABSENT_LANE_OFF);
    const gcnsim_location_step *first = location->steps, *end = first + location->step_count;
    if (!is_piece_step(end - 1))
        return value_in(
            evaluator, variable->type,
            find_piece(evaluator, variable, first, location->step_count, 8 * variable->type->size));
    struct value_piece *pieces = allocate_for(evaluator, location->step_count, sizeof *pieces);
    struct typed_value value = {.type = variable->type, .pieces = pieces};
    uint64_t start = 0;
    for (const gcnsim_location_step *step = first; step < end; step++) {
        if (!is_piece_step(step))
            continue;
        uint64_t size = step->operands[0] * (step->code == DW_OP_piece ? 8 : 1);
        bool is_shifted = step->code == DW_OP_bit_piece && step->operands[1];
        struct value_piece *piece = &pieces[value.piece_count++];
        *piece = find_piece(evaluator, variable, first, is_shifted ? 0 : (size_t)(step - first), size);
        piece->start = start;
        piece->size = size;
        start += size;
        first = step + 1;
    }
    return value;
}
