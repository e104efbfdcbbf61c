// What PAL's notes and Mesa's .AMDGPU.config section say about shaders.
#include "sim/loader/document.h"
#include "sim/loader/shader/shader.h"
#include "sim/memory/scratch.h"
#include "sim/support/bits.h"
#include "sim/target/float_mode.h"

#include <stdio.h>

enum {
    NOTE_LEGACY_PAL = 12,
    LEGACY_SCRATCH_SIZE = 0x10000044, // a key for each stage starts here
    PAIR_SIZE = 8,                    // a register's number and its value
    MESA_RESERVED_SGPRS = 2,
    LDS_ALIGNMENT = 16,
};

static const char stage_names[STAGE_COUNT][3] = {"ls", "hs", "es", "gs", "vs", "ps", "cs"};

// Returns NULL if memory runs out.
static struct stated_shader *add_shader(const gcnsim_code_object *object, struct stated_shaders *found,
                                        enum hardware_stage stage, gcnsim_driver driver) {
    struct stated_shader stated = {.shader = default_shader(object, public_stage(stage))};
    stated.shader.driver = driver;
    return LIST_ADD(found->list, stated) ? &found->list.items[found->list.count - 1] : NULL;
}

static void enter_at(struct stated_shader *stated, const struct label *label) {
    stated->shader.name = label->plain_name;
    stated->shader.entry = label->address;
    stated->has_entry = true;
}

// Finds the entry by the name in the note, or else by PAL's usual name for the stage.
static void find_pal_entry(struct stated_shader *stated, enum hardware_stage stage,
                           const msgpack_object *properties) {
    const gcnsim_code_object *object = stated->shader.object;
    const msgpack_object *symbol = document_member(properties, ".entry_point_symbol");
    if (!symbol)
        symbol = document_member(properties, ".entry_point");
    char usual[sizeof "_amdgpu_ps_main"];
    snprintf(usual, sizeof usual, "_amdgpu_%.2s_main", stage_names[stage]);
    for (size_t i = 0; i < object->labels.count; i++) {
        const struct label *label = &object->labels.items[i];
        if (document_text_is(symbol, label->name) || (!stated->has_entry && !strcmp(label->name, usual)))
            enter_at(stated, label);
    }
}

static uint32_t number_in(const msgpack_object *map, const char *key, uint32_t missing) {
    return document_number(document_member(map, key), missing);
}

// From version 3 on, a note spells out the fields of registers.
static void read_input_fields(const msgpack_object *fields, uint32_t *mask) {
    static const char *const keys[GCNSIM_INPUT_COUNT] = {
        ".persp_sample_ena",  ".persp_center_ena",  ".persp_centroid_ena",  ".persp_pull_model_ena",
        ".linear_sample_ena", ".linear_center_ena", ".linear_centroid_ena", ".line_stipple_tex_ena",
        ".pos_x_float_ena",   ".pos_y_float_ena",   ".pos_z_float_ena",     ".pos_w_float_ena",
        ".front_face_ena",    ".ancillary_ena",     ".sample_coverage_ena", ".pos_fixed_pt_ena"};
    if (!fields)
        return;
    *mask = 0;
    for (unsigned bit = 0; bit < GCNSIM_INPUT_COUNT; bit++)
        *mask |= (uint32_t)(number_in(fields, keys[bit], 0) != 0) << bit;
}

static void read_pipeline_fields(gcnsim_shader *shader, const msgpack_object *pipeline) {
    static const char *const id_keys[] = {".tgid_x_en", ".tgid_y_en", ".tgid_z_en"};
    const msgpack_object *graphics = document_member(pipeline, ".graphics_registers");
    read_input_fields(document_member(graphics, ".spi_ps_input_ena"), &shader->input_ena);
    read_input_fields(document_member(graphics, ".spi_ps_input_addr"), &shader->input_addr);
    const msgpack_object *compute = document_member(pipeline, ".compute_registers");
    for (unsigned axis = 0; axis < 3; axis++)
        shader->has_workgroup_id[axis] = number_in(compute, id_keys[axis], shader->has_workgroup_id[axis]);
    shader->has_workgroup_info = number_in(compute, ".tg_size_en", shader->has_workgroup_info);
}

