#include "host/base/text.h"
#include "view/window.h"

#include <stdlib.h>

#define LOG_VARIABLE "GCNSIM_VIEW_LOG"

void start_frame_log(struct view *view) {
    view->canvas.texts = getenv(LOG_VARIABLE) ? json_array() : NULL;
}

static json_t *json_rect(struct rect area) {
    return json_pack("[iiii]", area.x, area.y, area.width, area.height);
}

void log_frame(const struct view *view) {
    const char *path = getenv(LOG_VARIABLE);
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        return;
    char position[POSITION_TEXT_SIZE];
    describe_position(view, position);
    json_t *areas = json_object();
    for (size_t id = 0; id < PANEL_COUNT; id++) {
        struct rect area = view->scrolls[id].area;
        if (area.width)
            json_object_set_new(areas, panels[id]->name, json_rect(area));
    }
    json_t *frame = json_pack("{s:o, s:o, s:[ii], s:o, s:O}", "position", json_text(position), "message",
                              json_text(view->message), "size", view->canvas.width, view->canvas.height,
                              "panels", areas, "texts", view->canvas.texts);
    json_t *pictures = json_array();
    for (int i = 0; i < view->picture.viewport.frame_count; i++)
        json_array_append_new(pictures, json_rect(view->picture.viewport.frames[i]));
    json_object_set_new(frame, "pictures", pictures);
    json_dumpf(frame, file, JSON_COMPACT);
    fputc('\n', file);
    fclose(file);
    json_decref(frame);
}
