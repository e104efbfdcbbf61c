// Describes what a launch gives a kernel: its parameters, and its variables in LDS.
//
// clang's DWARF has no usable address for a variable in LDS, because a later pass (AMDGPULowerModuleLDS)
// packs a kernel's variables into one struct. This file packs them by the same rule, and keeps the result
// only if it has the size that the kernel's descriptor states.
#include "sim/loader/dwarf/internal.h"

#include <inttypes.h>

enum { MAX_LDS_VARIABLES = 128, MAX_LDS_BYTES = 1 << 20, WIDEST_ACCESS = 16, MOST_PARTS_OF_A_SPLIT = 16 };

struct lds_variable {
    gcnsim_variable variable;
    const char *symbol;   // orders variables of the same alignment and size
    const void *function; // its entry, or NULL for a global variable
    uint64_t alignment, natural_alignment;
    bool is_placed;
};

struct layout {
    struct debug_info *info;
    bool is_opencl, is_optimised, sorts_by_symbol;
    size_t count;
    struct lds_variable variables[MAX_LDS_VARIABLES];
};

static uint64_t natural_alignment(struct debug_info *info, const gcnsim_source_type *type, unsigned depth) {
    if (depth > MAX_SCOPE_DEPTH || !take_from_budget(info))
        return 1;
    if (type->kind == GCNSIM_KIND_ARRAY)
        return natural_alignment(info, type->element, depth + 1);
    uint64_t alignment = type->kind >= GCNSIM_KIND_STRUCT ? 1 : type->size;
    for (size_t i = 0; type->kind >= GCNSIM_KIND_STRUCT && i < type->member_count; i++)
        alignment = max_u64(alignment, natural_alignment(info, type->members[i].type, depth + 1));
    return alignment;
}

// The pass raises each alignment to the widest access that the variable has room for.
static uint64_t alignment_of(struct debug_info *info, Dwarf_Die *die, const gcnsim_source_type *type) {
    uint64_t stated = max_u64(number_attribute(die, DW_AT_alignment), natural_alignment(info, type, 0));
    uint64_t wanted = min_u64(max_u64(stated, min_u64(type->size, WIDEST_ACCESS)), MAX_LDS_BYTES),
             alignment = 1;
    while (alignment < wanted)
        alignment *= 2;
    return alignment;
}

// `function` is NULL for a global variable.
static const char *symbol_of(const struct layout *layout, Dwarf_Die *die, Dwarf_Die *function) {
    const char *name = text_attribute(die, DW_AT_name), *mangled = text_attribute(die, DW_AT_linkage_name);
    if (!layout->sorts_by_symbol) // before clang 16, one function's variables keep the order of the source
        return debug_format(layout->info, "%020" PRIu64, variable_id(die));
    if (*mangled || !function)
        return *mangled ? mangled : name;
    const char *owner = text_attribute(function, DW_AT_name);
    mangled = text_attribute(function, DW_AT_linkage_name);
    if (layout->is_opencl)
        return debug_format(layout->info, "%s.%s", owner, name);
    if (!strncmp(mangled, "_Z", 2))
        return debug_format(layout->info, "_ZZ%.800sE%zu%s", mangled + 2, strlen(name), name);
    return debug_format(layout->info, "_ZZ%zu%sE%zu%s", strlen(owner), owner, strlen(name), name);
}

static void add_candidate(struct layout *layout, Dwarf_Die *die, Dwarf_Die *function) {
    gcnsim_variable variable;
    if (layout->count == MAX_LDS_VARIABLES || !describe_variable(layout->info, die, &variable) ||
        variable.location_count || !variable.type->size || variable.type->size > MAX_LDS_BYTES)
        return;
    for (size_t i = 0; i < layout->count; i++)
        if (layout->variables[i].variable.id == variable.id)
            return;
    variable.kind = GCNSIM_VARIABLE_STATIC;
    layout->variables[layout->count++] =
        (struct lds_variable){.variable = variable,
                              .symbol = symbol_of(layout, die, function),
                              .function = function ? function->addr : NULL,
                              .alignment = alignment_of(layout->info, die, variable.type),
                              .natural_alignment = natural_alignment(layout->info, variable.type, 0)};
}

// Only its position tells a static variable from one that was optimised out: it comes before the parameters.
static void add_statics_in(struct layout *layout, Dwarf_Die *function) {
    Dwarf_Die die;
    bool has_parameters = false;
    FOR_EACH_CHILD (layout->info, die, function)
        has_parameters |= dwarf_tag(&die) == DW_TAG_formal_parameter;
    FOR_EACH_CHILD (layout->info, die, function) {
        if (dwarf_tag(&die) == DW_TAG_formal_parameter)
            break;
        const gcnsim_source_type *type =
            dwarf_tag(&die) == DW_TAG_variable ? type_of(layout->info, &die) : NULL;
        if (type && (has_parameters || is_located_in_lds(&die) || !layout->is_optimised ||
                     type->kind == GCNSIM_KIND_ARRAY))
            add_candidate(layout, &die, function);
    }
}

