#include "view/font.h"

#include "host/base/failure.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <stdlib.h>

enum { CACHE_SIZE = 509 };

struct cached_glyph {
    uint32_t character; // 0 if the slot is empty
    struct glyph glyph;
};

struct font {
    TTF_Font *faces[2]; // regular and bold
    int advance;
    struct cached_glyph cache[2][CACHE_SIZE];
};

static TTF_Font *open_face(FcConfig *config, const char *name, int pixels) {
    TTF_Font *face = NULL;
    FcPattern *pattern = must_exist(FcNameParse((const FcChar8 *)name));
    FcConfigSubstitute(config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcResult result;
    FcPattern *match = FcFontMatch(config, pattern, &result);
    FcChar8 *path;
    if (match && FcPatternGetString(match, FC_FILE, 0, &path) == FcResultMatch)
        face = TTF_OpenFont((const char *)path, pixels);
    if (face)
        TTF_SetFontHinting(face, TTF_HINTING_LIGHT);
    if (match)
        FcPatternDestroy(match);
    FcPatternDestroy(pattern);
    return face;
}

gcnsim_status open_font(int pixels, struct font **font, gcnsim_error *error) {
    if (TTF_Init() != 0)
        return refuse(error, "cannot start SDL2_ttf: %s", TTF_GetError());
    struct font *opened = allocate(1, sizeof *opened);
    FcConfig *config = FcInitLoadConfigAndFonts();
    if (config) {
        opened->faces[0] = open_face(config, "DejaVu Sans Mono,monospace", pixels);
        opened->faces[1] = open_face(config, "DejaVu Sans Mono,monospace:bold", pixels);
        FcConfigDestroy(config);
    }
    if (!opened->faces[0] || !opened->faces[1] ||
        TTF_GlyphMetrics32(opened->faces[0], '0', NULL, NULL, NULL, NULL, &opened->advance) != 0 ||
        opened->advance < 1) {
        close_font(opened);
        return refuse(error, "there is no font to draw with; install DejaVu Sans Mono (fonts-dejavu-core)");
    }
    *font = opened;
    return GCNSIM_OK;
}

void close_font(struct font *font) {
    if (!font)
        return;
    for (size_t weight = 0; weight < 2; weight++) {
        for (size_t i = 0; i < CACHE_SIZE; i++)
            free(font->cache[weight][i].glyph.coverage);
        TTF_CloseFont(font->faces[weight]);
    }
    free(font);
    TTF_Quit();
}

int font_advance(const struct font *font) {
    return font->advance;
}

int font_height(const struct font *font) {
    return TTF_FontHeight(font->faces[0]);
}

static struct glyph render(TTF_Font *face, uint32_t character) {
    SDL_Surface *surface = TTF_RenderGlyph32_Blended(face, character, (SDL_Color){255, 255, 255, 255});
    if (!surface)
        return (struct glyph){0};
    struct glyph glyph = {surface->w, surface->h, allocate((size_t)surface->w, (size_t)surface->h)};
    for (int y = 0; y < glyph.height; y++) {
        const uint32_t *row = (const uint32_t *)((const char *)surface->pixels + y * surface->pitch);
        for (int x = 0; x < glyph.width; x++)
            glyph.coverage[y * glyph.width + x] = (uint8_t)(row[x] >> 24);
    }
    SDL_FreeSurface(surface);
    return glyph;
}

const struct glyph *font_glyph(struct font *font, uint32_t character, bool is_bold) {
    struct cached_glyph *slot = &font->cache[is_bold][character % CACHE_SIZE];
    if (slot->character != character) {
        free(slot->glyph.coverage);
        *slot = (struct cached_glyph){character, render(font->faces[is_bold], character)};
    }
    return &slot->glyph;
}