static void read_stage_properties(gcnsim_shader *shader, const msgpack_object *properties) {
    shader->scratch_size = number_in(properties, ".scratch_memory_size", shader->scratch_size);
    shader->lds_size = number_in(properties, ".lds_size", shader->lds_size);
    shader->user_sgpr_count = number_in(properties, ".user_sgprs", shader->user_sgpr_count);
    if (document_member(properties, ".float_mode")) {
        shader->mode = mode_from_bits(number_in(properties, ".float_mode", 0) & 0xff);
        shader->mode.no_dx10_clamp = false;
    }
    shader->mode.no_ieee = !number_in(properties, ".ieee_mode", !shader->mode.no_ieee);
    msgpack_object_array block = document_array(document_member(properties, ".threadgroup_dimensions"));
    for (uint32_t axis = 0; axis < 3 && axis < block.size; axis++)
        shader->block[axis] = document_number(&block.ptr[axis], 0);
}

static gcnsim_status read_pipeline(const gcnsim_code_object *object, const msgpack_object *pipeline,
                                   struct stated_shaders *found, gcnsim_error *error) {
    const msgpack_object *registers = document_member(pipeline, ".registers");
    bool has_registers = registers && registers->type == MSGPACK_OBJECT_MAP;
    for (enum hardware_stage stage = 0; stage < STAGE_COUNT; stage++) {
        char key[] = {'.', stage_names[stage][0], stage_names[stage][1], '\0'};
        const msgpack_object *properties =
            document_member(document_member(pipeline, ".hardware_stages"), key);
        if (!properties)
            continue;
        struct stated_shader *stated = add_shader(object, found, stage, GCNSIM_DRIVER_PAL);
        if (!stated)
            return fail_no_memory(error);
        find_pal_entry(stated, stage, properties);
        for (uint32_t i = 0; has_registers && i < registers->via.map.size; i++)
            apply_register(&stated->shader, stage, document_number(&registers->via.map.ptr[i].key, 0),
                           document_number(&registers->via.map.ptr[i].val, 0));
        read_stage_properties(&stated->shader, properties);
        read_pipeline_fields(&stated->shader, pipeline);
    }
    return GCNSIM_OK;
}

static gcnsim_status read_pal_note(const gcnsim_code_object *object, struct span note,
                                   struct stated_shaders *found, gcnsim_error *error) {
    struct document document = {0};
    gcnsim_status status = document_read(&document, note, false, error);
    if (status == GCNSIM_OK) {
        msgpack_object_array pipelines =
            document_array(document_member(&document.tree.data, "amdpal.pipelines"));
        // PAL allows only one pipeline in a file.
        if (pipelines.size)
            status = read_pipeline(object, pipelines.ptr, found, error);
    }
    document_free(&document);
    return status;
}

static uint32_t dword_at(struct span span, size_t offset) {
    return (uint32_t)load_bytes(span.bytes + offset, 4);
}

static bool legacy_note_has(struct span note, enum hardware_stage stage) {
    for (size_t at = 0; at + PAIR_SIZE <= note.size; at += PAIR_SIZE)
        if (stage_of_register(dword_at(note, at)) == stage)
            return true;
    return false;
}

static gcnsim_status read_legacy_note(const gcnsim_code_object *object, struct span note,
                                      struct stated_shaders *found, gcnsim_error *error) {
    for (enum hardware_stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (!legacy_note_has(note, stage))
            continue;
        struct stated_shader *stated = add_shader(object, found, stage, GCNSIM_DRIVER_PAL);
        if (!stated)
            return fail_no_memory(error);
        find_pal_entry(stated, stage, NULL);
        for (size_t at = 0; at + PAIR_SIZE <= note.size; at += PAIR_SIZE) {
            apply_register(&stated->shader, stage, dword_at(note, at), dword_at(note, at + 4));
            if (dword_at(note, at) == LEGACY_SCRATCH_SIZE + stage)
                stated->shader.scratch_size = dword_at(note, at + 4);
        }
    }
    return GCNSIM_OK;
}

// Returns NULL after the last.
static const struct label *next_function(const gcnsim_code_object *object, size_t *index) {
    for (; *index < object->labels.count; ++*index)
        if (object->labels.items[*index].function == *index)
            return &object->labels.items[(*index)++];
    return NULL;
}