static void add_statics_of(struct layout *layout, Dwarf_Die *function) {
    Dwarf_Die entries[3];
    for (size_t i = list_entries_of(layout->info, function, entries); i-- > 0;)
        add_statics_in(layout, &entries[i]);
}

static void add_inlined_statics(struct layout *layout, Dwarf_Die *scope, unsigned depth) {
    Dwarf_Die die;
    FOR_EACH_CHILD (layout->info, die, scope) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine)
            add_statics_of(layout, &die);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) && depth < MAX_SCOPE_DEPTH)
            add_inlined_statics(layout, &die, depth + 1);
    }
}

// Adds the statics of the function with this symbol. If that is NULL, adds all statics and the user's
// globals.
static void add_from_unit(struct layout *layout, Dwarf_Die *parent, const char *symbol, unsigned depth) {
    Dwarf_Die die, type;
    FOR_EACH_CHILD (layout->info, die, parent) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            (!symbol || !strcmp(text_attribute(&die, DW_AT_linkage_name), symbol)))
            add_statics_of(layout, &die);
        else if (tag == DW_TAG_namespace && depth < MAX_SCOPE_DEPTH)
            add_from_unit(layout, &die, symbol, depth + 1);
        else if (tag == DW_TAG_variable && !symbol && follow_attribute(&die, DW_AT_type, &type) &&
                 dwarf_tag(&type) != DW_TAG_const_type)
            add_candidate(layout, &die, NULL);
    }
}

static int compare_shapes(const struct lds_variable *a, const struct lds_variable *b) {
    int order = compare_numbers(b->alignment, a->alignment);
    return order ? order : compare_numbers(b->variable.type->size, a->variable.type->size);
}

static int compare_lds_variables(const void *left, const void *right) {
    const struct lds_variable *a = left, *b = right;
    int order = compare_shapes(a, b);
    return order ? order : strcmp(a->symbol, b->symbol);
}

// Takes the variable that needs the least padding, and among those the first in sorted order. Returns the
// end.
static uint64_t pack(struct layout *layout) {
    struct lds_variable *first = layout->variables, *last = first + layout->count;
    uint64_t end = 0;
    qsort(first, layout->count, sizeof *first, compare_lds_variables);
    for (struct lds_variable *one = first; one < last; one++)
        one->is_placed = false;
    for (size_t left = layout->count; left; left--) {
        struct lds_variable *best = NULL;
        for (struct lds_variable *one = first; one < last; one++)
            if (!one->is_placed && (!best || round_up(end, one->alignment) < round_up(end, best->alignment)))
                best = one;
        if (!best)
            break;
        best->is_placed = true;
        best->variable.offset = round_up(end, best->alignment);
        end = best->variable.offset + best->variable.type->size;
    }
    return end;
}

// The struct is padded to the alignment of its members' types, or to that of dynamic LDS.
static bool has_size(const struct layout *layout, uint64_t end, uint32_t lds_size) {
    uint64_t widest = WIDEST_ACCESS;
    for (size_t i = 0; i < layout->count; i++)
        widest = max_u64(widest, min_u64(layout->variables[i].natural_alignment, MAX_LDS_BYTES));
    for (uint64_t alignment = 1; alignment <= widest; alignment *= 2)
        if (round_up(end, alignment) == lds_size)
            return true;
    return false;
}

// The optimiser removes a variable that the kernel can do without, and leaves its entry. This drops the one
// variable without which the size is right, if there is exactly one.
static void drop_unused(struct layout *layout, uint32_t lds_size) {
    size_t unused = 0, count = 0;
    for (size_t i = 0; i < layout->count; i++) {
        struct layout rest = *layout;
        rest.variables[i] = rest.variables[--rest.count];
        if (has_size(&rest, pack(&rest), lds_size)) {
            unused = i;
            count++;
        }
    }
    if (count == 1)
        layout->variables[unused] = layout->variables[--layout->count];
}

static bool may_be_split(const gcnsim_source_type *type) {
    if (type->kind == GCNSIM_KIND_ARRAY)
        return type->count > 1 && type->count <= MOST_PARTS_OF_A_SPLIT &&
               type->element->kind < GCNSIM_KIND_ARRAY;
    return type->kind == GCNSIM_KIND_STRUCT && type->member_count > 1 &&
           type->size <= MOST_PARTS_OF_A_SPLIT * sizeof(uint32_t);
}

