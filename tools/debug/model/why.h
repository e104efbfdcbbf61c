// The provenance of a value: a tree of the instructions, lanes, waves and memory that it came from.
#ifndef DEBUG_MODEL_WHY_H
#define DEBUG_MODEL_WHY_H

#include "debug/model/format.h"
#include "debug/model/listing.h"
#include "debug/model/source/answer.h"

enum origin {
    ORIGIN_UNEXPLORED,  // not followed yet
    ORIGIN_INSTRUCTION, // `writer` made it from the node's inputs, or from constants if it has none
    ORIGIN_REPEAT,      // `writer` made it, and another node has the inputs
    ORIGIN_LAUNCH,      // the register had it when the wave started
    ORIGIN_INPUT,       // global memory had it when the run started
    ORIGIN_UNWRITTEN,   // LDS, GDS, scratch or a register that nothing has written
    ORIGIN_UNRECORDED,  // older than the first recorded step, or from a workgroup that was left out
    ORIGIN_OUTSIDE,     // input or unrecorded; the trace cannot tell
};

// A value at some moment, and where it came from.
struct why_node {
    struct location location;                // one dword of one lane, or at most 8 bytes of memory
    char variable[GCNSIM_PART_NAME_SIZE];    // that it holds, such as "tile[3]"; or empty
    const gcnsim_source_type *variable_type; // if it is exactly that scalar, or NULL
    gcnsim_input_role role;                  // for the instruction that used it
    gcnsim_trace_position seen_at;
    uint64_t value;
    bool is_known;
    enum origin origin;
    const char *content; // of a register from the launch, such as "work-item id x"; or NULL
    gcnsim_trace_position writer;
    uint64_t pc;
    const gcnsim_trace_line *line; // of the writer, which may be in another run; or NULL
    char instruction[256];
    gcnsim_type type;        // as far as the instructions tell, or GCNSIM_TYPE_UNKNOWN
    gcnsim_type source_type; // of the writer's first source
    bool is_comparison;      // for a scalar register: the writer is a vector comparison
    // An attribute or a texel has a name of its own, and a few words more. They are empty otherwise.
    char name[LOCATION_TEXT_SIZE], detail[FORMATTED_SIZE];
    bool is_raw; // its bits are no number of any one type
    unsigned depth;
    size_t parent;                   // SIZE_MAX for a root
    size_t first_input, input_count; // nodes, data first
};

static inline bool has_writer(const struct why_node *node) {
    return node->origin == ORIGIN_INSTRUCTION || node->origin == ORIGIN_REPEAT;
}

// The nodes of the tree. The roots come first, one for each dword of the location. It starts as zeros.
struct why {
    LIST(struct why_node); // the owner frees `items`
    size_t root_count;
    bool was_interrupted;
    bool is_written_later; // the location is memory that no step has written yet, but one will
};

// Replaces the tree with that of a location at the cursor, in the cursor's lane unless the location names
// one. Data is followed breadth first through at most `limit` instructions. Conditions are followed for one
// instruction, and addresses are left unexplored.
gcnsim_status ask_why(struct debugger *debugger, const struct location *location, size_t limit,
                      struct why *why, gcnsim_error *error);

// The same for the registers and memory that hold an answer. It fails for a value that is in neither.
gcnsim_status ask_why_of_answer(struct debugger *debugger, const struct answer *answer, size_t limit,
                                struct why *why, gcnsim_error *error);

// Follows an unexplored node in the same way. Pointers to nodes become invalid, but their indices stay.
gcnsim_status explore_why(struct debugger *debugger, struct why *why, size_t node, size_t limit,
                          gcnsim_error *error);

// The node after this one, depth first, from node 0 on; SIZE_MAX after the last.
size_t next_why_node(const struct why *why, size_t node, bool skip_inputs);

// Returns the node's location and value. For a lane mask it returns one lane and its bit, as in vcc[37] = 1.
struct location shown_location_of_why_node(const struct why_node *node, uint64_t *value);

enum { WHY_NAME_SIZE = GCNSIM_PART_NAME_SIZE + LOCATION_TEXT_SIZE + 4 };

// Such as "v3[37]", "total (v3[37])" or "tile[6]". `run` is that of the node's wave.
void name_why_node(const gcnsim_trace_run *run, const struct why_node *node, char text[WHY_NAME_SIZE]);

// What is known of a value that no instruction wrote, such as "work-item id x"; or NULL.
static inline const char *content_of(const struct why_node *node) {
    return *node->detail ? node->detail : node->content;
}

// How the value most likely reads, by the instruction that wrote it or else by its bits.
enum value_format format_of_why_node(const struct why_node *node);

// The value at the shown location, or "?". One narrow float is shown alone.
void format_why_value(const struct why_node *node, enum value_format format, char text[FORMATTED_SIZE]);

// The vector register whose value the next instruction stores in the cursor's lane. False if there is none.
bool find_stored_register(struct debugger *debugger, gcnsim_register *reg);

// "", "kept", "across lanes", "condition" or "address".
const char *role_name(gcnsim_input_role role);

// For a node that no instruction explains: "from the launch", "input memory" and the like. Otherwise "".
const char *origin_text(enum origin origin);

#endif
