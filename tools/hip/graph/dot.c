// A graph in Graphviz's language.
#include "hip/graph/graph.h"
#include "hip/module.h"

static void print_label(FILE *file, const struct node_content *content) {
    static const char *const names[] = {[NODE_KERNEL] = "KERNEL",
                                        [NODE_COPY] = "MEMCPY",
                                        [NODE_FILL] = "MEMSET",
                                        [NODE_HOST] = "HOST",
                                        [NODE_GRAPH] = "GRAPH",
                                        [NODE_EMPTY] = "EMPTY",
                                        [NODE_EVENT_WAIT] = "EVENT_WAIT",
                                        [NODE_EVENT_RECORD] = "EVENT_RECORD",
                                        [NODE_ALLOCATE] = "MEM_ALLOC",
                                        [NODE_FREE] = "MEM_FREE",
                                        [NODE_MEMORY_OPERATION] = "BATCH_MEM_OP"};
    fputs(names[content->type], file);
    const struct launch_work *launch = &content->work.launch;
    const struct symbol *symbol =
        content->type == NODE_KERNEL ? find_handle(launch->kind, launch->handle) : NULL;
    if (!symbol)
        return;
    fputs("\\n", file);
    for (const char *letter = symbol->name; *letter; letter++)
        fprintf(file, *letter == '"' || *letter == '\\' ? "\\%c" : "%c", *letter);
}

static void print_graph(FILE *file, const struct graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = graph->nodes.items[i];
        fprintf(file, "node%llu [label=\"", node->number);
        print_label(file, &node->content);
        fputs("\"];\n", file);
        for (size_t j = 0; j < node->dependents.count; j++)
            fprintf(file, "node%llu -> node%llu;\n", node->number, node->dependents.items[j]->number);
        if (node->content.child) {
            fprintf(file, "subgraph cluster_%llu {\nlabel=\"node%llu\";\n", node->number, node->number);
            print_graph(file, node->content.child);
            fputs("}\n", file);
        }
    }
}

// The flags ask for details, which are left out.
hipError_t hipGraphDebugDotPrint(const struct graph *graph, const char *path) {
    BEGIN_CALL;
    HIP_TRY(check_graph(graph));
    REQUIRE_VALID(path);
    FILE *file = fopen(path, "we");
    REQUIRE(file, hipErrorOperatingSystem);
    fputs("digraph dot {\n", file);
    print_graph(file, graph);
    fputs("}\n", file);
    REQUIRE(!fclose(file), hipErrorOperatingSystem);
    return hipSuccess;
}
