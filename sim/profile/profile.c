#include "sim/profile/profile.h"

#include "decoder/decoder.h"
#include "sim/exec/worker.h"
#include "sim/loader/object.h"
#include "sim/support/error.h"

#include <gcnsim/listing.h>
#include <zlib.h>

enum { MAX_LISTED_CODE_SIZE = 1 << 20 };

gcnsim_status gcnsim_profile_create(gcnsim_profile **profile, gcnsim_error *error) {
    *profile = calloc(1, sizeof **profile);
    if (!*profile)
        return fail_no_memory(error);
    pthread_mutex_init(&(*profile)->lock, NULL);
    return GCNSIM_OK;
}

void gcnsim_profile_destroy(gcnsim_profile *profile) {
    if (!profile)
        return;
    for (size_t i = 0; i < profile->codes.count; i++) {
        free(profile->codes.items[i]->rows.items);
        free(profile->codes.items[i]);
    }
    free((void *)profile->codes.items);
    free(profile->kernels.items);
    arena_free(&profile->texts);
    pthread_mutex_destroy(&profile->lock);
    free(profile);
}

const gcnsim_profile_code *gcnsim_profile_code_at(const gcnsim_profile *profile, size_t index) {
    return index < profile->codes.count ? &profile->codes.items[index]->view : NULL;
}

const gcnsim_profile_kernel *gcnsim_profile_kernel_at(const gcnsim_profile *profile, size_t index) {
    return index < profile->kernels.count ? &profile->kernels.items[index] : NULL;
}

bool gcnsim_profile_is_incomplete(const gcnsim_profile *profile) {
    return profile->is_incomplete;
}

void gcnsim_add_counts(gcnsim_counts *sum, const gcnsim_counts *more) {
    sum->instructions += more->instructions;
    sum->vector_instructions += more->vector_instructions;
    sum->active_lanes += more->active_lanes;
    sum->branches_taken += more->branches_taken;
    sum->divergences += more->divergences;
    sum->lds_accesses += more->lds_accesses;
    sum->bank_conflicts += more->bank_conflicts;
    sum->memory_accesses += more->memory_accesses;
    sum->cache_lines += more->cache_lines;
}

bool is_conditional_branch(const struct instruction *instruction) {
    uint64_t target;
    return instruction_branch_target(instruction, 0, &target) && instruction->opcode != OP_S_BRANCH &&
           instruction->opcode != OP_S_CALL_B64;
}

static const char *scalar_class(const struct instruction *instruction) {
    switch (instruction->opcode) {
    case OP_S_WAITCNT:
    case OP_S_NOP:
    case OP_S_SLEEP:
    case OP_S_BARRIER: return "wait and barrier";
    case OP_S_BRANCH:
    case OP_S_CBRANCH_JOIN:
    case OP_S_ENDPGM: return "branch";
    default: break;
    }
    enum isa_class op_class = isa_class(instruction->opcode);
    bool is_branch = op_class == CLASS_JUMP || op_class == CLASS_CALL || op_class == CLASS_FORK;
    return is_branch || is_conditional_branch(instruction) ? "branch" : "scalar ALU";
}

static const char *class_of(const struct instruction *instruction) {
    switch (isa_operation(instruction->opcode)->family) {
    case FAMILY_SALU: return scalar_class(instruction);
    case FAMILY_SMEM: return "scalar memory";
    case FAMILY_VALU: return "vector ALU";
    case FAMILY_MATRIX: return "matrix";
    case FAMILY_INTERP: return "interpolation";
    case FAMILY_DS: return "LDS";
    case FAMILY_IMAGE: return "image";
    case FAMILY_EXPORT: return "export";
    default: return "vector memory";
    }
}

// Neighbouring rows share their names, so `likely` is tried first.
static const char *keep_text(gcnsim_profile *profile, const char *text, const char *likely) {
    if (!text || (likely && !strcmp(text, likely)))
        return text ? likely : NULL;
    const char *kept = arena_text(&profile->texts, text, strlen(text));
    profile->is_incomplete |= !kept;
    return kept ? kept : "";
}

struct lister {
    gcnsim_profile *profile;
    struct profiled_code *code;
    const struct dispatch *dispatch;
};

// Returns NULL if there is no instruction there, or no memory. Without `text` it is printed here.
static gcnsim_profile_row *add_row(const struct lister *lister, uint64_t address, const char *text) {
    gcnsim_profile *profile = lister->profile;
    struct profiled_code *code = lister->code;
    struct instruction instruction;
    char printed[INSTRUCTION_TEXT_SIZE];
    if (!decode_at(lister->dispatch, lister->dispatch->code_base + address, &instruction))
        return NULL;
    if (!text)
        print_instruction(lister->dispatch->target, &instruction, NULL, printed);
    gcnsim_location last =
        code->rows.count ? code->rows.items[code->rows.count - 1].location : (gcnsim_location){0};
    gcnsim_profile_row row = {.address = address,
                              .text = keep_text(profile, text ? text : printed, NULL),
                              .instruction_class = class_of(&instruction),
                              .is_conditional_branch = is_conditional_branch(&instruction),
                              .location = gcnsim_locate(lister->dispatch->object, address)};
    row.location.function = keep_text(profile, row.location.function, last.function);
    row.location.file = keep_text(profile, row.location.file, last.file);
    row.location.directory = keep_text(profile, row.location.directory, last.directory);
    bool is_added = LIST_ADD(code->rows, row);
    profile->is_incomplete |= !is_added;
    return is_added ? &code->rows.items[code->rows.count - 1] : NULL;
}

