// Describes a function on first use: its blocks, its inlined calls, and the scope and line of each address.
#include "sim/loader/dwarf/internal.h"

enum { DWORD = 4, FIRST_DWARF_SGPR = 32, LOW_SGPR_COUNT = 64 };

struct function {
    uint64_t start, end; // addresses of the DWARF
    const gcnsim_code_range *ranges;
    size_t range_count;
};

// Only optimised code describes its call sites.
bool is_optimised(Dwarf_Die *function) {
    return dwarf_hasattr(function, DW_AT_call_all_calls) || dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
}

size_t list_entries_of(struct debug_info *info, Dwarf_Die *function, Dwarf_Die entries[3]) {
    size_t count = follow_attribute(function, DW_AT_abstract_origin, entries);
    const Dwarf_Die *copy = count ? hash_map_find(&info->copies, dwarf_dieoffset(entries), NULL, NULL) : NULL;
    if (copy && copy->addr != function->addr)
        entries[count++] = *copy;
    entries[count++] = *function;
    return count;
}

void keep_variables(struct debug_info *info, gcnsim_scope *scope) {
    scope->variable_count = info->variables.count;
    scope->variables =
        debug_copy(info, info->variables.items, info->variables.count, sizeof *scope->variables);
    info->variables.count = 0;
}

// Headers define many constants, of which only the user's own are kept.
static void add_globals(struct debug_info *info, Dwarf_Die *parent, const char *prefix, unsigned depth) {
    Dwarf_Die die;
    FOR_EACH_CHILD (info, die, parent) {
        const char *name = text_attribute(&die, DW_AT_name);
        if (dwarf_tag(&die) == DW_TAG_namespace && depth < MAX_SCOPE_DEPTH)
            add_globals(info, &die, *name ? debug_format(info, "%s%s::", prefix, name) : prefix, depth + 1);
        if (dwarf_tag(&die) != DW_TAG_variable)
            continue;
        const gcnsim_source_file *file = line_attribute(info, &die, DW_AT_decl_file, DW_AT_decl_line).file;
        gcnsim_variable variable;
        if (!file || !file->is_own || !describe_variable(info, &die, &variable))
            continue;
        variable.name = *prefix ? debug_format(info, "%s%s", prefix, name) : name;
        variable.kind = GCNSIM_VARIABLE_STATIC;
        PUSH_OR_JUMP(info->variables, variable);
    }
}

static const gcnsim_scope *unit_scope(struct debug_info *info, Dwarf_Die *unit) {
    gcnsim_scope *scope = hash_map_find(&info->units, dwarf_dieoffset(unit), NULL, NULL);
    if (scope)
        return scope;
    scope = debug_allocate(info, 1, sizeof *scope);
    *scope = (gcnsim_scope){.kind = GCNSIM_SCOPE_UNIT, .name = ""};
    add_globals(info, unit, "", 0);
    keep_variables(info, scope);
    remember(&info->units, dwarf_dieoffset(unit), scope);
    return scope;
}

// A variable that is there already is replaced. Of another copy of the function, only the statics apply.
static void add_variables(struct debug_info *info, Dwarf_Die *parent, bool is_other_copy) {
    size_t earlier = info->variables.count;
    Dwarf_Die die;
    FOR_EACH_CHILD (info, die, parent) {
        gcnsim_variable variable;
        if ((is_other_copy && dwarf_hasattr(&die, DW_AT_abstract_origin)) ||
            !describe_variable(info, &die, &variable))
            continue;
        size_t index = 0;
        while (index < earlier && info->variables.items[index].id != variable.id)
            index++;
        if (index < earlier)
            info->variables.items[index] = variable;
        else
            PUSH_OR_JUMP(info->variables, variable);
    }
}

// Lists the variables of the blocks that have code, by the ids that they get.
static void list_block_variables(struct debug_info *info, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die block, origin, die;
    FOR_EACH_CHILD (info, block, parent) {
        if (dwarf_tag(&block) != DW_TAG_lexical_block || depth == MAX_SCOPE_DEPTH)
            continue;
        list_block_variables(info, &block, depth + 1);
        if (!dwarf_hasattr(&block, DW_AT_low_pc) && !dwarf_hasattr(&block, DW_AT_ranges))
            continue;
        FOR_EACH_CHILD (info, die,
                        follow_attribute(&block, DW_AT_abstract_origin, &origin) ? &origin : &block)
            PUSH_OR_JUMP(info->ids, variable_id(&die));
    }
}

// Returns the line before the first declaration in `parent` that follows `line`, or `limit` if that is less.
static uint32_t line_before_next(struct debug_info *info, Dwarf_Die *parent, Dwarf_Die *skipped,
                                 uint32_t line, uint32_t limit) {
    Dwarf_Die die, first;
    FOR_EACH_CHILD (info, die, parent) {
        bool is_block = dwarf_tag(&die) == DW_TAG_lexical_block && dwarf_child(&die, &first) == 0;
        uint64_t next = number_attribute(is_block ? &first : &die, DW_AT_decl_line);
        if (die.addr != skipped->addr && next > line)
            limit = (uint32_t)min_u64(limit, next - 1);
    }
    return limit;
}

