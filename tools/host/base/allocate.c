#include "host/base/allocate.h"

#include <jansson.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

struct cleanup {
    void (*run)(void *context);
    void *context;
    jmp_buf *recovery; // that was in force when it was added
};

static LIST(struct cleanup) cleanups;
static pthread_mutex_t cleanups_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static _Thread_local jmp_buf *recovery; // of the innermost run_recoverably

bool run_recoverably(void (*work)(void *context), void *context) {
    jmp_buf here, *outer = recovery;
    if (setjmp(here)) {
        recovery = outer;
        return false;
    }
    recovery = &here;
    work(context);
    recovery = outer;
    return true;
}

static _Noreturn void recover(void) {
    pthread_mutex_lock(&cleanups_lock);
    for (size_t i = cleanups.count; i--;) {
        if (cleanups.items[i].recovery == recovery) {
            cleanups.items[i].run(cleanups.items[i].context);
            cleanups.items[i] = cleanups.items[--cleanups.count];
        }
    }
    pthread_mutex_unlock(&cleanups_lock);
    longjmp(*recovery, 1);
}

// Other threads may still be at work, so nothing that exit() runs is safe. The lock is never released, so a
// second thread that runs out of memory waits here.
void exit_out_of_memory(void) {
    if (recovery)
        recover();
    pthread_mutex_lock(&cleanups_lock);
    for (size_t i = 0; i < cleanups.count; i++)
        cleanups.items[i].run(cleanups.items[i].context);
    fflush(stdout);
    fputs("gcnsim: error: out of memory\n", stderr);
    _exit(2);
}

void add_cleanup(void (*run)(void *context), void *context) {
    pthread_mutex_lock(&cleanups_lock);
    bool is_added = LIST_ADD(cleanups, ((struct cleanup){run, context, recovery}));
    pthread_mutex_unlock(&cleanups_lock);
    if (!is_added)
        exit_out_of_memory();
}

void remove_cleanup(const void *context) {
    pthread_mutex_lock(&cleanups_lock);
    for (size_t i = cleanups.count; i--;)
        if (cleanups.items[i].context == context)
            cleanups.items[i] = cleanups.items[--cleanups.count];
    pthread_mutex_unlock(&cleanups_lock);
}

void *must_exist(void *allocated) {
    if (!allocated)
        exit_out_of_memory();
    return allocated;
}

static void *allocate_for_json(size_t size) {
    return must_exist(malloc(size));
}

void use_allocator_for_json(void) {
    json_set_alloc_funcs(allocate_for_json, free);
}

void *allocate(size_t count, size_t item_size) {
    return must_exist(calloc(count ? count : 1, item_size));
}

char *copy_text(const char *text) {
    return must_exist(strdup(text));
}

char *vformat_text(const char *format, va_list arguments) {
    char *text;
    return must_exist(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    return text;
}

// glibc's open_memstream silently drops what it has no room for, so the stream is our own.
struct text_stream {
    char **text; // NULL once the stream is abandoned
    size_t *size, own_size, capacity;
};

static ssize_t append_to_text(void *cookie, const char *bytes, size_t count) {
    struct text_stream *stream = cookie;
    if (!stream->text)
        return (ssize_t)count;
    size_t size = *stream->size + count;
    if (size >= stream->capacity) {
        stream->capacity = 2 * size + 1;
        *stream->text = must_exist(realloc(*stream->text, stream->capacity));
    }
    *(char *)mempcpy(*stream->text + *stream->size, bytes, count) = '\0';
    *stream->size = size;
    return (ssize_t)count;
}

// A stream that a recovery leaves open is flushed at exit, when its text is long gone.
static void abandon_text_stream(void *cookie) {
    ((struct text_stream *)cookie)->text = NULL;
}

static int free_text_stream(void *cookie) {
    if (recovery)
        remove_cleanup(cookie);
    free(cookie);
    return 0;
}

FILE *open_text_stream(char **text, size_t *size) {
    struct text_stream *stream = allocate(1, sizeof *stream);
    *stream = (struct text_stream){.text = text, .size = size ? size : &stream->own_size};
    *stream->size = *text ? strlen(*text) : 0;
    cookie_io_functions_t functions = {.write = append_to_text, .close = free_text_stream};
    FILE *file = must_exist(fopencookie(stream, "w", functions));
    if (recovery) {
        add_cleanup(abandon_text_stream, stream);
        __fsetlocking(file, FSETLOCKING_BYCALLER); // or a recovery could leave it locked
    }
    return file; // NOLINT(clang-analyzer-unix.Malloc): fclose frees `stream`
}

void add_word(struct words *words, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    LIST_PUSH(*words, vformat_text(format, arguments));
    va_end(arguments);
    LIST_PUSH(*words, NULL);
    words->count--;
}

void free_words(struct words *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free((void *)words->items);
    *words = (struct words){0};
}
