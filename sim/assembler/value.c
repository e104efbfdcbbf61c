#include "sim/assembler/value.h"

#include <elf.h>

// A symbol, or an operation on two values. Once it is worked out it keeps the result, so that definitions
// which share their parts take linear time.
struct pending {
    const char *at;
    struct symbol *symbol;
    enum value_operator operation;
    struct value left, right;
    bool is_done; // the result is in `left`
};

// Comparisons give -1 for true, as in GNU as.
static uint64_t calculate(const struct assembler *assembler, enum value_operator operation, int64_t a,
                          int64_t b) {
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    switch (operation) {
    case VALUE_ADD: return x + y;
    case VALUE_SUBTRACT: return x - y;
    case VALUE_MULTIPLY: return x * y;
    case VALUE_DIVIDE: return b == -1 ? -x : (uint64_t)(a / b);
    case VALUE_REMAINDER: return b == -1 ? 0 : (uint64_t)(a % b);
    case VALUE_SHIFT_LEFT: return x << (y & 63);
    case VALUE_SHIFT_RIGHT: return x >> (y & 63);
    case VALUE_AND: return x & y;
    case VALUE_OR: return x | y;
    case VALUE_OR_NOT: return x | ~y;
    case VALUE_XOR: return x ^ y;
    case VALUE_EQUAL: return -(uint64_t)(a == b);
    case VALUE_UNEQUAL: return -(uint64_t)(a != b);
    case VALUE_LESS: return -(uint64_t)(a < b);
    case VALUE_LESS_OR_EQUAL: return -(uint64_t)(a <= b);
    case VALUE_GREATER: return -(uint64_t)(a > b);
    case VALUE_GREATER_OR_EQUAL: return -(uint64_t)(a >= b);
    case VALUE_BOTH: return a && b;
    case VALUE_EITHER: return a || b;
    case VALUE_MAX: return a > b ? x : y;
    case VALUE_ALIGN: return round_up(x, max_u64(y, 1));
    case VALUE_RELOCATE: return x;
    case VALUE_TOTAL_VGPRS:
        if (x && isa_has(assembler->set.target, FEATURE_UNIFIED_VGPR_FILE))
            return round_up(y, 4) + x;
        return x > y ? x : y;
    case VALUE_EXTRA_SGPRS: return extra_sgprs(assembler, a, b & 1, b & 2);
    }
    return 0;
}

static bool apply(struct assembler *assembler, const char *at, enum value_operator operation,
                  struct value *left, struct value right) {
    if (operation == VALUE_RELOCATE && left->section) {
        left->relocation = (uint8_t)right.number;
        return true;
    }
    if (operation == VALUE_RELOCATE || right.relocation || (left->relocation && right.section))
        return needs_llvm(assembler, at, "this use of a relocation");
    if (operation == VALUE_SUBTRACT && left->section == right.section)
        left->section = NULL;
    else if (operation == VALUE_ADD && !left->section)
        left->section = right.section;
    else if (operation == VALUE_SUBTRACT && left->section && right.section)
        return needs_llvm(assembler, at, "the relocation for a distance between two sections");
    else if (right.section || (left->section && operation != VALUE_ADD && operation != VALUE_SUBTRACT))
        return error_at(assembler, at,
                        "a label's address is not known yet; expected a number or a difference of labels");
    if ((operation == VALUE_DIVIDE || operation == VALUE_REMAINDER) && !right.number)
        return error_at(assembler, at, "division by zero");
    left->number = (int64_t)calculate(assembler, operation, left->number, right.number);
    left->has_label |= right.has_label;
    return true;
}

static bool defer(struct assembler *assembler, struct pending pending, struct value *value) {
    *value = (struct value){.pending = assembler_allocate(assembler, sizeof pending)};
    if (value->pending)
        *value->pending = pending;
    return value->pending != NULL;
}

bool combine(struct assembler *assembler, const char *at, enum value_operator operation, struct value *left,
             struct value right) {
    if (!left->pending && !right.pending)
        return apply(assembler, at, operation, left, right);
    return defer(assembler, (struct pending){.at = at, .operation = operation, .left = *left, .right = right},
                 left);
}

static bool report_undefined(struct assembler *assembler, const struct pending *use) {
    const struct symbol *symbol = use->symbol;
    if (symbol->binding != STB_LOCAL)
        return needs_llvm(assembler, use->at, "the relocation for the external symbol '%.*s'",
                          QUOTE(symbol->name));
    return error_at(assembler, use->at, "'%.*s' is not defined%s", QUOTE(symbol->name),
                    *assembler->cursor ? " before this line, which needs its value" : "");
}

static bool evaluate(struct assembler *assembler, struct value *value, bool must_succeed, unsigned depth);

static bool evaluate_symbol(struct assembler *assembler, struct pending *use, bool must_succeed,
                            unsigned depth) {
    struct symbol *symbol = use->symbol;
    if (!symbol->is_defined)
        return !must_succeed || report_undefined(assembler, use);
    if (symbol->is_being_resolved)
        return error_at(assembler, use->at, "'%.*s' is defined in terms of itself", QUOTE(symbol->name));
    symbol->is_being_resolved = true;
    bool succeeded = evaluate(assembler, &symbol->value, must_succeed, depth);
    symbol->is_being_resolved = false;
    use->left = symbol->value;
    use->is_done = !symbol->value.pending;
    return succeeded;
}

static bool evaluate_operation(struct assembler *assembler, struct pending *pending, bool must_succeed,
                               unsigned depth) {
    if (!evaluate(assembler, &pending->left, must_succeed, depth) ||
        (!pending->left.pending && !evaluate(assembler, &pending->right, must_succeed, depth)))
        return false;
    if (pending->left.pending || pending->right.pending)
        return true;
    pending->is_done = true;
    return apply(assembler, pending->at, pending->operation, &pending->left, pending->right);
}

// Unless it must succeed, it may leave the value pending.
static bool evaluate(struct assembler *assembler, struct value *value, bool must_succeed, unsigned depth) {
    struct pending *pending = value->pending;
    if (!pending)
        return true;
    if (depth > 2 * MAX_NESTING) // a step for the symbol, and one for the operation on it
        return error_at(assembler, pending->at, "more than %d definitions wait for one another", MAX_NESTING);
    if (!pending->is_done && !(pending->symbol ? evaluate_symbol : evaluate_operation)(
                                 assembler, pending, must_succeed, depth + 1))
        return false;
    if (pending->is_done)
        *value = pending->left;
    return true;
}

bool value_of_symbol(struct assembler *assembler, const char *at, struct symbol *symbol,
                     struct value *value) {
    symbol->is_unread = false;
    if (symbol->is_defined && !symbol->value.pending) {
        *value = symbol->value;
        return true;
    }
    symbol->is_awaited = true;
    return defer(assembler, (struct pending){.at = at, .symbol = symbol}, value) &&
           evaluate(assembler, value, false, 0);
}

bool resolve(struct assembler *assembler, struct value *value) {
    return evaluate(assembler, value, true, 0);
}

bool resolve_number(struct assembler *assembler, const char *at, struct value *value) {
    return resolve(assembler, value) &&
           (!value->section || error_at(assembler, at, "expected a number, not a label's address"));
}
