#include "cli/run/exec_report.h"

#include "host/base/allocate.h"
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/base/xml.h"

#include <string.h>

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void print_command(FILE *stream, const json_t *process) {
    size_t index;
    const json_t *word;
    json_array_foreach (json_object_get(process, "command"), index, word) {
        fputs(index ? " " : "", stream);
        print_shell_word(stream, json_string_value(word));
    }
}

static void print_findings(FILE *stream, const char *indent, const json_t *process) {
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(process, "findings"), index, finding) {
        fputs(indent, stream);
        if (text_in(finding, "file"))
            print_safely(stream, "%s:%lld: ", text_in(finding, "file"),
                         (long long)json_integer_value(json_object_get(finding, "line")));
        if (json_object_get(finding, "launch"))
            print_safely(stream, "in %s: ", text_in(finding, "kernel"));
        print_safely(stream, "%s: %s [%s]\n", text_in(finding, "severity"), text_in(finding, "message"),
                     text_in(finding, "check"));
    }
}

static bool has_findings(const json_t *process) {
    return json_array_size(json_object_get(process, "findings")) > 0;
}

void print_exec_findings(FILE *stream, const json_t *processes) {
    size_t index;
    const json_t *process;
    json_array_foreach (processes, index, process) {
        if (!has_findings(process))
            continue;
        fputs("gcnsim: findings of ", stream);
        print_command(stream, process);
        fputs(":\n", stream);
        print_findings(stream, "  ", process);
    }
}

// As in `gcnsim test`, what cannot be run is an error.
static const char *element_for(const json_t *process) {
    const char *status = text_in(process, "status");
    if (!strcmp(status, "ok"))
        return "system-out";
    return !strcmp(status, "error") || !strcmp(status, "unsupported") ? "error" : "failure";
}

static size_t count_elements(const json_t *processes, const char *element) {
    size_t index, count = 0;
    const json_t *process;
    json_array_foreach (processes, index, process)
        count += !strcmp(element_for(process), element);
    return count;
}

static void print_body(FILE *stream, const json_t *process) {
    fprintf(stream, "      <%s", element_for(process));
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(process, "findings"), index, finding) {
        if (strcmp(text_in(finding, "status"), "ok") != 0) {
            print_xml_attribute(stream, "message", text_in(finding, "message"));
            print_xml_attribute(stream, "type", text_in(process, "status"));
            break;
        }
    }
    char *text = NULL;
    FILE *lines = open_text_stream(&text, NULL);
    print_findings(lines, "", process);
    fclose(lines);
    fputc('>', stream);
    print_xml_text(stream, text);
    fprintf(stream, "</%s>\n", element_for(process));
    free(text);
}

static void print_test(FILE *stream, const json_t *process) {
    const char *program = json_string_value(json_array_get(json_object_get(process, "command"), 0));
    char *command = NULL;
    FILE *words = open_text_stream(&command, NULL);
    print_command(words, process);
    fclose(words);
    fputs("    <testcase", stream);
    print_xml_attribute(stream, "classname", program ? file_name(program) : "");
    print_xml_attribute(stream, "name", command);
    fprintf(stream, " time=\"%.3f\">\n", json_real_value(json_object_get(process, "seconds")));
    if (has_findings(process))
        print_body(stream, process);
    fputs("    </testcase>\n", stream);
    free(command);
}

void print_exec_junit(FILE *stream, const json_t *processes, const char *program, const char *problem) {
    char counts[100];
    snprintf(counts, sizeof counts, "tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
             json_array_size(processes) + (problem != NULL), count_elements(processes, "failure"),
             count_elements(processes, "error") + (problem != NULL));
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gcnsim\" %s>\n  <testsuite",
            counts);
    print_xml_attribute(stream, "name", program);
    fprintf(stream, " %s>\n", counts);
    size_t index;
    const json_t *process;
    json_array_foreach (processes, index, process)
        print_test(stream, process);
    if (problem) {
        fputs("    <testcase classname=\"gcnsim\"", stream);
        print_xml_attribute(stream, "name", program);
        fputs(">\n      <error", stream);
        print_xml_attribute(stream, "message", problem);
        fputs("/>\n    </testcase>\n", stream);
    }
    fputs("  </testsuite>\n</testsuites>\n", stream);
}
