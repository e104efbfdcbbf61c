#include "isa/operation.h"

#include "isa/element.h"

#include <string.h>
#include <wchar.h>

#include "isa/signatures.def"

#define OLD(group, format, number) NUMBER(ERA_OLD, GROUP_##group, FORMAT_##format, number)
#define NEW(group, format, number) NUMBER(ERA_NEW, GROUP_##group, FORMAT_##format, number)
#define BOTH(group, format, old_number, new_number) \
    OLD(group, format, old_number) NEW(group, format, new_number)

// The table holds no pointers, so it costs nothing until a row is read.
const struct isa_operation isa_operations[OP_COUNT] = {
#define NUMBER(era, group, format, number) {true, era, group, format, number},
#define ROW(id, mnemonic, places, ...) {.name = {mnemonic}, .numbers = {places}, __VA_ARGS__},
#include "isa/table.def"
#undef ROW
#undef NUMBER
};

// The rows' numbers again, packed so that wmemchr finds one faster than an index could be built.
#define KEY(era, format, number) (1 << 20 | (era) << 16 | (format) << 10 | (number))
static const wchar_t keys[OP_COUNT * MAX_NUMBERS] = {
#define NUMBER(era, group, format, number) KEY(era, format, number),
#define ROW(id, mnemonic, places, ...) [OP_##id * MAX_NUMBERS] = places
#include "isa/table.def"
#undef ROW
#undef NUMBER
};

struct other_name {
    uint16_t opcode;
    uint8_t group;
    char name[MNEMONIC_SIZE];
};

static const struct other_name aliases[] = {
#define ALIAS(id, group, mnemonic) {OP_##id, GROUP_##group, mnemonic},
#include "isa/aliases.def"
};

static const struct other_name renames[] = {
#define RENAME(id, group, mnemonic) {OP_##id, GROUP_##group, mnemonic},
#include "isa/renames.def"
};

// The short formats' operations come in VOP3 too, in these ranges of its numbers.
static const struct {
    enum isa_era era;
    enum isa_format format;
    unsigned first, count;
} vop3_ranges[] = {
    {ERA_OLD, FORMAT_VOPC, 0, 256},   {ERA_OLD, FORMAT_VOP2, 256, 64}, {ERA_OLD, FORMAT_VOP1, 384, 128},
    {ERA_NEW, FORMAT_VOPC, 0, 256},   {ERA_NEW, FORMAT_VOP2, 256, 64}, {ERA_NEW, FORMAT_VOP1, 320, 128},
    {ERA_NEW, FORMAT_VINTRP, 624, 4},
};

static bool applies(const struct isa_set *set, const struct isa_number *number) {
    return number->is_present && number->era == set->era && isa_in(set, number->group) &&
           isa_layout(set, number->format);
}

// The row's number on this target, or NULL.
static const struct isa_number *own_number(const struct isa_set *set, enum isa_opcode opcode) {
    for (size_t i = 0; i < MAX_NUMBERS; i++)
        if (applies(set, &isa_operations[opcode].numbers[i]))
            return &isa_operations[opcode].numbers[i];
    return NULL;
}

bool isa_target_has_opcode(const struct isa_target *target, enum isa_opcode opcode) {
    struct isa_set set = isa_set_of(target);
    return own_number(&set, opcode) != NULL;
}

const char *isa_mnemonic(const struct isa_target *target, enum isa_opcode opcode) {
    struct isa_set set = isa_set_of(target);
    for (size_t i = 0; i < COUNT_OF(renames); i++)
        if (renames[i].opcode == opcode && isa_in(&set, renames[i].group))
            return renames[i].name;
    return isa_operations[opcode].name;
}

static enum isa_opcode find_other_name(const struct isa_set *set, const struct other_name *names,
                                       size_t count, const char *mnemonic) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i].name, mnemonic) == 0 && own_number(set, names[i].opcode) &&
            (isa_in(set, names[i].group) ||
             (names == renames && isa_operations[names[i].opcode].family == FAMILY_MATRIX)))
            return names[i].opcode;
    return OP_COUNT;
}

enum isa_opcode isa_opcode_named(const struct isa_set *set, const char *mnemonic) {
    // Mnemonics start alike, so the last letter rules most of them out sooner.
    size_t last = strlen(mnemonic) - 1;
    for (enum isa_opcode opcode = 0; last < MNEMONIC_SIZE && opcode < OP_COUNT; opcode++)
        if (isa_operations[opcode].name[last] == mnemonic[last] &&
            strcmp(isa_operations[opcode].name, mnemonic) == 0 && own_number(set, opcode) &&
            isa_mnemonic(set->target, opcode) == isa_operations[opcode].name)
            return opcode;
    enum isa_opcode renamed = find_other_name(set, renames, COUNT_OF(renames), mnemonic);
    return renamed != OP_COUNT ? renamed : find_other_name(set, aliases, COUNT_OF(aliases), mnemonic);
}

static enum isa_opcode find_row(const struct isa_set *set, enum isa_format format, unsigned number) {
    const wchar_t key = (wchar_t)KEY(set->era, format, number);
    const wchar_t *end = keys + COUNT_OF(keys);
    for (const wchar_t *at = keys; (at = wmemchr(at, key, (size_t)(end - at))); at++) {
        size_t index = (size_t)(at - keys);
        if (applies(set, &isa_operations[index / MAX_NUMBERS].numbers[index % MAX_NUMBERS]))
            return (enum isa_opcode)(index / MAX_NUMBERS);
    }
    return OP_COUNT;
}

enum isa_opcode isa_opcode_numbered(const struct isa_set *set, enum isa_format format, unsigned number) {
    for (size_t i = 0; format == FORMAT_VOP3 && i < COUNT_OF(vop3_ranges); i++) {
        if (vop3_ranges[i].era != set->era || number - vop3_ranges[i].first >= vop3_ranges[i].count)
            continue;
        enum isa_opcode opcode = find_row(set, vop3_ranges[i].format, number - vop3_ranges[i].first);
        return opcode == OP_COUNT || isa_operations[opcode].flags & NO_VOP3 ? OP_COUNT : opcode;
    }
    return find_row(set, format, number);
}

int isa_number_of(const struct isa_set *set, enum isa_format format, enum isa_opcode opcode) {
    const struct isa_number *own = own_number(set, opcode);
    if (!own)
        return -1;
    if (own->format == format)
        return own->number;
    if (format != FORMAT_VOP3 || isa_operations[opcode].flags & NO_VOP3)
        return -1;
    for (size_t i = 0; i < COUNT_OF(vop3_ranges); i++)
        if (vop3_ranges[i].era == set->era && vop3_ranges[i].format == own->format)
            return (int)vop3_ranges[i].first + own->number;
    return -1;
}

const struct isa_operand *isa_operand_in_role(const struct isa_operation *operation, enum operand_role role) {
    for (const struct isa_operand *operand = operation->operands; operand->dwords; operand++)
        if (operand->role == role)
            return operand;
    return NULL;
}
