// hipRTC's functions. libamdhip64 exports them too, so a program may get these although it links libhiprtc.
// Each passes the call on to that library if there is one, and otherwise uses clang.
#include "hip/rtc/program.h"
#include "hip/runtime.h"
#include "sim/support/bits.h"

#include <dlfcn.h>
#include <string.h>

enum {
    RTC_SUCCESS,
    RTC_INVALID_INPUT = 3,
    RTC_INVALID_PROGRAM,
    RTC_COMPILATION = 6,
    RTC_NO_NAMES_AFTER_COMPILATION = 8,
    RTC_NO_NAMES_BEFORE_COMPILATION,
    RTC_NAME_NOT_VALID,
    RTC_INTERNAL_ERROR,
};

static void *real_library;

// Where there is no libhiprtc, the dynamic linker is given this library in its place.
static void open_real_library(void) {
    char name[32];
    snprintf(name, sizeof name, "libhiprtc.so.%d", runtime.release);
    void *library = dlopen(name, RTLD_LAZY);
    if (library && !dlsym(library, "__hipRegisterFatBinary"))
        real_library = library;
}

static void *find_real_function(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_real_library);
    return real_library ? dlsym(real_library, name) : NULL;
}

#define FORWARD(name, ...)                                                      \
    do {                                                                        \
        __typeof__(name) *real = (__typeof__(name) *)find_real_function(#name); \
        if (real)                                                               \
            return real(__VA_ARGS__);                                           \
    } while (0)

const char *hiprtcGetErrorString(int result) {
    FORWARD(hiprtcGetErrorString, result);
    static const char *const names[] = {"HIPRTC_SUCCESS",
                                        "HIPRTC_ERROR_OUT_OF_MEMORY",
                                        "HIPRTC_ERROR_PROGRAM_CREATION_FAILURE",
                                        "HIPRTC_ERROR_INVALID_INPUT",
                                        "HIPRTC_ERROR_INVALID_PROGRAM",
                                        "HIPRTC_ERROR_INVALID_OPTION",
                                        "HIPRTC_ERROR_COMPILATION",
                                        "HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE",
                                        "HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
                                        "HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
                                        "HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
                                        "HIPRTC_ERROR_INTERNAL_ERROR"};
    return (unsigned)result < COUNT_OF(names) ? names[result] : "Invalid HIPRTC error code";
}

// ROCm 5 and 6 both say 9.0.
int hiprtcVersion(int *major, int *minor) {
    FORWARD(hiprtcVersion, major, minor);
    if (!major || !minor)
        return RTC_INVALID_INPUT;
    *major = 9;
    *minor = 0;
    return RTC_SUCCESS;
}

int hiprtcCreateProgram(struct rtc_program **handle, const char *source, const char *name, int header_count,
                        const char *const *headers, const char *const *header_names) {
    FORWARD(hiprtcCreateProgram, handle, source, name, header_count, headers, header_names);
    if (!handle)
        return RTC_INVALID_PROGRAM;
    if (!source || header_count < 0 || (header_count && (!headers || !header_names)))
        return RTC_INVALID_INPUT;
    for (int i = 0; i < header_count; i++)
        if (!headers[i] || !header_names[i])
            return RTC_INVALID_INPUT;
    struct rtc_program *program = *handle = allocate(1, sizeof *program);
    *program = (struct rtc_program){copy_text(name && *name ? name : "CompileSource"), copy_text(source),
                                    .code = CLOSED_FILE};
    for (int i = 0; i < header_count; i++) {
        add_word(&program->header_names, "%s", header_names[i]);
        add_word(&program->headers, "%s", headers[i]);
    }
    return RTC_SUCCESS;
}

int hiprtcDestroyProgram(struct rtc_program **handle) {
    FORWARD(hiprtcDestroyProgram, handle);
    struct rtc_program *program = handle ? *handle : NULL;
    if (!program)
        return RTC_INVALID_INPUT;
    free_words(&program->header_names);
    free_words(&program->headers);
    free_words(&program->expressions);
    free_words(&program->lowered_names);
    close_file(&program->code);
    free(program->name);
    free(program->source);
    free(program->log);
    free(program);
    return RTC_SUCCESS;
}

int hiprtcAddNameExpression(struct rtc_program *program, const char *expression) {
    FORWARD(hiprtcAddNameExpression, program, expression);
    if (!program || !expression || !*expression)
        return RTC_INVALID_INPUT;
    if (program->code.size)
        return RTC_NO_NAMES_AFTER_COMPILATION;
    add_word(&program->expressions, "%s", expression);
    return RTC_SUCCESS;
}

int hiprtcCompileProgram(struct rtc_program *program, int option_count, const char *const *options) {
    FORWARD(hiprtcCompileProgram, program, option_count, options);
    if (!program || (option_count > 0 && !options))
        return RTC_INVALID_INPUT;
    return compile_program(program, option_count, options) ? RTC_SUCCESS : RTC_COMPILATION;
}

int hiprtcGetLoweredName(struct rtc_program *program, const char *expression, const char **name) {
    FORWARD(hiprtcGetLoweredName, program, expression, name);
    if (!program || !expression || !name)
        return RTC_INVALID_INPUT;
    for (size_t i = 0; i < program->lowered_names.count; i++) {
        if (!strcmp(program->expressions.items[i], expression)) {
            *name = program->lowered_names.items[i];
            return RTC_SUCCESS;
        }
    }
    return program->code.size ? RTC_NAME_NOT_VALID : RTC_NO_NAMES_BEFORE_COMPILATION;
}

int hiprtcGetCodeSize(struct rtc_program *program, size_t *size) {
    FORWARD(hiprtcGetCodeSize, program, size);
    if (!program || !size)
        return RTC_INVALID_INPUT;
    *size = program->code.size;
    return RTC_SUCCESS;
}

int hiprtcGetCode(struct rtc_program *program, char *code) {
    FORWARD(hiprtcGetCode, program, code);
    if (!program || !code)
        return RTC_INVALID_INPUT;
    memcpy(code, program->code.bytes, program->code.size);
    return RTC_SUCCESS;
}

// The size counts the terminator, unless the log is empty.
int hiprtcGetProgramLogSize(struct rtc_program *program, size_t *size) {
    FORWARD(hiprtcGetProgramLogSize, program, size);
    if (!program || !size)
        return RTC_INVALID_INPUT;
    *size = program->log ? strlen(program->log) + 1 : 0;
    return RTC_SUCCESS;
}

int hiprtcGetProgramLog(struct rtc_program *program, char *log) {
    FORWARD(hiprtcGetProgramLog, program, log);
    if (!program || !log)
        return RTC_INVALID_INPUT;
    if (program->log)
        memcpy(log, program->log, strlen(program->log) + 1);
    return RTC_SUCCESS;
}

// Bitcode and linking need the real library. The further arguments pass on the parameters.
#define ONLY_FORWARDED(name, parameters, ...) \
    int name parameters {                     \
        FORWARD(name, __VA_ARGS__);           \
        refuse_call(#name);                   \
        return RTC_INTERNAL_ERROR;            \
    }

ONLY_FORWARDED(hiprtcGetBitcode, (void *program, char *code), program, code)
ONLY_FORWARDED(hiprtcGetBitcodeSize, (void *program, size_t *size), program, size)
ONLY_FORWARDED(hiprtcLinkCreate, (unsigned count, int *options, void *values, void *link), count, options,
               values, link)
ONLY_FORWARDED(hiprtcLinkAddFile,
               (void *link, int kind, const char *path, unsigned count, int *options, void *values), link,
               kind, path, count, options, values)
ONLY_FORWARDED(hiprtcLinkAddData,
               (void *link, int kind, void *data, size_t size, const char *name, unsigned count, int *options,
                void *values),
               link, kind, data, size, name, count, options, values)
ONLY_FORWARDED(hiprtcLinkComplete, (void *link, void *code, size_t *size), link, code, size)
ONLY_FORWARDED(hiprtcLinkDestroy, (void *link), link)
