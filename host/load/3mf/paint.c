#include "load/3mf/paint.h"

typedef struct painter {
    document *document;
    const document_object *object;
    mesh mesh;
    atlas atlas;
    ARRAY(float) uvs;
    ARRAY(uint16_t) colors;
    /* The value that each position was last given, so that neighbours share their vertices. */
    uint32_t *latest[MESH_ATTRIBUTES];
} painter;

static color_source source_of(const layer_stack *stack) {
    bool textured = false;
    for (size_t i = 0; i < stack->count; i++)
        textured |= stack->layers[i].texture != NULL;
    if (textured)
        return stack->count == 1 ? COLOR_OF_TEXTURE : COLOR_OF_ATLAS;
    bool base = stack->count == 1 && stack->layers[0].group->kind == GROUP_BASES;
    return base ? COLOR_OF_MATERIAL : COLOR_OF_CORNERS;
}

static bool start_attribute(painter *painter, mesh_attribute attribute) {
    mesh *mesh = &painter->mesh;
    if (mesh->corners[attribute])
        return true;
    mesh->corners[attribute] = memory_allocate(mesh->face_count, 3 * sizeof(uint32_t));
    painter->latest[attribute] = memory_allocate_zeroed(mesh->position_count, sizeof(uint32_t));
    for (size_t i = 0; mesh->corners[attribute] && i < 3 * mesh->face_count; i++)
        mesh->corners[attribute][i] = MESH_NO_VALUE;
    return mesh->corners[attribute] && painter->latest[attribute];
}

/* Gives the corner the last of `count` values, or an equal earlier one. True if the last is kept.
 */
static bool use_last_value(painter *painter, mesh_attribute attribute, size_t corner,
                           const void *values, size_t count, size_t size) {
    mesh *mesh = &painter->mesh;
    uint32_t *latest = &painter->latest[attribute][mesh->corners[MESH_POSITION][corner]];
    const char *bytes = values;
    bool is_new = count == 1 || memcmp(bytes + *latest * size, bytes + (count - 1) * size, size);
    if (is_new)
        *latest = (uint32_t)count - 1;
    mesh->corners[attribute][corner] = *latest;
    return is_new;
}

static bool set_uv(painter *painter, size_t corner, float u, float v) {
    if (!start_attribute(painter, MESH_UV) || !ARRAY_PUSH(painter->uvs, u) ||
        !ARRAY_PUSH(painter->uvs, v))
        return false;
    if (!use_last_value(painter, MESH_UV, corner, painter->uvs.items, painter->uvs.count / 2,
                        2 * sizeof(float)))
        painter->uvs.count -= 2;
    return true;
}

static bool set_color(painter *painter, size_t corner, const layer_stack *stack) {
    double weights[3] = {0}, rgba[4];
    weights[corner % 3] = 1;
    layers_blend(stack, painter->document->scene, weights, rgba);
    if (!start_attribute(painter, MESH_COLOR))
        return false;
    for (int i = 0; i < 4; i++)
        if (!ARRAY_PUSH(painter->colors, opaque_channel(rgba, (size_t)i)))
            return false;
    if (!use_last_value(painter, MESH_COLOR, corner, painter->colors.items,
                        painter->colors.count / 4, 4 * sizeof(uint16_t)))
        painter->colors.count -= 4;
    return true;
}

static photic_status paint_triangle(painter *painter, size_t triangle, const layer_stack *stack,
                                    uint32_t *material, photic_error *error) {
    color_source source = source_of(stack);
    /* So many triangles are about as small as texels. */
    if (source == COLOR_OF_ATLAS && painter->atlas.image < 0)
        source = COLOR_OF_CORNERS;
    float uvs[6];
    for (int i = 0; i < 6; i++)
        uvs[i] = mesh_coordinate(stack->layers[0].values[i / 2][i % 2]);
    if (source == COLOR_OF_ATLAS)
        atlas_paint(&painter->atlas, stack, painter->document->scene, uvs);
    for (size_t i = 0; source != COLOR_OF_MATERIAL && i < 3; i++)
        if (source == COLOR_OF_CORNERS
                ? !set_color(painter, 3 * triangle + i, stack)
                : !set_uv(painter, 3 * triangle + i, uvs[2 * i], uvs[2 * i + 1]))
            return FAIL_MEMORY(error);
    return materials_find(painter->document, &stack->layers[0], source, painter->atlas.image,
                          material, error);
}

static photic_status paint_triangles(painter *painter, photic_error *error) {
    document *document = painter->document;
    const document_object *object = painter->object;
    mesh *mesh = &painter->mesh;
    layer_stack stack;
    for (size_t i = 0; document->scene->images.count && i < mesh->face_count; i++)
        if (layers_find(document, object->key.part, object_triangle_use(object, i), &stack) &&
            source_of(&stack) == COLOR_OF_ATLAS)
            atlas_reserve(&painter->atlas, &stack, document->scene);
    TRY(atlas_create(&painter->atlas, document, error));
    for (size_t i = 0; i < mesh->face_count; i++) {
        property_use use = object_triangle_use(object, i);
        mesh_run run = {.first_face = (uint32_t)i};
        if (use.group == GROUP_HIDDEN)
            run.material = MESH_HIDDEN;
        else if (layers_find(document, object->key.part, use, &stack))
            TRY(paint_triangle(painter, i, &stack, &run.material, error));
        else if (use.group != XML_ABSENT)
            omissions_add(&document->omitted, "colours that refer to something missing");
        if ((!i || run.material != mesh->runs.items[mesh->runs.count - 1].material) &&
            !ARRAY_PUSH(mesh->runs, run))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

photic_status paint_add_shapes(document *document, document_object *object, photic_error *error) {
    if (MAX(object->positions.count / 3, object->corners.count) > MESH_LIMIT)
        return FAIL_INPUT(error, "a mesh has more than %zu vertices or corners", MESH_LIMIT);
    painter painter = {document, object,
                       .mesh = {.positions = object->positions.items,
                                .position_count = object->positions.count / 3,
                                .corners[MESH_POSITION] = object->corners.items,
                                .face_count = object->corners.count / 3}};
    object->positions.items = NULL;
    object->corners.items = NULL;
    photic_status status = paint_triangles(&painter, error);
    painter.mesh.uvs = painter.uvs.items;
    painter.mesh.colors = painter.colors.items;
    if (status == PHOTIC_OK)
        status = mesh_add_shapes(&painter.mesh, document->scene, error);
    mesh_release(&painter.mesh);
    free(painter.latest[MESH_UV]);
    free(painter.latest[MESH_COLOR]);
    return status;
}