static gcnsim_profile_row *find_row(const struct profiled_code *code, uint64_t address) {
    size_t index = count_below(code->rows.items, code->sorted_count, sizeof *code->rows.items, address);
    return index < code->sorted_count && code->rows.items[index].address == address ? &code->rows.items[index]
                                                                                    : NULL;
}

static bool list_line(const gcnsim_listing_line *line, void *context) {
    const struct lister *lister = context;
    if (line->kind == GCNSIM_LISTING_INSTRUCTION && !find_row(lister->code, line->address))
        add_row(lister, line->address, line->text);
    return !lister->profile->is_incomplete;
}

void profile_sort_rows(struct profiled_code *code) {
    if (code->sorted_count < code->rows.count)
        LIST_SORT(code->rows, compare_by_address);
    code->sorted_count = code->view.row_count = code->rows.count;
    code->view.rows = code->rows.items;
}

void profile_add(gcnsim_profile *profile, struct profiled_code *code, const struct dispatch *dispatch,
                 uint64_t pc, const gcnsim_counts *counts) {
    gcnsim_profile_row *row = find_row(code, pc - dispatch->code_base);
    if (!row)
        row = add_row(&(struct lister){profile, code, dispatch}, pc - dispatch->code_base, NULL);
    if (row)
        gcnsim_add_counts(&row->counts, counts);
}

uint64_t fingerprint_code(const gcnsim_code_object *object) {
    uLong crc = 0, sum = 1;
    for (const struct module *module = object->modules.items;
         module < object->modules.items + object->modules.count; module++) {
        crc = crc32_z(crc, module->bytes, module->size);
        sum = adler32_z(sum, module->bytes, module->size);
    }
    return (uint64_t)sum << 32 | crc;
}

static struct profiled_code *code_for(gcnsim_profile *profile, const struct dispatch *dispatch,
                                      uint64_t fingerprint) {
    for (size_t i = 0; i < profile->codes.count; i++)
        if (profile->codes.items[i]->fingerprint == fingerprint)
            return profile->codes.items[i];
    struct profiled_code *code = malloc(sizeof *code);
    if (!code || !LIST_ADD(profile->codes, code)) {
        free(code);
        return NULL;
    }
    *code = (struct profiled_code){.view.target = dispatch->target->name, .fingerprint = fingerprint};
    return code;
}

static bool count_launch(gcnsim_profile *profile, const struct dispatch *dispatch) {
    const uint32_t *block = dispatch->geometry.block;
    gcnsim_profile_kernel launch = {.name = dispatch->name,
                                    .target = dispatch->target->name,
                                    .launches = 1,
                                    .block_size = block[0] * block[1] * block[2],
                                    .lds_size = dispatch->lds_size};
    launch.occupancy = gcnsim_kernel_occupancy(dispatch->kernel, launch.block_size,
                                               launch.lds_size - dispatch->kernel->info.lds_size);
    for (size_t i = 0; i < profile->kernels.count; i++) {
        gcnsim_profile_kernel *known = &profile->kernels.items[i];
        if (known->target == launch.target && known->block_size == launch.block_size &&
            known->lds_size == launch.lds_size && !strcmp(known->name, launch.name) &&
            known->occupancy.groups_per_unit == launch.occupancy.groups_per_unit) {
            known->launches++;
            return true;
        }
    }
    launch.name = keep_text(profile, launch.name, NULL);
    return LIST_ADD(profile->kernels, launch);
}

struct profiled_code *profile_start_run(gcnsim_profile *profile, const struct dispatch *dispatch,
                                        uint64_t fingerprint) {
    struct profiled_code *code = code_for(profile, dispatch, fingerprint);
    if (!code || (dispatch->kernel && !count_launch(profile, dispatch)))
        return NULL;
    bool lists_all = dispatch->object->layout.code_size <= MAX_LISTED_CODE_SIZE;
    bool is_listed =
        lists_all ? code->rows.count > 0 : find_row(code, dispatch->entry - dispatch->code_base) != NULL;
    if (is_listed || (!lists_all && !dispatch->kernel))
        return code;
    gcnsim_error error;
    gcnsim_status status = gcnsim_list_code(dispatch->object, lists_all ? NULL : dispatch->kernel, list_line,
                                            &(struct lister){profile, code, dispatch}, &error);
    profile_sort_rows(code);
    return status ? NULL : code;
}
