// Machine code as text, in LLVM's syntax.
#ifndef GCNSIM_LISTING_H
#define GCNSIM_LISTING_H

#include <gcnsim/code_object.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_disassembly {
    uint32_t size; // in bytes
    char text[256];
} gcnsim_disassembly;

// Disassembles the instruction that the bytes start with. If they are no instruction, `error` says why.
gcnsim_status gcnsim_disassemble(const char *target, const void *bytes, size_t size,
                                 gcnsim_disassembly *instruction, gcnsim_error *error);

typedef enum gcnsim_listing_kind {
    GCNSIM_LISTING_FUNCTION,
    GCNSIM_LISTING_LABEL, // another symbol, or a name made up for a branch's target
    GCNSIM_LISTING_INSTRUCTION,
    GCNSIM_LISTING_DATA, // bytes that are no instruction, as a directive
} gcnsim_listing_kind;

typedef struct gcnsim_listing_line {
    gcnsim_listing_kind kind;
    uint64_t address;
    const uint8_t *bytes; // as the file has them, before relocation
    uint32_t size;        // 0 for a function or a label
    const char *text;     // the name, the instruction or the directive
    // A function's demangled name, the symbol that an instruction is relocated against, why an instruction
    // cannot be run, or why data is no instruction; or NULL.
    const char *remark;
} gcnsim_listing_line;

// The line is valid during the call. Returning false ends the listing.
typedef bool gcnsim_listing_callback(const gcnsim_listing_line *line, void *context);

// Lists one kernel, or all code if `kernel` is NULL, in address order. Padding after a function is left out.
gcnsim_status gcnsim_list_code(const gcnsim_code_object *object, const gcnsim_kernel *kernel,
                               gcnsim_listing_callback *callback, void *context, gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
