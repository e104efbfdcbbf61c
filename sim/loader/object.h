// The loader's own view of a code object, shared by its parts.
//
// A module is one ELF file. A host binary holds one per translation unit; they follow one another in a
// single address space, and the first keeps its own addresses.
#ifndef SIM_LOADER_OBJECT_H
#define SIM_LOADER_OBJECT_H

#include "sim/loader/code_object.h"
#include "sim/loader/elf_numbers.h"
#include "sim/loader/name_index.h"
#include "sim/support/arena.h"
#include "sim/support/error.h"
#include "sim/support/list.h"
#include "sim/support/span.h"
#include "sim/target/target_id.h"

#include <gcnsim/listing.h>
#include <gelf.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define MAX_MODULE_BYTES (UINT64_C(1) << 30)
#define MAX_IMAGE_BYTES (UINT64_C(1) << 32)

enum { MAX_KERNARG_BYTES = 1 << 20, IMAGE_PAGE = 4096 };

#define DAMAGED(error, ...) fail(error, GCNSIM_ERROR, "damaged code object: " __VA_ARGS__)

struct section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
    bool is_loaded;
    uint64_t address; // in the image, if it is loaded
};

enum symbol_place {
    SYMBOL_IN_IMAGE, // moves with the image
    SYMBOL_ABSOLUTE, // a number, or an offset into a section that is not loaded
    SYMBOL_UNDEFINED,
};

struct symbol {
    const char *name;
    uint64_t value, size;
    enum symbol_place place;
    uint8_t type, binding;
    bool in_code;
    bool is_referenced; // by code or data; debug sections also name symbols that were never defined
    uint64_t got_slot;  // the address of its slot in the global offset table, or 0
};

struct symbol_table {
    struct symbol *symbols;
    size_t count;
    size_t section_index;
};

struct module {
    uint64_t start; // where the module's address 0 lies in the image
    uint8_t *bytes;
    size_t size;
    Elf *elf;
    bool is_relocatable;
    struct section *sections;
    size_t section_count;
    struct symbol_table all_symbols, dynamic_symbols;
    uint32_t linked_lds_end;       // of the LDS variables that a shader leaves to a linker
    struct debug_info *debug_info; // read on first use
};

struct relocation {
    uint64_t address;
    uint32_t type;
    const struct symbol *symbol;
    uint64_t value; // S + A, or the GOT slot + A
    bool value_moves;
};

struct label {
    uint64_t address;
    const char *name;
    const char *plain_name; // of a function
    uint64_t size;
    bool is_function;
    bool starts_with_header; // a version 2 kernel
    size_t function;         // the index of the last function at or before this label, or SIZE_MAX
};

struct loaded_kernel {
    struct gcnsim_kernel kernel;
    gcnsim_parameter *parameters;
    bool is_described;                       // DWARF and the signature have been asked about the parameters
    const struct gcnsim_scope *launch_scope; // made on first use
};

struct printf_format {
    uint64_t id;
    const char *text; // what follows the id: "N:S[0]:...:S[N-1]:format"
};

struct shared_image {
    uint64_t placements;
    bool is_ready;
    int file;                       // in memory; it holds the image as placed at some base
    LIST(struct relocation) moving; // the relocations whose result depends on the base address
};

// What is filled in on first use, which may be on any thread.
struct lazy_state {
    pthread_mutex_t lock;
    struct arena arena;
    _Atomic bool ran_out_of_memory;
    struct name_index kernel_names, label_names, data_names;
    struct shared_image image;
};

struct gcnsim_code_object {
    atomic_uint users;      // the caller until it closes the object, and each bare wave
    atomic_uint references; // one for all users together, and one for each simulator that has loaded it
    const struct isa_target *target;
    bool uses_sram_ecc, needs_xnack;
    gcnsim_file_info info;
    struct image_layout layout;
    struct arena arena;
    struct lazy_state *lazy;
    LIST(struct module) modules;
    LIST(struct image_part) parts;
    LIST(const uint8_t *) contents; // of each part; NULL stands for zeros
    LIST(struct relocation) relocations;
    LIST(struct label) labels;
    LIST(struct loaded_kernel) kernels;
    LIST(const struct symbol *) data_symbols;
    LIST(struct variable) variables;
    LIST(struct printf_format) formats;
    LIST(const char *) undefined_symbols;
    LIST(const char *) offered_targets;
    const struct gcnsim_driver_code *source_names; // of a driver's shader, with only the names set; or NULL
};

