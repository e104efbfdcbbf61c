// Metadata, which is YAML in the text. Its note is YAML too in version 2, and MessagePack in later versions.
#include "sim/assembler/assembler.h"
#include "sim/loader/document.h"
#include "sim/loader/elf_numbers.h"
#include "sim/support/utf8.h"

#include <elf.h>
#include <stdio.h>

// The assembler's comments count here too, outside YAML's quotes. Blanks replace them, so that nothing moves.
static void blank_comments(char *yaml) {
    char quote = '\0';
    for (char *at = yaml; *at; at++) {
        if (quote == '"' && at[0] == '\\' && at[1]) {
            at++;
        } else if (quote) {
            quote = *at == '\n' || *at == quote ? '\0' : quote;
        } else if ((*at == '"' || *at == '\'') && (at == yaml || !is_word_character(at[-1]))) {
            quote = *at;
        } else if (*at == ';' || (at[0] == '/' && at[1] == '/')) {
            char *start = at;
            while (start > yaml && start[-1] == '\t')
                start--;
            at += strcspn(at, "\r\n") - 1;
            memset(start, ' ', (size_t)(at + 1 - start));
        }
    }
}

struct required_key {
    const char *name;
    msgpack_object_type type;
};

#define NUMBER(name) {name, MSGPACK_OBJECT_POSITIVE_INTEGER}

static bool check_keys(struct assembler *assembler, const char *at, const msgpack_object *map,
                       const char *owner, const struct required_key *keys) {
    bool is_valid = true;
    for (; keys->name; keys++) {
        const msgpack_object *member = document_member(map, keys->name);
        if (!member || member->type != keys->type)
            is_valid = error_at(assembler, at, "%s needs the key '%s', with %s", owner, keys->name,
                                keys->type == MSGPACK_OBJECT_STR     ? "a string"
                                : keys->type == MSGPACK_OBJECT_ARRAY ? "a list"
                                                                     : "a number");
    }
    return is_valid;
}

static bool check_value_kind(struct assembler *assembler, const char *at, const msgpack_object *argument,
                             const char *owner) {
    static const char *const kinds[] = {
        "by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue"};
    msgpack_object_str text = document_member(argument, ".value_kind")->via.str;
    struct word kind = {text.ptr, text.size};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (document_text_is(document_member(argument, ".value_kind"), kinds[i]))
            return true;
    return word_starts_with(kind, "hidden_") ||
           error_at(assembler, at,
                    "%s has the unknown .value_kind '%.*s'; expected one such as by_value or global_buffer",
                    owner, QUOTE(kind));
}

// The keys that LLVM insists on.
static bool check_document(struct assembler *assembler, const char *at, const msgpack_object *root) {
    static const struct required_key root_keys[] = {
        {"amdhsa.version", MSGPACK_OBJECT_ARRAY}, {"amdhsa.kernels", MSGPACK_OBJECT_ARRAY}, {0}};
    static const struct required_key kernel_keys[] = {{".name", MSGPACK_OBJECT_STR},
                                                      {".symbol", MSGPACK_OBJECT_STR},
                                                      NUMBER(".kernarg_segment_size"),
                                                      NUMBER(".kernarg_segment_align"),
                                                      NUMBER(".group_segment_fixed_size"),
                                                      NUMBER(".private_segment_fixed_size"),
                                                      NUMBER(".wavefront_size"),
                                                      NUMBER(".sgpr_count"),
                                                      NUMBER(".vgpr_count"),
                                                      NUMBER(".max_flat_workgroup_size"),
                                                      {0}};
    static const struct required_key argument_keys[] = {
        NUMBER(".offset"), NUMBER(".size"), {".value_kind", MSGPACK_OBJECT_STR}, {0}};
    bool is_valid = check_keys(assembler, at, root, "the metadata", root_keys);
    msgpack_object_array kernels = document_array(document_member(root, "amdhsa.kernels"));
    for (uint32_t k = 0; k < kernels.size; k++) {
        char owner[64];
        snprintf(owner, sizeof owner, "kernel %u of the metadata", k + 1);
        is_valid &= check_keys(assembler, at, &kernels.ptr[k], owner, kernel_keys);
        msgpack_object_array arguments = document_array(document_member(&kernels.ptr[k], ".args"));
        for (uint32_t a = 0; a < arguments.size; a++) {
            snprintf(owner, sizeof owner, "argument %u of kernel %u", a + 1, k + 1);
            is_valid &= check_keys(assembler, at, &arguments.ptr[a], owner, argument_keys) &&
                        check_value_kind(assembler, at, &arguments.ptr[a], owner);
        }
    }
    return is_valid;
}

