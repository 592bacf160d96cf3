/* Turns the properties of triangles into materials, vertex colours and texture coordinates. */
#ifndef PHOTIC_LOAD_3MF_PAINT_H
#define PHOTIC_LOAD_3MF_PAINT_H

#include "load/3mf/document.h"

/* One property of a triangle. */
typedef struct layer {
    property_group *group;
    size_t row;                    /* of the first corner */
    const property_group *texture; /* NULL: the values are colours */
    double values[3][4];           /* at each corner: linear RGBA, or u and v */
    bool multiplies;
} layer;

/* All of them, from the bottom up. */
typedef struct layer_stack {
    size_t count;
    layer layers[GROUP_MEMBERS];
} layer_stack;

/* False when the use refers to something that is not there. */
bool layers_find(const document *document, const package_part *part, property_use use,
                 layer_stack *stack);

/* The linear colour where the corners have these weights. Its alpha is how much of the bottom
 * layer shows. */
void layers_blend(const layer_stack *stack, const photic_scene *scene, const double weights[3],
                  double rgba[4]);

/* A channel of a blended colour, as a vertex holds it. */
static inline uint16_t opaque_channel(const double rgba[4], size_t channel) {
    return (uint16_t)lrint(UINT16_MAX * (channel < 3 ? rgba[channel] : 1));
}

/* A material has one picture, so triangles with a texture over other layers are painted into cells
 * of a new one. Empty when zeroed. */
enum {
    ATLAS_LEVELS = 10 /* a cell of level n is 4 << n texels wide */
};
typedef struct atlas {
    uint64_t cells[ATLAS_LEVELS]; /* wanted at each level; later, where the next one goes */
    int levels_dropped;
    int32_t image; /* in the scene, or -1 when there is no room */
} atlas;

void atlas_reserve(atlas *atlas, const layer_stack *stack, const photic_scene *scene);
photic_status atlas_create(atlas *atlas, document *document, photic_error *error);
/* Paints a stack that was reserved, and gives its corners' texture coordinates. */
void atlas_paint(atlas *atlas, const layer_stack *stack, photic_scene *scene, float uvs[6]);

/* Decodes the document's textures into the scene. */
photic_status materials_add_textures(document *document, photic_error *error);

typedef enum color_source {
    COLOR_OF_MATERIAL,
    COLOR_OF_TEXTURE,
    COLOR_OF_CORNERS,
    COLOR_OF_ATLAS,
    COLOR_SOURCES
} color_source;

/* Finds or adds the material of triangles with this bottom layer. `image` is the atlas. */
photic_status materials_find(document *document, const layer *bottom, color_source source,
                             int32_t image, uint32_t *index, photic_error *error);

/* These add the object's beams, and its triangles, whose arrays the scene takes. */
photic_status lattice_clip(document *document, document_object *object, photic_error *error);
photic_status lattice_add_shape(document *document, const document_object *object,
                                photic_error *error);
photic_status paint_add_shapes(document *document, document_object *object, photic_error *error);

#endif
