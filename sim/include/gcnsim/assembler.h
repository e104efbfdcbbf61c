// Assembly text in LLVM's syntax to machine code, with no other program.
#ifndef GCNSIM_ASSEMBLER_H
#define GCNSIM_ASSEMBLER_H

#include <gcnsim/code_object.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Which other assembler could take a text that gives GCNSIM_UNSUPPORTED.
typedef enum gcnsim_assembler_need {
    GCNSIM_NEEDS_NONE,
    GCNSIM_NEEDS_LLVM,
    GCNSIM_NEEDS_OLD_LLVM, // one that still has code-object version 2
} gcnsim_assembler_need;

typedef struct gcnsim_diagnostic {
    bool is_warning;
    uint32_t line, column; // from 1; the column counts bytes
    const char *message;   // it may quote the text as it is
    const char *line_text; // the whole line, without its ending and without a NUL after it
    size_t line_size;
    const char *file_name; // that of an included file, or else the options'; never NULL
    // For a line of a macro or of an included file, a note on the line that led there. Otherwise NULL.
    const struct gcnsim_diagnostic *origin;
    gcnsim_assembler_need need;
    const char *processor; // that the text was being assembled for; this string outlives the call
} gcnsim_diagnostic;

// The diagnostic is valid during the call.
typedef void gcnsim_diagnostic_callback(const gcnsim_diagnostic *diagnostic, void *context);

typedef struct gcnsim_included_file {
    const char *path; // as messages and findings are to name it
    const char *text;
    size_t size;
} gcnsim_included_file;

// Reads the file that `.include "name"` asks for in the file `includer`. What it gives must stay valid until
// the next call, or until gcnsim_assemble returns.
typedef gcnsim_status gcnsim_include_callback(const char *name, const char *includer,
                                              gcnsim_included_file *file, void *context, gcnsim_error *error);

typedef struct gcnsim_assembly_symbol {
    const char *name;
    int64_t value;
} gcnsim_assembly_symbol;

// Every member may be zero.
typedef struct gcnsim_assembly_options {
    const char *target;    // by default what the text says, or gfx900
    const char *file_name; // gives the object a line table, so that findings name lines of this file
    const char *directory; // what a relative file name starts from
    bool code_only;        // the bytes of .text instead of a relocatable object
    gcnsim_diagnostic_callback *report; // gets errors and warnings, in the order of the text
    void *context;
    uint32_t lines_before;                 // added to line numbers, for text that is part of a larger file
    gcnsim_include_callback *include;      // without it, .include is an error
    const gcnsim_assembly_symbol *symbols; // defined before the first line, as by --defsym
    size_t symbol_count;
    size_t expansion_limit; // the bytes of text that macros and loops may make; by default 256 MiB
} gcnsim_assembly_options;

// On success `*bytes` is for the caller to free(). After GCNSIM_ERROR, `error` holds the first error.
// GCNSIM_UNSUPPORTED means text that needs LLVM's assembler, such as debug information, or a processor that
// is not simulated; that is then the only diagnostic.
gcnsim_status gcnsim_assemble(const char *text, size_t text_size, const gcnsim_assembly_options *options,
                              uint8_t **bytes, size_t *size, gcnsim_error *error);

// Assembles a string, for a bare wave or a launch. A NULL target stands for what the text says, or gfx900.
gcnsim_status gcnsim_code_object_assemble(const char *text, const char *target, gcnsim_code_object **object,
                                          gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