// container.c: adds a module with a copy of each code object in the file that suits `wanted`.
// If that names no processor yet, a bundle's default is written there.
gcnsim_status extract_modules(gcnsim_code_object *object, struct span file, struct target_id *wanted,
                              gcnsim_error *error);

// identity.c
struct identity {
    struct target_id id;
    unsigned version; // 0 where the file is not for HSA
};

struct note {
    struct span owner, content;
    uint32_t type;
};

struct note_cursor {
    Elf *elf;
    Elf_Scn *section;
    Elf_Data *data;
    size_t offset;
    bool is_damaged;
};

bool is_amdgpu_elf(struct span file);
Elf *open_elf(struct span file);
bool next_note(struct note_cursor *cursor, struct note *note);
bool note_is(const struct note *note, const char *owner, uint32_t type);
gcnsim_status identify_elf(Elf *elf, struct identity *identity, gcnsim_error *error);

// image.c
gcnsim_status read_sections(gcnsim_code_object *object, struct module *module, gcnsim_error *error);

// Adds a part of zeros at the end of the image, and sets its address.
gcnsim_status append_zeros(gcnsim_code_object *object, struct image_part *part, uint64_t alignment,
                           gcnsim_error *error);
const struct image_part *part_at(const gcnsim_code_object *object, uint64_t address);

// The file's bytes from `address` to the end of its part; none if the file holds none there.
struct span bytes_at(const gcnsim_code_object *object, uint64_t address);

// shared_image.c
void shared_image_free(struct shared_image *shared);

// symbols.c
gcnsim_status read_symbols(gcnsim_code_object *object, struct module *module, gcnsim_error *error);
void index_labels(gcnsim_code_object *object);
const struct label *function_at(const gcnsim_code_object *object, uint64_t address);

// shader_metadata.c: gives values to the symbols that a graphics driver would define.
void link_shader_symbols(const gcnsim_code_object *object, struct module *module);

// relocation.c
bool is_relocation_section(const struct section *section);
gcnsim_status read_relocations(gcnsim_code_object *object, struct module *module, gcnsim_error *error);

bool depends_on_base(const struct relocation *relocation);
gcnsim_status apply_relocation(const struct relocation *relocation, uint64_t base, uint8_t *field,
                               gcnsim_error *error);

// Applies the relocations that lie wholly within a copy of `size` bytes from `address`.
gcnsim_status relocate_range(const gcnsim_code_object *object, uint64_t base, uint64_t address, uint8_t *copy,
                             uint64_t size, gcnsim_error *error);

// Applies one section of relocations to a copy of the debug section that it is for.
bool relocate_debug_section(const struct module *module, const struct section *relocations, uint8_t *copy,
                            size_t size);

// kernels.c
gcnsim_status read_kernels(gcnsim_code_object *object, const struct module *module, gcnsim_error *error);
gcnsim_status index_variables(gcnsim_code_object *object, gcnsim_error *error);
gcnsim_status order_kernels(gcnsim_code_object *object, gcnsim_error *error);

// metadata.c: completes the module's kernels, which are sorted by name.
gcnsim_status read_metadata(gcnsim_code_object *object, const struct module *module,
                            struct loaded_kernel *kernels, size_t count, gcnsim_error *error);

// listing.c
// As gcnsim_list_code, for the function that holds an address. It lists nothing where there is no code.
gcnsim_status list_function_at(const gcnsim_code_object *object, uint64_t address,
                               gcnsim_listing_callback *callback, void *context, gcnsim_error *error);

#endif
