// The directives of code-object version 2, in which a kernel's code follows a header of 256 bytes.
#include "sim/assembler/value.h"
#include "sim/loader/elf_numbers.h"
#include "sim/support/bits.h"

#include <elf.h>
#include <gcnsim/suggestion.h>
#include <stdio.h>

// A field of amd_kernel_code_t is `width` bits, from bit `shift` of the byte at `offset`.
#define RSRC1(name, alias, shift, width) {name, "compute_pgm_rsrc1_" alias, 48, shift, width, 0}
#define RSRC2(name, alias, shift, width) {name, "compute_pgm_rsrc2_" alias, 52, shift, width, 0}
#define PROPERTY(name, shift, width) {name, NULL, 56, shift, width, 0}
#define NUMBER(name, offset, width, usual) {name, NULL, offset, 0, width, usual}

enum { MACHINE_MAJOR, MACHINE_MINOR, MACHINE_STEPPING };

static const struct header_field {
    const char *name, *alias;
    uint8_t offset, shift, width;
    int16_t usual;
} fields[] = {
    [MACHINE_MAJOR] = {"amd_machine_version_major", "machine_version_major", 10, 0, 16, 0},
    [MACHINE_MINOR] = {"amd_machine_version_minor", "machine_version_minor", 12, 0, 16, 0},
    [MACHINE_STEPPING] = {"amd_machine_version_stepping", "machine_version_stepping", 14, 0, 16, 0},
    {"amd_code_version_major", "kernel_code_version_major", 0, 0, 32, 1},
    {"amd_code_version_minor", "kernel_code_version_minor", 4, 0, 32, 2},
    {"amd_machine_kind", "machine_kind", 8, 0, 16, 1},
    NUMBER("kernel_code_entry_byte_offset", 16, 64, KERNEL_CODE_HEADER_SIZE),
    NUMBER("kernel_code_prefetch_byte_offset", 24, 64, 0),
    NUMBER("kernel_code_prefetch_byte_size", 32, 64, 0),
    NUMBER("max_scratch_backing_memory_byte_size", 40, 64, 0),
    NUMBER("compute_pgm_resource_registers", 48, 64, 0),
    RSRC1("granulated_workitem_vgpr_count", "vgprs", 0, 6),
    RSRC1("granulated_wavefront_sgpr_count", "sgprs", 6, 4),
    RSRC1("priority", "priority", 10, 2),
    RSRC1("float_mode", "float_mode", 12, 8),
    RSRC1("priv", "priv", 20, 1),
    RSRC1("enable_dx10_clamp", "dx10_clamp", 21, 1),
    RSRC1("debug_mode", "debug_mode", 22, 1),
    RSRC1("enable_ieee_mode", "ieee_mode", 23, 1),
    // A width of 0 marks a field of later processors, which compilers state as 0.
    RSRC1("enable_wgp_mode", "wgp_mode", 29, 0),
    RSRC1("enable_mem_ordered", "mem_ordered", 30, 0),
    RSRC1("enable_fwd_progress", "fwd_progress", 31, 0),
    RSRC2("enable_sgpr_private_segment_wave_byte_offset", "scratch_en", 0, 1),
    RSRC2("user_sgpr_count", "user_sgpr", 1, 5),
    RSRC2("enable_trap_handler", "trap_handler", 6, 1),
    RSRC2("enable_sgpr_workgroup_id_x", "tgid_x_en", 7, 1),
    RSRC2("enable_sgpr_workgroup_id_y", "tgid_y_en", 8, 1),
    RSRC2("enable_sgpr_workgroup_id_z", "tgid_z_en", 9, 1),
    RSRC2("enable_sgpr_workgroup_info", "tg_size_en", 10, 1),
    RSRC2("enable_vgpr_workitem_id", "tidig_comp_cnt", 11, 2),
    RSRC2("enable_exception_msb", "excp_en_msb", 13, 2),
    RSRC2("granulated_lds_size", "lds_size", 15, 9),
    RSRC2("enable_exception", "excp_en", 24, 7),
    PROPERTY("enable_sgpr_private_segment_buffer", 0, 1),
    PROPERTY("enable_sgpr_dispatch_ptr", 1, 1),
    PROPERTY("enable_sgpr_queue_ptr", 2, 1),
    PROPERTY("enable_sgpr_kernarg_segment_ptr", 3, 1),
    PROPERTY("enable_sgpr_dispatch_id", 4, 1),
    PROPERTY("enable_sgpr_flat_scratch_init", 5, 1),
    PROPERTY("enable_sgpr_private_segment_size", 6, 1),
    PROPERTY("enable_sgpr_grid_workgroup_count_x", 7, 1),
    PROPERTY("enable_sgpr_grid_workgroup_count_y", 8, 1),
    PROPERTY("enable_sgpr_grid_workgroup_count_z", 9, 1),
    PROPERTY("enable_wavefront_size32", 10, 0),
    PROPERTY("enable_ordered_append_gds", 16, 1),
    PROPERTY("private_element_size", 17, 2),
    PROPERTY("is_ptr64", 19, 1),
    PROPERTY("is_dynamic_callstack", 20, 1),
    PROPERTY("is_debug_enabled", 21, 1),
    PROPERTY("is_xnack_enabled", 22, 1),
    NUMBER("workitem_private_segment_byte_size", 60, 32, 0),
    NUMBER("workgroup_group_segment_byte_size", 64, 32, 0),
    NUMBER("gds_segment_byte_size", 68, 32, 0),
    NUMBER("kernarg_segment_byte_size", 72, 64, 0),
    NUMBER("workgroup_fbarrier_count", 80, 32, 0),
    NUMBER("wavefront_sgpr_count", 84, 16, 0),
    NUMBER("workitem_vgpr_count", 86, 16, 0),
    NUMBER("reserved_vgpr_first", 88, 16, 0),
    NUMBER("reserved_vgpr_count", 90, 16, 0),
    NUMBER("reserved_sgpr_first", 92, 16, 0),
    NUMBER("reserved_sgpr_count", 94, 16, 0),
    NUMBER("debug_wavefront_private_segment_offset_sgpr", 96, 16, 0),
    NUMBER("debug_private_segment_buffer_sgpr", 98, 16, 0),
    NUMBER("kernarg_segment_alignment", 100, 8, 4),
    NUMBER("group_segment_alignment", 101, 8, 4),
    NUMBER("private_segment_alignment", 102, 8, 4),
    NUMBER("wavefront_size", 103, 8, 6),
    NUMBER("call_convention", 104, 32, -1),
    NUMBER("runtime_loader_kernel_symbol", 120, 64, 0),
};