static bool check_version_2_document(struct assembler *assembler, const char *at,
                                     const msgpack_object *root) {
    static const struct required_key root_keys[] = {{"Version", MSGPACK_OBJECT_ARRAY}, {0}};
    static const struct required_key kernel_keys[] = {{"Name", MSGPACK_OBJECT_STR}, {0}};
    static const struct required_key argument_keys[] = {
        NUMBER("Size"), NUMBER("Align"), {"ValueKind", MSGPACK_OBJECT_STR}, {0}};
    bool is_valid = check_keys(assembler, at, root, "the metadata", root_keys);
    msgpack_object_array kernels = document_array(document_member(root, "Kernels"));
    for (uint32_t k = 0; k < kernels.size; k++) {
        char owner[64];
        snprintf(owner, sizeof owner, "kernel %u of the metadata", k + 1);
        is_valid &= check_keys(assembler, at, &kernels.ptr[k], owner, kernel_keys);
        msgpack_object_array arguments = document_array(document_member(&kernels.ptr[k], "Args"));
        for (uint32_t a = 0; a < arguments.size; a++) {
            snprintf(owner, sizeof owner, "argument %u of kernel %u", a + 1, k + 1);
            is_valid &= check_keys(assembler, at, &arguments.ptr[a], owner, argument_keys);
        }
    }
    return is_valid;
}

static bool emit_document(struct assembler *assembler, const char *at, struct word yaml,
                          const msgpack_object *root) {
    if (assembler->version == 2)
        return check_version_2_document(assembler, at, root) &&
               emit_note(assembler, "AMD", NOTE_METADATA_V2, yaml.start, yaml.length);
    if (!check_document(assembler, at, root))
        return false;
    msgpack_sbuffer packed = {0};
    msgpack_packer packer;
    msgpack_packer_init(&packer, &packed, msgpack_sbuffer_write);
    bool succeeded = (msgpack_pack_object(&packer, *root) == 0 || out_of_memory(assembler)) &&
                     emit_note(assembler, "AMDGPU", NOTE_METADATA, packed.data, packed.size);
    msgpack_sbuffer_destroy(&packed);
    return succeeded;
}

static bool report_yaml_problem(struct assembler *assembler, struct word yaml,
                                const struct yaml_problem *problem) {
    const char *at = yaml.start, *end = at + yaml.length;
    for (size_t line = 0; line < problem->line && at < end; at++)
        line += *at == '\n';
    for (size_t column = 0; column < problem->column && at < end && *at != '\n'; column++)
        for (at++; utf8_is_continuation(*at);)
            at++;
    return error_at(assembler, at, "the metadata is not valid YAML: %s", problem->what);
}

static bool read_yaml(struct document *document, struct word yaml) {
    return document_read(document, (struct span){(const uint8_t *)yaml.start, yaml.length}, true, NULL) ==
           GCNSIM_OK;
}

static bool convert(struct assembler *assembler, const char *at, struct word yaml) {
    char *copy = assembler_allocate(assembler, yaml.length + 1);
    if (!copy)
        return false;
    blank_comments(memcpy(copy, yaml.start, yaml.length));
    struct word text = {copy, yaml.length};
    struct document document = {0}, repaired = {0};
    bool succeeded;
    if (read_yaml(&document, text))
        succeeded = emit_document(assembler, at, text, &document.tree.data);
    else if (document.problem.what && repair_yaml(assembler, &text) && read_yaml(&repaired, text))
        succeeded = emit_document(assembler, at, text, &repaired.tree.data);
    else if (document.lacks_memory || repaired.lacks_memory)
        succeeded = out_of_memory(assembler);
    else if (document.problem.what)
        succeeded = report_yaml_problem(assembler, yaml, &document.problem);
    else
        succeeded =
            error_at(assembler, at, "expected a YAML map with %s",
                     assembler->version == 2 ? "Version and Kernels" : "amdhsa.version and amdhsa.kernels");
    document_free(&document);
    document_free(&repaired);
    return succeeded;
}

// `name` is the directive's, without its dot.
static bool parse_metadata(struct assembler *assembler, const char *name) {
    char closer[40];
    snprintf(closer, sizeof closer, ".end_%s", name);
    const char *at = assembler->statement;
    expect_line_end(assembler);
    skip_line(assembler);
    const char *start = assembler->cursor;
    for (const char *line = start; *line; line += *line == '\n') {
        const char *first = line + strspn(line, " \t");
        if (!strncasecmp(first, closer, strlen(closer))) {
            assembler->cursor = first + strlen(closer);
            return convert(assembler, at, (struct word){start, (size_t)(line - start)});
        }
        assembler->cursor = line = strchrnul(first, '\n');
    }
    return error_at(assembler, at, "this .%s has no %s", name, closer);
}

bool parse_metadata_block(struct assembler *assembler, int unused) {
    (void)unused;
    return enter_later_version(assembler) && parse_metadata(assembler, "amdgpu_metadata");
}

bool parse_version_2_metadata(struct assembler *assembler) {
    return parse_metadata(assembler, "amd_amdgpu_hsa_metadata");
}
