/* The two conventions for colours in the spare word of a binary facet, at 5 bits a channel.
 *
 * Materialise Magics puts COLOR= and the part's colour in the header. Its words have red lowest,
 * and the top bit asks for the part's colour. VisCAM and SolidView have blue lowest, and the top
 * bit says that there is a colour. */
#include "load/stl/stl.h"

enum {
    TOP_BIT = 1 << 15, /* also the number of colours that a word can name */
    CHANNEL_BITS = 5,
    CHANNEL_FULL = (1 << CHANNEL_BITS) - 1,
    UNCOLORED = 190 /* near the grey of a file without colours */
};

/* The RGBA bytes that follow `key`, or NULL. */
static const uint8_t *header_color(const char *header, const char *key) {
    const char *at = memmem(header, STL_TITLE_SIZE - 4, key, strlen(key));
    return at ? (const uint8_t *)at + strlen(key) : NULL;
}

stl_palette stl_palette_choose(const char *header, stl_words words) {
    const uint8_t *part = header_color(header, "COLOR=");
    const uint8_t *diffuse = part ? header_color(header, "MATERIAL=") : NULL;
    stl_palette palette = {.red_lowest = part, .part = {UNCOLORED, UNCOLORED, UNCOLORED}};
    bool varied = words.any != words.all;
    part = diffuse ? diffuse : part;
    if (part && little_endian_word(part)) {
        palette.has_colors = true;
        for (int channel = 0; channel < 3; channel++)
            palette.part[channel] = part[channel];
    }
    if (palette.red_lowest) {
        /* MeshLab sets the top bit of every colour, and other programs leave each word 0. */
        palette.own_bit = varied && (words.all & TOP_BIT) ? TOP_BIT : 0;
        palette.by_facet = varied || (words.any && !(words.any & TOP_BIT));
    } else {
        /* One byte all over is filler, or memory that was never set. The bit alone names no colour.
         */
        palette.own_bit = TOP_BIT;
        palette.by_facet = words.any > TOP_BIT && (varied || words.any >> 8 != (words.any & 0xff));
    }
    palette.has_colors |= palette.by_facet;
    return palette;
}

uint32_t stl_palette_index(const stl_palette *palette, uint16_t word) {
    return (word & TOP_BIT) == palette->own_bit ? word % TOP_BIT : TOP_BIT;
}

photic_status stl_palette_apply(const stl_palette *palette, mesh *mesh, photic_scene *scene,
                                photic_error *error) {
    size_t count = palette->by_facet ? TOP_BIT + 1 : mesh->position_count;
    float *srgb = memory_allocate(count, 3 * sizeof *srgb);
    if (!srgb)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        for (size_t channel = 0; channel < 3; channel++) {
            size_t shift = CHANNEL_BITS * (palette->red_lowest ? channel : 2 - channel);
            srgb[3 * i + channel] =
                palette->by_facet && i < TOP_BIT
                    ? (float)(i >> shift & CHANNEL_FULL) * UINT8_MAX / CHANNEL_FULL
                    : palette->part[channel];
        }
    photic_status status = mesh_convert_colors(srgb, count, UINT8_MAX, &mesh->colors, error);
    free(srgb);
    TRY(status);
    return mesh_add_white_material(scene, -1, &mesh->runs.items[0].material, error);
}