// The optimiser may have split a small aggregate into its parts, and padding may hide that it has removed a
// small variable. Either would move what follows. The result is the first address that is in doubt.
static uint64_t first_doubtful_address(const struct layout *layout, uint64_t end, uint32_t lds_size) {
    uint64_t address = end;
    for (size_t i = 0; layout->is_optimised && i < layout->count; i++) {
        const gcnsim_variable *variable = &layout->variables[i].variable;
        if (variable->offset + variable->type->size < end &&
            (may_be_split(variable->type) ||
             (end != lds_size && has_size(layout, end - variable->type->size, lds_size))))
            address = min_u64(address, variable->offset);
    }
    return address;
}

static bool has_unknown_order(const struct layout *layout, const struct lds_variable *one) {
    for (const struct lds_variable *other = layout->variables; other < layout->variables + layout->count;
         other++)
        if (other != one && !compare_shapes(one, other) &&
            (layout->sorts_by_symbol ? !strcmp(one->symbol, other->symbol)
                                     : one->function != other->function))
            return true;
    return false;
}

static void add_lds_variables(struct debug_info *info, const gcnsim_kernel *kernel, Dwarf_Die *function) {
    Dwarf_Die unit;
    uint32_t lds_size = kernel->info.lds_size;
    if (!lds_size || !clang_version(function) || !dwarf_diecu(function, &unit, NULL, NULL))
        return;
    struct layout layout = {.info = info,
                            .is_opencl = dwarf_srclang(&unit) == DW_LANG_OpenCL,
                            .is_optimised = is_optimised(function),
                            .sorts_by_symbol = clang_version(function) >= 16};
    add_statics_of(&layout, function);
    add_inlined_statics(&layout, function, 0);
    if (layout.is_opencl)
        add_from_unit(&layout, &unit, debug_format(info, KERNEL_BODY_PREFIX "%s", kernel->info.name), 0);
    uint64_t end = pack(&layout);
    if (end > lds_size && layout.is_optimised) {
        drop_unused(&layout, lds_size);
        end = pack(&layout);
    }
    // What several kernels reach through calls is packed by other rules.
    if (!has_size(&layout, end, lds_size) && gcnsim_kernel_count(kernel->object) == 1 &&
        layout.sorts_by_symbol) {
        add_from_unit(&layout, &unit, NULL, 0);
        end = pack(&layout);
    }
    uint64_t limit = has_size(&layout, end, lds_size) ? first_doubtful_address(&layout, end, lds_size) : 0;
    for (const struct lds_variable *one = layout.variables; one < layout.variables + layout.count; one++)
        if (one->variable.offset < limit && !has_unknown_order(&layout, one))
            PUSH_OR_JUMP(info->variables, one->variable);
}

static void add_parameters(struct debug_info *info, const gcnsim_kernel_info *kernel, Dwarf_Die *function) {
    Dwarf_Die origin, die;
    size_t count = 0;
    if (follow_attribute(function, DW_AT_abstract_origin, &origin))
        function = &origin;
    FOR_EACH_CHILD (info, die, function) {
        gcnsim_variable variable;
        bool is_parameter = dwarf_tag(&die) == DW_TAG_formal_parameter;
        count += is_parameter;
        if (!is_parameter || count > kernel->parameter_count || !describe_variable(info, &die, &variable) ||
            variable.type->size != kernel->parameters[count - 1].size)
            continue;
        variable.offset = kernel->parameters[count - 1].offset;
        variable.location_count = 0;
        PUSH_OR_JUMP(info->variables, variable);
    }
    if (count != kernel->parameter_count)
        info->variables.count = 0;
}

static bool describe_launch(const gcnsim_code_object *object, void *context) {
    struct loaded_kernel *loaded = context;
    const gcnsim_kernel *kernel = &loaded->kernel;
    Dwarf_Die function;
    if (loaded->launch_scope || !debug_find_function(object, kernel->info.entry, &function))
        return loaded->launch_scope != NULL;
    struct debug_info *info = debug_info_at(object, kernel->info.entry);
    gcnsim_scope *scope = debug_allocate(info, 1, sizeof *scope);
    *scope = (gcnsim_scope){.kind = GCNSIM_SCOPE_LAUNCH, .name = ""};
    add_parameters(info, &kernel->info, &function);
    add_lds_variables(info, kernel, &function);
    keep_variables(info, scope);
    loaded->launch_scope = scope;
    return true;
}

const gcnsim_scope *kernel_launch_scope(const gcnsim_kernel *kernel) {
    struct loaded_kernel *loaded = (struct loaded_kernel *)kernel;
    use_debug_info(kernel->object, describe_launch, loaded);
    return loaded->launch_scope;
}
