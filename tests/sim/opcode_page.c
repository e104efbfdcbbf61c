// Writes docs/opcodes.md from the instruction table and the engine.
#include "sim/exec/ops/semantics.h"
#include "sim/exec/translate/support.h"
#include "sim/support/bits.h"

#include <stdio.h>

static const char *const target_names[] = {"gfx600", "gfx700", "gfx803", "gfx900", "gfx906",
                                           "gfx908", "gfx90a", "gfx942", "gfx950"};
enum { TARGET_COUNT = COUNT_OF(target_names), ALL_TARGETS = (1 << TARGET_COUNT) - 1, NAMES_PER_ROW = 24 };

static const char *const family_names[] = {[FAMILY_SALU] = "Scalar ALU and control",
                                           [FAMILY_SMEM] = "Scalar memory",
                                           [FAMILY_VALU] = "Vector ALU",
                                           [FAMILY_MATRIX] = "Matrix",
                                           [FAMILY_INTERP] = "Interpolation",
                                           [FAMILY_DS] = "LDS and GDS",
                                           [FAMILY_BUFFER] = "Buffer",
                                           [FAMILY_FLAT] = "Flat",
                                           [FAMILY_GLOBAL] = "Global",
                                           [FAMILY_SCRATCH] = "Scratch",
                                           [FAMILY_IMAGE] = "Image",
                                           [FAMILY_EXPORT] = "Export"};

static const char *const status_names[] = {[OPCODE_EXACT] = "exact",
                                           [OPCODE_APPROXIMATE] = "approximate",
                                           [OPCODE_NO_EFFECT] = "no effect",
                                           [OPCODE_UNSUPPORTED] = "unsupported",
                                           [OPCODE_MISSING] = "missing"};

// An operation under one of its names, on the targets where it has one status.
static struct entry {
    const char *name;
    enum isa_family family;
    enum opcode_status status;
    unsigned targets;
} entries[OP_COUNT * TARGET_COUNT];
static size_t entry_count;

static void add_entries(enum isa_opcode opcode) {
    size_t first = entry_count;
    for (unsigned i = 0; i < TARGET_COUNT; i++) {
        const struct isa_target *target = isa_target_named(target_names[i]);
        if (!isa_target_has_opcode(target, opcode))
            continue;
        const char *name = isa_mnemonic(target, opcode);
        size_t at = first;
        enum opcode_status status =
            opcode_status(target, opcode, find_semantics(GCNSIM_SIMD_BASELINE, opcode));
        while (at < entry_count && (strcmp(entries[at].name, name) != 0 || entries[at].status != status))
            at++;
        if (at == entry_count)
            entries[entry_count++] = (struct entry){name, isa_operation(opcode)->family, status, 0};
        entries[at].targets |= 1U << i;
    }
}

static void print_targets(unsigned targets) {
    const char *separator = "";
    for (unsigned first = 0; first < TARGET_COUNT; first++) {
        if (!(targets >> first & 1))
            continue;
        unsigned last = first + (unsigned)__builtin_ctz(~targets >> first) - 1;
        printf("%s%s", separator, target_names[first]);
        if (last > first)
            printf(" to %s", target_names[last]);
        separator = ", ";
        first = last;
    }
}

static void print_rows(enum isa_family family, enum opcode_status status, unsigned targets) {
    unsigned count = 0;
    for (const struct entry *entry = entries; entry < entries + entry_count; entry++) {
        if (entry->family != family || entry->status != status || entry->targets != targets)
            continue;
        if (count++ % NAMES_PER_ROW == 0) {
            printf("%s| %s | ", count > 1 ? " |\n" : "", status_names[status]);
            print_targets(targets);
            printf(" |");
        }
        printf(" `%s`", entry->name);
    }
    if (count)
        puts(" |");
}

int main(void) {
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        add_entries(opcode);
    puts("# Opcodes\n\nWhat gcnsim does with each opcode, on each target. [Fidelity](fidelity.md) explains "
         "the statuses.\n"
         "A range of targets runs in the order gfx600, gfx700, gfx803, gfx900, gfx906, gfx908, gfx90a, "
         "gfx942, gfx950.\n\n"
         "This page is generated: `build/tests/sim/opcode_page > docs/opcodes.md`.");
    for (enum isa_family family = 0; family < COUNT_OF(family_names); family++) {
        printf("\n## %s\n\n| Status | Targets | Opcodes |\n|---|---|---|\n", family_names[family]);
        for (enum opcode_status status = 0; status < COUNT_OF(status_names); status++)
            for (unsigned targets = ALL_TARGETS; targets; targets--)
                print_rows(family, status, targets);
    }
    return 0;
}