static void set_header_field(uint8_t *header, const struct header_field *field, int64_t value) {
    uint64_t mask = low_bits(field->width) << field->shift, old = load_bytes(header + field->offset, 8);
    store_bytes(header + field->offset, (old & ~mask) | ((uint64_t)value << field->shift & mask), 8);
}

static bool enter_version_2(struct assembler *assembler) {
    if (assembler->version == 2)
        return true;
    if (assembler->version_is_fixed)
        return stop_at(assembler, assembler->statement, GCNSIM_ERROR,
                       "this directive is for code-object version 2, but one above is for a later version");
    assembler->version = 2;
    return predefine_version_2_symbols(assembler);
}

bool enter_later_version(struct assembler *assembler) {
    assembler->version_is_fixed = true;
    return assembler->version != 2 ||
           stop_at(assembler, assembler->statement, GCNSIM_ERROR,
                   "this directive is for code-object version 3 or later, but one above is for version 2");
}

static bool parse_field(struct assembler *assembler, void *header) {
    struct word name = take_word(assembler);
    if (!name.length || *name.start == '.') {
        assembler->cursor = name.start;
        return expected(assembler, "a field or .end_amd_kernel_code_t");
    }
    for (const struct header_field *field = fields; field < fields + COUNT_OF(fields); field++) {
        if (!word_is(name, field->name) && !word_is(name, field->alias))
            continue;
        int64_t value, most = field->width == 64 ? INT64_MAX : (int64_t)low_bits(field->width);
        int64_t least = field->width == 64 ? INT64_MIN : field->usual < 0 ? INT32_MIN : 0;
        const char *at = take(assembler, '=') ? here(assembler) : NULL;
        if (!(at || expect(assembler, '=')) || !parse_number(assembler, field->name, least, most, &value))
            return false;
        if (!strcmp(field->name, "wavefront_size") && value != field->usual)
            return error_at(assembler, at, "wavefront_size is a power of two, and must be 6 for 64 lanes");
        set_header_field(header, field, value);
        return true;
    }
    char word[80];
    snprintf(word, sizeof word, "%.*s", QUOTE(name));
    struct gcnsim_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        gcnsim_offer_suggestion(&suggestion, fields[i].name);
        if (fields[i].alias)
            gcnsim_offer_suggestion(&suggestion, fields[i].alias);
    }
    return unknown_word(assembler, name, "field", suggestion.best);
}

