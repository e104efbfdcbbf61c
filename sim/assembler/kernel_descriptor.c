// Reads .amdhsa_kernel blocks. Their values may name symbols that are set further down, so descriptors are
// made at the end.
#include "sim/assembler/value.h"
#include "sim/loader/elf_numbers.h"
#include "sim/support/bits.h"

#include <elf.h>
#include <gcnsim/suggestion.h>
#include <stdio.h>

#define PREFIX ".amdhsa_"
enum { MAX_USER_SGPRS = 16, SGPR_GRANULE = 8, SGPRS_WITH_INIT_BUG = 96 };

// Settings from which fields are worked out, and those that other settings are checked against.
enum {
    NEXT_FREE_VGPR,
    NEXT_FREE_SGPR,
    ACCUM_OFFSET,
    USER_SGPR_COUNT,
    RESERVE_VCC,
    RESERVE_FLAT_SCRATCH,
    RESERVE_XNACK_MASK,
    PRELOAD_LENGTH,
    FIRST_PLAIN = PRELOAD_LENGTH
};

// A setting is `width` bits of a field, from bit `shift`.
#define PART(name, targets, field, shift, width, usual) \
    {name, GROUP_##targets, DESCRIPTOR_##field, shift, width, usual}
#define FLAG(name, targets, field, usual) PART(name, targets, field, 0, 1, usual)
#define INPUT(name, targets, width, usual) {name, GROUP_##targets, 0, 0, width, usual}

static const struct setting_rule {
    const char *name;
    uint8_t group, field, shift, width, usual;
} rules[] = {
    [NEXT_FREE_VGPR] = INPUT("next_free_vgpr", ALL, 32, 0),
    [NEXT_FREE_SGPR] = INPUT("next_free_sgpr", ALL, 32, 0),
    [ACCUM_OFFSET] = INPUT("accum_offset", CDNA2_UP, 32, 0),
    [USER_SGPR_COUNT] = INPUT("user_sgpr_count", ALL, 5, 0),
    [RESERVE_VCC] = INPUT("reserve_vcc", ALL, 1, 1),
    [RESERVE_FLAT_SCRATCH] = INPUT("reserve_flat_scratch", GFX7_TO_CDNA2, 1, 1),
    [RESERVE_XNACK_MASK] = INPUT("reserve_xnack_mask", GFX8_UP, 1, 0),
    [PRELOAD_LENGTH] = PART("user_sgpr_kernarg_preload_length", CDNA2_UP, KERNARG_PRELOAD_LENGTH, 0, 7, 0),
    PART("user_sgpr_kernarg_preload_offset", CDNA2_UP, KERNARG_PRELOAD_OFFSET, 0, 9, 0),
    PART("group_segment_fixed_size", ALL, GROUP_SEGMENT_FIXED_SIZE, 0, 32, 0),
    PART("private_segment_fixed_size", ALL, PRIVATE_SEGMENT_FIXED_SIZE, 0, 32, 0),
    PART("kernarg_size", ALL, KERNARG_SIZE, 0, 32, 0),
    FLAG("user_sgpr_private_segment_buffer", BEFORE_CDNA3, ENABLE_PRIVATE_SEGMENT_BUFFER, 0),
    FLAG("user_sgpr_dispatch_ptr", ALL, ENABLE_DISPATCH_PTR, 0),
    FLAG("user_sgpr_queue_ptr", ALL, ENABLE_QUEUE_PTR, 0),
    FLAG("user_sgpr_kernarg_segment_ptr", ALL, ENABLE_KERNARG_SEGMENT_PTR, 0),
    FLAG("user_sgpr_dispatch_id", ALL, ENABLE_DISPATCH_ID, 0),
    FLAG("user_sgpr_flat_scratch_init", BEFORE_CDNA3, ENABLE_FLAT_SCRATCH_INIT, 0),
    FLAG("user_sgpr_private_segment_size", ALL, ENABLE_PRIVATE_SEGMENT_SIZE, 0),
    FLAG("uses_dynamic_stack", ALL, USES_DYNAMIC_STACK, 0),
    FLAG("wavefront_size32", NONE, WAVEFRONT_SIZE32, 0),
    FLAG("system_sgpr_private_segment_wavefront_offset", BEFORE_CDNA3, ENABLE_PRIVATE_SEGMENT, 0),
    FLAG("enable_private_segment", CDNA3_UP, ENABLE_PRIVATE_SEGMENT, 0),
    FLAG("system_sgpr_workgroup_id_x", ALL, ENABLE_WORKGROUP_ID_X, 1),
    FLAG("system_sgpr_workgroup_id_y", ALL, ENABLE_WORKGROUP_ID_Y, 0),
    FLAG("system_sgpr_workgroup_id_z", ALL, ENABLE_WORKGROUP_ID_Z, 0),
    FLAG("system_sgpr_workgroup_info", ALL, ENABLE_WORKGROUP_INFO, 0),
    PART("system_vgpr_workitem_id", ALL, WORK_ITEM_IDS, 0, 2, 0),
    PART("float_round_mode_32", ALL, FLOAT_MODE, 0, 2, 0),
    PART("float_round_mode_16_64", ALL, FLOAT_MODE, 2, 2, 0),
    PART("float_denorm_mode_32", ALL, FLOAT_MODE, 4, 2, 0),
    PART("float_denorm_mode_16_64", ALL, FLOAT_MODE, 6, 2, 3),
    FLAG("dx10_clamp", ALL, DX10_CLAMP, 1),
    FLAG("ieee_mode", ALL, IEEE_MODE, 1),
    FLAG("fp16_overflow", GFX9, FP16_OVERFLOW, 0),
    FLAG("tg_split", CDNA2_UP, TG_SPLIT, 0),
    PART("exception_fp_ieee_invalid_op", ALL, EXCEPTION_ENABLES, 0, 1, 0),
    PART("exception_fp_denorm_src", ALL, EXCEPTION_ENABLES, 1, 1, 0),
    PART("exception_fp_ieee_div_zero", ALL, EXCEPTION_ENABLES, 2, 1, 0),
    PART("exception_fp_ieee_overflow", ALL, EXCEPTION_ENABLES, 3, 1, 0),
    PART("exception_fp_ieee_underflow", ALL, EXCEPTION_ENABLES, 4, 1, 0),
    PART("exception_fp_ieee_inexact", ALL, EXCEPTION_ENABLES, 5, 1, 0),
    PART("exception_int_div_zero", ALL, EXCEPTION_ENABLES, 6, 1, 0),
};

struct kernel_block {
    const char *at;
    struct symbol *code, *descriptor;
    struct {
        const char *at; // NULL if it has its default
        struct value value;
    } settings[COUNT_OF(rules)];
};

static bool report_unknown(struct assembler *assembler, struct word name) {
    if (!word_starts_with(name, PREFIX)) {
        assembler->cursor = name.start;
        return expected(assembler, "an " PREFIX " directive or .end_amdhsa_kernel");
    }
    char word[80];
    snprintf(word, sizeof word, "%.*s", (int)min_u64(name.length - strlen(PREFIX), 70),
             name.start + strlen(PREFIX));
    struct gcnsim_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        gcnsim_offer_suggestion(&suggestion, rules[i].name);
    if (suggestion.best)
        snprintf(word, sizeof word, PREFIX "%s", suggestion.best);
    return unknown_word(assembler, name, "directive", suggestion.best ? word : NULL);
}

static bool parse_setting(struct assembler *assembler, void *context) {
    struct kernel_block *block = context;
    struct word name = take_word(assembler);
    for (size_t i = 0; word_starts_with(name, PREFIX) && i < COUNT_OF(rules); i++) {
        if (!word_is((struct word){name.start + strlen(PREFIX), name.length - strlen(PREFIX)}, rules[i].name))
            continue;
        if (!isa_in(&assembler->set, rules[i].group))
            return error_at(assembler, name.start, "%s has no %.*s", assembler->set.target->name,
                            QUOTE(name));
        if (block->settings[i].at)
            return error_at(assembler, name.start, "%.*s is already given for this kernel", QUOTE(name));
        block->settings[i].at = here(assembler);
        return parse_expression(assembler, &block->settings[i].value);
    }
    return report_unknown(assembler, name);
}

static bool define_descriptor(struct assembler *assembler, struct kernel_block *block) {
    struct word name = block->code->name;
    char *text = assembler_allocate(assembler, name.length + sizeof ".kd");
    if (!text)
        return false;
    memcpy(mempcpy(text, name.start, name.length), ".kd", sizeof ".kd");
    name = (struct word){text, strlen(text)};
    if (!define_label(assembler, name) || !emit_zeros(assembler, block->at, DESCRIPTOR_SIZE))
        return false;
    block->descriptor = find_symbol(assembler, name);
    block->descriptor->type = STT_OBJECT;
    block->descriptor->size = number_value(DESCRIPTOR_SIZE);
    return check_storable(assembler, block->at, assembler->section, (const uint8_t *)text, 1);
}

bool parse_kernel_block(struct assembler *assembler, int unused) {
    (void)unused;
    struct kernel_block *block = assembler_allocate(assembler, sizeof *block);
    struct word name;
    if (!block || !enter_later_version(assembler))
        return false;
    block->at = here(assembler);
    bool is_whole = parse_name(assembler, &name) && (block->code = symbol_named(assembler, name)) &&
                    define_descriptor(assembler, block);
    is_whole &= parse_block(assembler, ".amdhsa_kernel", ".end_amdhsa_kernel", parse_setting, block);
    return is_whole && (LIST_ADD(assembler->kernels, block) || out_of_memory(assembler));
}

// VCC, XNACK_MASK and FLAT_SCRATCH lie in this order from the top of the allocation down, so reserving one
// reserves those above it.
unsigned extra_sgprs(const struct assembler *assembler, bool vcc, bool flat_scratch, bool xnack_mask) {
    const struct isa_target *target = assembler->set.target;
    if (target->generation < ISA_GFX8)
        return flat_scratch ? 4 : 2 * vcc;
    return flat_scratch || isa_has(target, FEATURE_ARCHITECTED_FLAT_SCRATCH) ? 6 : xnack_mask ? 4 : 2 * vcc;
}

static int64_t setting(const struct kernel_block *block, size_t index) {
    return block->settings[index].at ? block->settings[index].value.number : rules[index].usual;
}

static bool check_setting(struct assembler *assembler, const struct kernel_block *block, size_t index,
                          int64_t least, int64_t most) {
    char name[80];
    snprintf(name, sizeof name, PREFIX "%s", rules[index].name);
    if (!block->settings[index].at)
        return error_at(assembler, block->at, "this kernel needs %s", name);
    return check_range(assembler, block->settings[index].at, name, least, most, setting(block, index));
}

static uint64_t blocks_of(int64_t registers, unsigned granule) {
    return registers ? (uint64_t)(registers - 1) / granule : 0;
}

static bool set_vgprs(struct assembler *assembler, const struct kernel_block *block,
                      struct descriptor *descriptor) {
    bool is_unified = isa_has(assembler->set.target, FEATURE_UNIFIED_VGPR_FILE);
    int64_t count = setting(block, NEXT_FREE_VGPR), first_agpr = setting(block, ACCUM_OFFSET);
    if (!check_setting(assembler, block, NEXT_FREE_VGPR, 0, is_unified ? 512 : 256))
        return false;
    descriptor_set(descriptor, DESCRIPTOR_VGPR_BLOCKS, blocks_of(count, is_unified ? 8 : 4));
    if (!is_unified)
        return true;
    if (!check_setting(assembler, block, ACCUM_OFFSET, 4, (int64_t)min_u64(256, 4 * blocks_of(count, 4) + 4)))
        return false;
    descriptor_set(descriptor, DESCRIPTOR_ACCUM_OFFSET, blocks_of(first_agpr, 4));
    return first_agpr % 4 == 0 || error_at(assembler, block->settings[ACCUM_OFFSET].at,
                                           PREFIX "accum_offset must be a multiple of 4");
}

static bool set_sgprs(struct assembler *assembler, const struct kernel_block *block,
                      struct descriptor *descriptor) {
    const struct isa_target *target = assembler->set.target;
    bool may_replay = may_be_on(assembler->target_id.xnack);
    const char *xnack_at = block->settings[RESERVE_XNACK_MASK].at;
    if (xnack_at && setting(block, RESERVE_XNACK_MASK) != may_replay)
        return error_at(assembler, xnack_at, PREFIX "reserve_xnack_mask must be %d, to match the target id%s",
                        may_replay,
                        assembler->target_id.xnack == SETTING_ANY ? "; or end the target with :xnack-" : "");
    int64_t extra =
        extra_sgprs(assembler, setting(block, RESERVE_VCC), setting(block, RESERVE_FLAT_SCRATCH), may_replay);
    bool has_bug = isa_has(target, FEATURE_SGPR_INIT_BUG);
    int64_t most = has_bug ? SGPRS_WITH_INIT_BUG - extra : target->generation < ISA_GFX8 ? 104 - extra : 102;
    int64_t count = has_bug ? SGPRS_WITH_INIT_BUG : setting(block, NEXT_FREE_SGPR) + extra;
    descriptor_set(descriptor, DESCRIPTOR_SGPR_BLOCKS, blocks_of(count, SGPR_GRANULE));
    return check_setting(assembler, block, NEXT_FREE_SGPR, 0, most);
}

static bool set_user_sgprs(struct assembler *assembler, const struct kernel_block *block,
                           struct descriptor *descriptor) {
    const char *preload_at = block->settings[PRELOAD_LENGTH].at,
               *count_at = block->settings[USER_SGPR_COUNT].at;
    if (preload_at && !check_setting(assembler, block, PRELOAD_LENGTH, 0, MAX_USER_SGPRS))
        return false;
    uint64_t kernarg_size = descriptor_get(descriptor, DESCRIPTOR_KERNARG_SIZE),
             preloaded = (uint64_t)setting(block, PRELOAD_LENGTH);
    if (preloaded && kernarg_size &&
        4 * (preloaded + descriptor_get(descriptor, DESCRIPTOR_KERNARG_PRELOAD_OFFSET)) > kernarg_size)
        return error_at(assembler, preload_at, "the preloaded arguments end past " PREFIX "kernarg_size");
    int64_t needed = 0;
    for (enum descriptor_field field = DESCRIPTOR_ENABLE_PRIVATE_SEGMENT_BUFFER;
         field <= DESCRIPTOR_KERNARG_PRELOAD_LENGTH; field++)
        needed += (int64_t)descriptor_get(descriptor, field) * descriptor_user_sgprs(field);
    descriptor_set(descriptor, DESCRIPTOR_USER_SGPR_COUNT,
                   (uint64_t)(count_at ? setting(block, USER_SGPR_COUNT) : needed));
    return !count_at || setting(block, USER_SGPR_COUNT) >= needed ||
           error_at(assembler, count_at, PREFIX "user_sgpr_count is less than the %d SGPRs that are enabled",
                    (int)needed);
}

static bool make_descriptor(struct assembler *assembler, struct kernel_block *block,
                            struct descriptor *descriptor) {
    bool is_valid = true;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *at = block->settings[i].at;
        if (at && !(resolve_number(assembler, at, &block->settings[i].value) &&
                    check_setting(assembler, block, i, 0, (int64_t)low_bits(rules[i].width))))
            is_valid = false;
        else if (i >= FIRST_PLAIN)
            descriptor_set(descriptor, rules[i].field,
                           descriptor_get(descriptor, rules[i].field) | (uint64_t)setting(block, i)
                                                                            << rules[i].shift);
    }
    if (!is_valid)
        return false;
    is_valid = set_vgprs(assembler, block, descriptor);
    is_valid &= set_sgprs(assembler, block, descriptor);
    return set_user_sgprs(assembler, block, descriptor) && is_valid;
}

