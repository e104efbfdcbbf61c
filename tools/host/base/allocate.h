// The tools' allocator. When memory runs out it runs the cleanups below and ends the process with status 2,
// so no caller checks a result. Memory whose size the user chooses, such as a buffer's, does not come from
// here: its lack is bad input, and gets a message that names the cause.
#ifndef HOST_BASE_ALLOCATE_H
#define HOST_BASE_ALLOCATE_H

#include "sim/support/list.h"

#include <stdarg.h>
#include <stdio.h>

_Noreturn void exit_out_of_memory(void);

// For a front end that lives in another program's process. If memory runs out on this thread during `work`,
// only the cleanups that `work` added are run, and this returns false. What `work` allocated is then lost,
// and what it was changing must not be used again.
bool run_recoverably(void (*work)(void *context), void *context);

// Registers a function that runs if memory runs out, such as one that removes a temporary file. It may run on
// any thread and must not allocate. `context` identifies it, and must stay valid until remove_cleanup.
void add_cleanup(void (*run)(void *context), void *context);
void remove_cleanup(const void *context);

// Makes Jansson use this allocator. Only a program may call it: the HIP library shares Jansson with its host.
void use_allocator_for_json(void);

// Passes on the result of any call that gives NULL without memory.
__attribute__((returns_nonnull)) void *must_exist(void *allocated);

// The caller frees what these return. Memory starts as zeros.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t item_size);
__attribute__((returns_nonnull)) char *copy_text(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *format_text(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *vformat_text(const char *format,
                                                                          va_list arguments);

// Opens a stream that appends to the string `*text`, which is NULL or allocated, and which the caller frees.
// The text is complete after fclose, and stays NULL if nothing was printed. `size` may be NULL; otherwise it
// gets the text's length, which may count NUL bytes.
__attribute__((returns_nonnull)) FILE *open_text_stream(char **text, size_t *size);

#define LIST_PUSH(list, item) (LIST_ADD(list, item) ? (void)0 : exit_out_of_memory())

// A list that owns its strings. It starts as zeros. Once it has a word, a NULL follows the last, as in argv.
struct words {
    LIST(char *);
};

__attribute__((format(printf, 2, 3))) void add_word(struct words *words, const char *format, ...);
void free_words(struct words *words);

#endif