static bool parse_header(struct assembler *assembler, int unused) {
    (void)unused;
    const char *at = assembler->statement;
    uint8_t header[KERNEL_CODE_HEADER_SIZE] = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        set_header_field(header, &fields[i], fields[i].usual);
    struct machine_version version = machine_version(assembler->set.target);
    set_header_field(header, &fields[MACHINE_MAJOR], version.major);
    set_header_field(header, &fields[MACHINE_MINOR], version.minor);
    set_header_field(header, &fields[MACHINE_STEPPING], version.stepping);
    return enter_version_2(assembler) &&
           parse_block(assembler, ".amd_kernel_code_t", ".end_amd_kernel_code_t", parse_field, header) &&
           emit_bytes(assembler, at, header, sizeof header);
}

static bool parse_kernel_name(struct assembler *assembler, int unused) {
    (void)unused;
    struct word name;
    struct symbol *symbol =
        enter_version_2(assembler) && parse_name(assembler, &name) ? symbol_named(assembler, name) : NULL;
    if (!symbol)
        return false;
    symbol->type = SYMBOL_TYPE_KERNEL_V2;
    assembler->kernel_vgpr_count->value = assembler->kernel_sgpr_count->value = number_value(0);
    return true;
}

// The number is that of the format of the notes. Both 1 and 2 are found in version 2 objects.
static bool parse_object_version(struct assembler *assembler, int unused) {
    (void)unused;
    int64_t major, minor;
    return enter_version_2(assembler) && parse_number(assembler, "the major version", 1, 2, &major) &&
           expect(assembler, ',') && parse_number(assembler, "the minor version", 0, UINT32_MAX, &minor) &&
           emit_note(assembler, "AMD", NOTE_OBJECT_VERSION, (uint32_t[]){(uint32_t)major, (uint32_t)minor},
                     2 * sizeof(uint32_t));
}

static bool parse_machine_version(struct assembler *assembler, struct machine_version *version) {
    int64_t major, minor, stepping;
    if (!parse_number(assembler, "the major version", 0, UINT8_MAX, &major) || !expect(assembler, ',') ||
        !parse_number(assembler, "the minor version", 0, 15, &minor) || !expect(assembler, ',') ||
        !parse_number(assembler, "the stepping", 0, 15, &stepping))
        return false;
    *version = (struct machine_version){(uint32_t)major, (uint32_t)minor, (uint32_t)stepping};
    return true;
}

// LLVM never compared this directive with -mcpu, so many files are built for another processor than they
// name.
static bool state_machine(struct assembler *assembler, const char *at, struct machine_version version) {
    char name[PROCESSOR_NAME_SIZE];
    version_2_processor(version.major, version.minor, version.stepping, name);
    if (!assembler->options->target)
        return state_target(assembler, at, name);
    if (strcmp(name, assembler->target_id.processor) != 0)
        warn_at(assembler, at, "the file names %s, but it is assembled for %s, which was asked for", name,
                assembler->target_id.processor);
    return true;
}