static bool finish_kernel(struct assembler *assembler, struct kernel_block *block) {
    struct descriptor descriptor = {0};
    struct symbol *code = block->code, *symbol = block->descriptor;
    if (!make_descriptor(assembler, block, &descriptor) || !resolve(assembler, &code->value))
        return false;
    if (!code->value.section)
        return error_at(assembler, block->at, "expected a label '%.*s' where the kernel's code starts",
                        QUOTE(code->name));
    struct section *section = symbol->value.section;
    memcpy(section->content.bytes + symbol->value.number, descriptor.bytes, DESCRIPTOR_SIZE);
    symbol->binding = code->binding;
    symbol->visibility = code->visibility;
    // A linker fixes the distance to the code only if no other module can replace that symbol.
    if (code->visibility == STV_DEFAULT)
        code->visibility = STV_PROTECTED;
    enum { ENTRY = 16 }; // where the descriptor holds that distance
    struct object_relocation entry = {(uint64_t)symbol->value.number + ENTRY, R_REL64, code, NULL, ENTRY};
    if (code->is_temporary)
        entry = (struct object_relocation){entry.offset, R_REL64, NULL, code->value.section,
                                           (int64_t)((uint64_t)code->value.number + ENTRY)};
    return add_relocation(assembler, section, entry);
}

void finish_kernels(struct assembler *assembler) {
    for (size_t i = 0; i < assembler->kernels.count && assembler->reported.errors < MAX_ERRORS; i++)
        finish_kernel(assembler, assembler->kernels.items[i]);
}