// Each function in turn has a run of pairs that starts with its PGM_RSRC1. Registers are numbered in bytes.
static gcnsim_status read_config(const gcnsim_code_object *object, struct span config,
                                 struct stated_shaders *found, gcnsim_error *error) {
    struct stated_shader *stated = NULL;
    enum hardware_stage stage = STAGE_COUNT;
    size_t label = 0;
    for (size_t at = 0; at + PAIR_SIZE <= config.size; at += PAIR_SIZE) {
        uint32_t number = dword_at(config, at) / 4;
        if (stage_of_register(number) != STAGE_COUNT) {
            const struct label *function = next_function(object, &label);
            if (!function)
                break;
            stage = stage_of_register(number);
            stated = add_shader(object, found, stage, GCNSIM_DRIVER_MESA);
            if (!stated)
                return fail_no_memory(error);
            enter_at(stated, function);
        }
        if (stated)
            apply_register(&stated->shader, stage, number, dword_at(config, at + 4));
    }
    return GCNSIM_OK;
}

// LLVM writes the same section for a triple with no system, where scratch comes by relocation and the
// arguments start at s0.
static void choose_convention(gcnsim_shader *shader, const struct module *module) {
    GElf_Ehdr header;
    if (gelf_getehdr(module->elf, &header) && header.e_ident[EI_OSABI] == OS_ABI_MESA)
        shader->user_sgpr_count = (uint32_t)max_u64(shader->user_sgpr_count, MESA_RESERVED_SGPRS);
    else
        shader->driver = GCNSIM_DRIVER_NONE;
    shader->lds_size = (uint32_t)max_u64(shader->lds_size, module->linked_lds_end);
}

// Empty if the module has no such section.
static struct span config_of(const struct module *module) {
    for (size_t i = 1; i < module->section_count; i++) {
        const GElf_Shdr *header = &module->sections[i].header;
        if (header->sh_type == SHT_PROGBITS && !strcmp(module->sections[i].name, ".AMDGPU.config"))
            return (struct span){module->bytes + header->sh_offset, header->sh_size};
    }
    return (struct span){0};
}

// Returns the most LDS that the compiler has allocated itself in any function.
static uint32_t static_lds_size(const gcnsim_code_object *object, struct span config) {
    gcnsim_shader shader = default_shader(object, GCNSIM_STAGE_COMPUTE);
    uint32_t size = 0;
    for (size_t at = 0; at + PAIR_SIZE <= config.size; at += PAIR_SIZE) {
        apply_register(&shader, STAGE_CS, dword_at(config, at) / 4, dword_at(config, at + 4));
        size = (uint32_t)max_u64(size, shader.lds_size);
    }
    return size;
}

void link_shader_symbols(const gcnsim_code_object *object, struct module *module) {
    struct span config = config_of(module);
    uint32_t scratch[4] = {0};
    describe_scratch(object->target, scratch);
    uint64_t lds_end = static_lds_size(object, config);
    for (size_t i = 0; i < module->all_symbols.count; i++) {
        struct symbol *symbol = &module->all_symbols.symbols[i];
        if (symbol->place != SYMBOL_UNDEFINED)
            continue;
        if (!strcmp(symbol->name, "SCRATCH_RSRC_DWORD0") || !strcmp(symbol->name, "SCRATCH_RSRC_DWORD1")) {
            symbol->value = scratch[strchr(symbol->name, '1') != NULL];
            symbol->place = SYMBOL_ABSOLUTE;
        } else if (config.size && symbol->size &&
                   range_fits(lds_end, symbol->size, object->target->lds_bytes)) {
            // Of undefined symbols, only those in LDS have a size.
            symbol->value = lds_end;
            symbol->place = SYMBOL_ABSOLUTE;
            lds_end = round_up(lds_end + symbol->size, LDS_ALIGNMENT);
            module->linked_lds_end = (uint32_t)lds_end;
        }
    }
}

gcnsim_status read_shader_metadata(const gcnsim_code_object *object, struct stated_shaders *found,
                                   gcnsim_error *error) {
    const struct module *module = object->modules.items;
    TRY(read_config(object, config_of(module), found, error));
    for (size_t i = 0; i < found->list.count; i++)
        choose_convention(&found->list.items[i].shader, module);
    struct note_cursor cursor = {.elf = module->elf};
    for (struct note note; !found->list.count && next_note(&cursor, &note);) {
        if (note_is(&note, "AMDGPU", NOTE_METADATA))
            TRY(read_pal_note(object, note.content, found, error));
        else if (note_is(&note, "AMD", NOTE_LEGACY_PAL))
            TRY(read_legacy_note(object, note.content, found, error));
    }
    return cursor.is_damaged ? DAMAGED(error, "a note runs past the end of its section") : GCNSIM_OK;
}