static bool has_code(struct debug_info *info, Dwarf_Die *block) {
    Dwarf_Die die;
    FOR_EACH_CHILD (info, die, block) {
        size_t index = LIST_COUNT_BELOW(info->ids, variable_id(&die));
        if (index < info->ids.count && info->ids.items[index] == variable_id(&die))
            return true;
    }
    return false;
}

// Adds the variables of the blocks that the optimiser has dropped. Without them, such a name would mean an
// outer variable.
static void add_dropped_variables(struct debug_info *info, Dwarf_Die *parent, uint32_t limit,
                                  unsigned depth) {
    Dwarf_Die block, die;
    FOR_EACH_CHILD (info, block, parent) {
        if (dwarf_tag(&block) != DW_TAG_lexical_block || depth == MAX_SCOPE_DEPTH ||
            dwarf_child(&block, &die) != 0 || has_code(info, &block))
            continue;
        uint32_t first_line = (uint32_t)number_attribute(&die, DW_AT_decl_line);
        uint32_t last_line = first_line ? line_before_next(info, parent, &block, first_line, limit) : limit;
        FOR_EACH_CHILD (info, die, &block) {
            gcnsim_variable variable;
            if (!describe_variable(info, &die, &variable))
                continue;
            variable.last_line = (uint32_t)max_u64(last_line, 1);
            variable.location_count = 0;
            PUSH_OR_JUMP(info->variables, variable);
        }
        add_dropped_variables(info, &block, last_line, depth + 1);
    }
}

// Parameters keep their order, and the rest go by line.
static int compare_variables(const void *left, const void *right) {
    const gcnsim_variable *a = left, *b = right;
    int order = compare_numbers(a->kind == GCNSIM_VARIABLE_PARAMETER ? 0 : a->line + UINT64_C(1),
                                b->kind == GCNSIM_VARIABLE_PARAMETER ? 0 : b->line + UINT64_C(1));
    return order ? order : compare_numbers(a->id, b->id);
}

static uint32_t frame_register_of(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    bool is_sgpr = dwarf_attr(function, DW_AT_frame_base, &attribute) &&
                   dwarf_getlocation(&attribute, &ops, &count) == 0 && count == 1 &&
                   ops->atom == DW_OP_regx && ops->number - FIRST_DWARF_SGPR < LOW_SGPR_COUNT;
    return is_sgpr ? (uint32_t)(ops->number - FIRST_DWARF_SGPR) : 0;
}

static void describe_function(struct debug_info *info, Dwarf_Die *die, gcnsim_scope *scope) {
    const gcnsim_source_file *file = line_attribute(info, die, DW_AT_decl_file, DW_AT_decl_line).file;
    scope->name = text_attribute(die, DW_AT_name);
    scope->result = type_of(info, die);
    scope->call = line_attribute(info, die, DW_AT_call_file, DW_AT_call_line);
    scope->is_own = file && file->is_own;
    scope->is_kernel_body =
        !strncmp(text_attribute(die, DW_AT_linkage_name), KERNEL_BODY_PREFIX, strlen(KERNEL_BODY_PREFIX));
    if (scope->kind == GCNSIM_SCOPE_FUNCTION) {
        scope->is_optimised = is_optimised(die);
        scope->frame_register = frame_register_of(die);
    }
}

static void assign_addresses(struct debug_info *info, const struct function *function, Dwarf_Die *die,
                             const gcnsim_scope *scope) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0 && take_from_budget(info);)
        for (uint64_t address = max_u64(start, function->start); address < min_u64(end, function->end);
             address += DWORD)
            info->scope_by_dword.items[(address - function->start) / DWORD] = scope;
}

static void add_scope(struct debug_info *info, const struct function *function, Dwarf_Die *die,
                      const gcnsim_scope *parent, unsigned depth) {
    gcnsim_scope *scope = debug_allocate(info, 1, sizeof *scope);
    *scope = (gcnsim_scope){.kind = !depth                                   ? GCNSIM_SCOPE_FUNCTION
                                    : dwarf_tag(die) == DW_TAG_lexical_block ? GCNSIM_SCOPE_BLOCK
                                                                             : GCNSIM_SCOPE_INLINED,
                            .parent = parent,
                            .name = "",
                            .is_optimised = parent->is_optimised,
                            .frame_register = parent->frame_register};
    if (scope->kind != GCNSIM_SCOPE_BLOCK)
        describe_function(info, die, scope);
    // The abstract entry also has the variables that were optimised out.
    Dwarf_Die entries[3], child;
    size_t count = list_entries_of(info, die, entries);
    for (size_t i = 0; i < count; i++)
        add_variables(info, &entries[i], i > 0 && i + 1 < count);
    if (scope->is_optimised) {
        info->ids.count = 0;
        list_block_variables(info, die, 0);
        LIST_SORT(info->ids, compare_by_address);
        add_dropped_variables(info, entries, UINT32_MAX, 0);
    }
    LIST_SORT(info->variables, compare_variables);
    keep_variables(info, scope);
    assign_addresses(info, function, die, scope);
    FOR_EACH_CHILD (info, child, die)
        if (depth < MAX_SCOPE_DEPTH &&
            (dwarf_tag(&child) == DW_TAG_lexical_block || dwarf_tag(&child) == DW_TAG_inlined_subroutine))
            add_scope(info, function, &child, scope, depth + 1);
}

