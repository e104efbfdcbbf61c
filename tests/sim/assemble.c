#include "tests/sim/assemble.h"

#include <elf.h>
#include <gcnsim/assembler.h>
#include <setjmp.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static void run_assembler(const char *target, FILE *source, FILE *object) {
    char *arguments[] = {"llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", (char *)target,
                         NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(source), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(object), STDOUT_FILENO);
    pid_t child;
    int status = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (status || waitpid(child, &status, 0) != child || status)
        fail_msg("llvm-mc-22 is missing, or refused the code for %s", target);
}

uint8_t *assemble_object(const char *target, const char *text, size_t *size) {
    FILE *source = tmpfile();
    FILE *object = tmpfile();
    if (!source || !object || fputs(text, source) < 0 || fseek(source, 0, SEEK_SET) != 0)
        abort();
    run_assembler(target, source, object);
    long end = fseek(object, 0, SEEK_END) == 0 ? ftell(object) : -1;
    *size = (size_t)end;
    uint8_t *bytes = end > 0 ? malloc(*size) : NULL;
    if (!bytes || fseek(object, 0, SEEK_SET) != 0 || fread(bytes, *size, 1, object) != 1)
        abort();
    fclose(source);
    fclose(object);
    return bytes;
}

static uint8_t *code_from_llvm(const char *target, const char *text, size_t *size) {
    uint8_t *object = assemble_object(target, text, size);
    const Elf64_Shdr *section = (const Elf64_Shdr *)(object + ((const Elf64_Ehdr *)object)->e_shoff);
    while (!(section->sh_flags & SHF_EXECINSTR))
        section++;
    *size = section->sh_size;
    return memmove(object, object + section->sh_offset, *size);
}

size_t assemble_code(const char *target, const char *text, uint8_t *code, size_t capacity) {
    gcnsim_assembly_options options = {.target = target, .code_only = true};
    gcnsim_error error;
    uint8_t *bytes;
    size_t size;
    gcnsim_status status = gcnsim_assemble(text, strlen(text), &options, &bytes, &size, &error);
    if (status == GCNSIM_UNSUPPORTED) {
        bytes = code_from_llvm(target, text, &size);
    } else if (status != GCNSIM_OK) {
        fail_msg("%s: %s\n%s", target, error.message, text);
    }
    assert_true(size <= capacity);
    memcpy(code, bytes, size);
    free(bytes);
    return size;
}
