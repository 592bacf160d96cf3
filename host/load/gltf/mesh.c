/* A mesh as a run of shapes, one for each primitive, with its morph targets applied. */
#include "load/common/vertices.h"
#include "load/gltf/gltf.h"
#include "scene/material.h"

enum {
    MAX_WIDTH = 4 /* components of a vertex attribute */
};

typedef struct primitive_reader {
    gltf_reader *reader;
    json_item item, attributes;
    const gltf_pose *pose;
    gltf_selection selection;
    shape shape;
} primitive_reader;

static photic_status add_morphs(primitive_reader *primitive, const char *name, uint32_t width,
                                float *values) {
    const gltf_selection *selection = &primitive->selection;
    json_item weights = primitive->pose->weights;
    for (size_t target = 0; target < item_count(weights, NULL); target++) {
        double weight = item_number(item_at(weights, target), NULL, 0);
        const gltf_accessor *deltas = NULL;
        if (weight != 0)
            TRY(gltf_attribute_open(primitive->reader,
                                    item_element(primitive->item, "targets", target), name,
                                    MIN(width, 3), width, selection, &deltas));
        for (size_t i = 0; deltas && i < selection->count; i++) {
            float delta[MAX_WIDTH];
            gltf_accessor_element(deltas, selection->vertices ? selection->vertices[i] : i, delta);
            for (uint32_t k = 0; k < deltas->components; k++)
                values[i * width + k] += (float)(weight * delta[k]);
        }
    }
    return PHOTIC_OK;
}

/* Sets `values` to `width` floats a vertex, to be freed even on failure, or leaves it NULL when the
 * attribute is absent. A fourth component that the file leaves out is 1. */
static photic_status read_attribute(primitive_reader *primitive, const char *name, uint32_t width,
                                    float **values) {
    const gltf_selection *selection = &primitive->selection;
    const gltf_accessor *accessor;
    TRY(gltf_attribute_open(primitive->reader, primitive->attributes, name, MIN(width, 3), width,
                            selection, &accessor));
    if (!accessor)
        return PHOTIC_OK;
    *values = memory_allocate(selection->count, width * sizeof **values);
    if (!*values)
        return FAIL_MEMORY(primitive->reader->error);
    gltf_accessor_floats(accessor, selection, width, *values);
    for (size_t i = 0; accessor->components < width && i < selection->count; i++)
        (*values)[i * width + 3] = 1;
    return add_morphs(primitive, name, width, *values);
}

static photic_status widen_positions(primitive_reader *primitive, const float *values) {
    size_t count = (size_t)primitive->selection.count * 3;
    double *positions = primitive->shape.positions = memory_allocate(count, sizeof *positions);
    if (!positions)
        return FAIL_MEMORY(primitive->reader->error);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return ITEM_FAIL(primitive->item, "a position is not a finite number");
        positions[i] = values[i];
    }
    return PHOTIC_OK;
}

static photic_status read_positions(primitive_reader *primitive) {
    float *values = NULL;
    photic_status status = read_attribute(primitive, "POSITION", 3, &values);
    if (status == PHOTIC_OK && values)
        status = widen_positions(primitive, values);
    free(values);
    return status;
}

static photic_status read_colors(primitive_reader *primitive) {
    float *values = NULL;
    photic_status status = read_attribute(primitive, "COLOR_0", 4, &values);
    if (status == PHOTIC_OK && values)
        status = vertices_set_colors(&primitive->shape, values, primitive->reader->error);
    free(values);
    return status;
}

static photic_status read_uvs(primitive_reader *primitive, uint64_t set, float **uvs) {
    char name[32];
    snprintf(name, sizeof name, "TEXCOORD_%zu", (size_t)set);
    TRY(read_attribute(primitive, name, 2, uvs));
    /* glTF's origin is the upper left. */
    for (size_t i = 0; *uvs && i < primitive->selection.count; i++)
        (*uvs)[2 * i + 1] = 1 - (*uvs)[2 * i + 1];
    return PHOTIC_OK;
}

static photic_status read_surface(primitive_reader *primitive, const gltf_material *material) {
    shape *shape = &primitive->shape;
    TRY(read_attribute(primitive, "NORMAL", 3, &shape->normals));
    if (shape->normals && material_needs_tangents(&material->material))
        TRY(read_attribute(primitive, "TANGENT", 4, &shape->tangents));
    TRY(read_uvs(primitive, material->uv_sets[0], &shape->uvs[0]));
    if (material->uses_uv_set[1])
        TRY(read_uvs(primitive, material->uv_sets[1], &shape->uvs[1]));
    return PHOTIC_OK;
}

static photic_status read_primitive(primitive_reader *primitive, double scale) {
    gltf_reader *reader = primitive->reader;
    shape *shape = &primitive->shape;
    TRY(gltf_read_topology(reader, primitive->item, shape, &primitive->selection));
    if (!shape->count)
        return reader->document.status;
    const gltf_material *material = gltf_material_of(reader, primitive->item);
    shape->material = material->index;
    TRY(read_positions(primitive));
    TRY(read_colors(primitive));
    if (shape->kind == SHAPE_TRIANGLES)
        TRY(read_surface(primitive, material));
    if (primitive->pose->joints)
        TRY(gltf_apply_skin(reader, primitive->attributes, primitive->pose, &primitive->selection,
                            shape));
    vertices_tidy(shape);
    if (shape->kind == SHAPE_SPHERES)
        TRY(points_set_radii(shape, reader->source->radius / scale, reader->error));
    return reader->document.status;
}

photic_status gltf_add_mesh(gltf_reader *reader, json_item item, const gltf_pose *pose,
                            double scale, gltf_mesh *mesh) {
    *mesh = (gltf_mesh){
        .first_shape = (uint32_t)reader->scene->shapes.count, .material = -1, .read = true};
    item_require(item, "primitives");
    size_t count = item_count(item, "primitives");
    uint32_t faces = 0;
    for (size_t i = 0; i < count; i++) {
        primitive_reader primitive = {.reader = reader,
                                      .item = item_element(item, "primitives", i),
                                      .pose = pose,
                                      .shape.first_face = faces};
        primitive.attributes = item_child(primitive.item, "attributes");
        photic_status status = read_primitive(&primitive, scale);
        free(primitive.selection.vertices);
        if (status != PHOTIC_OK || !primitive.shape.count) {
            shape_release(&primitive.shape);
            TRY(status);
            continue;
        }
        faces += primitive.shape.count;
        TRY(scene_add_shape(reader->scene, &primitive.shape, NULL, reader->error));
        mesh->shape_count++;
    }
    return reader->document.status;
}