static uint64_t end_of_prologue(Dwarf_Die *unit, const struct function *function) {
    for (uint64_t address = function->start; address < function->end; address += DWORD) {
        bool is_end;
        if (dwarf_lineprologueend(dwarf_getsrc_die(unit, address), &is_end) == 0 && is_end)
            return address;
    }
    return function->start;
}

// Unoptimised code calculates the address of a variable in LDS once, at its first use, and clang gives those
// few instructions the line of a later use. They would stop a breakpoint on that line too early.
static bool has_borrowed_line(const gcnsim_code_range *range, const gcnsim_code_range *end) {
    enum { MOST_BYTES = 48, MOST_RANGES_AHEAD = 1000 };
    gcnsim_source_line around = range[-1].line;
    if (range->scope->is_optimised || range->end - range->start > MOST_BYTES || !around.file ||
        range->line.file != around.file || range->line.number <= around.number ||
        range[1].line.number < around.number || range[1].line.number >= range->line.number)
        return false;
    bool has_passed_other = false;
    for (const gcnsim_code_range *later = range + 1; later < end && later < range + MOST_RANGES_AHEAD;
         later++) {
        if (later->line.file == around.file && later->line.number == range->line.number && has_passed_other)
            return true;
        has_passed_other |= later->line.number > around.number && later->line.number < range->line.number;
    }
    return false;
}

static void add_ranges(struct debug_info *info, Dwarf_Die *unit, struct function *function) {
    uint64_t body = end_of_prologue(unit, function);
    info->ranges.count = 0;
    for (size_t i = 0; i < info->scope_by_dword.count; i++) {
        uint64_t address = function->start + i * DWORD;
        gcnsim_code_range range = {address + info->bias, address + info->bias + DWORD,
                                   info->scope_by_dword.items[i], line_at(info, unit, address),
                                   address < body};
        gcnsim_code_range *last = info->ranges.count ? &info->ranges.items[info->ranges.count - 1] : NULL;
        if (last && last->scope == range.scope && last->line.file == range.line.file &&
            last->line.number == range.line.number && last->is_prologue == range.is_prologue)
            last->end = range.end;
        else if (range.scope)
            PUSH_OR_JUMP(info->ranges, range);
    }
    gcnsim_code_range *ranges = info->ranges.items;
    for (size_t i = 1; i + 1 < info->ranges.count; i++)
        if (has_borrowed_line(&ranges[i], ranges + info->ranges.count))
            ranges[i].line = ranges[i + 1].line;
    function->range_count = info->ranges.count;
    function->ranges = debug_copy(info, info->ranges.items, info->ranges.count, sizeof *function->ranges);
}

static const struct function *need_function(const gcnsim_code_object *object, struct debug_info *info,
                                            Dwarf_Die *die) {
    struct function *function = hash_map_find(&info->functions, dwarf_dieoffset(die), NULL, NULL);
    if (function)
        return function;
    function = debug_allocate(info, 1, sizeof *function);
    Dwarf_Die unit;
    Dwarf_Addr base;
    if (dwarf_diecu(die, &unit, NULL, NULL) &&
        dwarf_ranges(die, 0, &base, &function->start, &function->end) > 0 &&
        function->end - function->start <= bytes_at(object, function->start + info->bias).size) {
        info->scope_by_dword.count = 0;
        for (uint64_t address = function->start; address < function->end; address += DWORD)
            PUSH_OR_JUMP(info->scope_by_dword, NULL);
        add_scope(info, function, die, unit_scope(info, &unit), 0);
        add_ranges(info, &unit, function);
    }
    remember(&info->functions, dwarf_dieoffset(die), function);
    return function;
}

struct range_query {
    uint64_t address;
    const gcnsim_code_range *found;
};

static bool find_range(const gcnsim_code_object *object, void *context) {
    struct range_query *query = context;
    Dwarf_Die die;
    if (!debug_find_function(object, query->address, &die))
        return false;
    const struct function *function = need_function(object, debug_info_at(object, query->address), &die);
    query->found = gcnsim_find_code_range(function->ranges, function->range_count, query->address);
    return query->found != NULL;
}

const gcnsim_code_range *gcnsim_describe_address(const gcnsim_code_object *object, uint64_t address) {
    struct range_query query = {address, NULL};
    use_debug_info(object, find_range, &query);
    return query.found;
}