static bool parse_isa(struct assembler *assembler, int unused) {
    (void)unused;
    struct machine_version version = machine_version(assembler->set.target);
    struct word vendor = {"AMD", 3}, architecture = {"AMDGPU", 6};
    const char *at = here(assembler);
    if (!enter_version_2(assembler))
        return false;
    if (!at_line_end(assembler) &&
        !(parse_machine_version(assembler, &version) && expect(assembler, ',') &&
          parse_string(assembler, &vendor) && expect(assembler, ',') &&
          parse_string(assembler, &architecture) && state_machine(assembler, at, version)))
        return false;
    // For gfx900 to gfx906, an odd stepping says that XNACK may be on.
    if (version.major == 9 && !version.minor && version.stepping < 8 && may_be_on(assembler->target_id.xnack))
        version.stepping |= 1;
    struct byte_buffer note = {0};
    append(assembler, &note, (uint16_t[]){(uint16_t)(vendor.length + 1), (uint16_t)(architecture.length + 1)},
           2 * sizeof(uint16_t));
    append(assembler, &note, &version, sizeof version);
    append(assembler, &note, vendor.start, vendor.length + 1);
    append(assembler, &note, architecture.start, architecture.length + 1);
    bool succeeded = !assembler->stop && emit_note(assembler, "AMD", NOTE_ISA_VERSION, note.bytes, note.size);
    free(note.bytes);
    return succeeded;
}

static bool parse_isa_name(struct assembler *assembler, int unused) {
    (void)unused;
    const char *at = here(assembler);
    struct word name;
    if (!parse_string(assembler, &name))
        return false;
    if (!word_starts_with(name, "amdgcn-amd-amdhsa-"))
        return needs_llvm(assembler, at, ".amd_amdgpu_isa with a triple other than amdgcn-amd-amdhsa");
    // Before LLVM 12 the features were written as "+xnack", which says no more than the header does.
    char id[TARGET_ID_TEXT_SIZE];
    snprintf(id, sizeof id, "%.*s", (int)strcspn(name.start, strchr(name.start, ':') ? "" : "+"), name.start);
    return enter_version_2(assembler) && state_target(assembler, at, id) &&
           emit_note(assembler, "AMD", NOTE_ISA_NAME, name.start, name.length);
}

static bool parse_metadata(struct assembler *assembler, int unused) {
    (void)unused;
    return enter_version_2(assembler) && parse_version_2_metadata(assembler);
}

static bool parse_section(struct assembler *assembler, int index) {
    static const char *const names[] = {".text", ".rodata", ".data"};
    return enter_version_2(assembler) && enter_section(assembler, names[index]);
}

static bool parse_global(struct assembler *assembler, int binding) {
    struct word name;
    struct symbol *symbol =
        enter_version_2(assembler) && parse_name(assembler, &name) ? symbol_named(assembler, name) : NULL;
    if (!symbol)
        return false;
    symbol->type = STT_OBJECT;
    symbol->binding = (uint8_t)binding;
    return true;
}

const struct directive version_2_directives[] = {
    {".hsa_code_object_version", parse_object_version, 0},
    {".hsa_code_object_isa", parse_isa, 0},
    {".amd_amdgpu_isa", parse_isa_name, 0},
    {".amdgpu_hsa_kernel", parse_kernel_name, 0},
    {".amd_kernel_code_t", parse_header, 0},
    {".amd_amdgpu_hsa_metadata", parse_metadata, 0},
    {".hsatext", parse_section, 0},
    {".hsarodata_readonly_agent", parse_section, 1},
    {".hsadata_global_agent", parse_section, 2},
    {".hsadata_global_program", parse_section, 2},
    {".amdgpu_hsa_module_global", parse_global, STB_LOCAL},
    {".amdgpu_hsa_program_global", parse_global, STB_GLOBAL},
    {0},
};
