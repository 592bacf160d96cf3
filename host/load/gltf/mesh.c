/* A mesh as a run of shapes, one for each primitive, with its morph targets applied. */
#include "load/common/lines.h"
#include "load/common/placement.h"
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
    const gltf_pose *pose = primitive->pose;
    const gltf_channel *channel = pose->animated_weights;
    size_t count = channel ? channel->width : item_count(pose->weights, NULL);
    for (size_t target = 0; target < count; target++) {
        double weight = item_number(item_at(pose->weights, target), NULL, 0);
        if (channel)
            gltf_channel_sample(channel, primitive->reader->playback.time, target, &weight);
        /* What an animation may need is read while the file is being loaded. */
        const gltf_accessor *deltas = NULL;
        if (weight != 0 || channel)
            TRY(gltf_attribute_open(primitive->reader,
                                    item_element(primitive->item, "targets", target), name,
                                    MIN(width, 3), width, selection, &deltas));
        for (size_t i = 0; deltas && weight != 0 && i < selection->count; i++) {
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

typedef struct attribute_name {
    char text[32];
} attribute_name;

static attribute_name uv_set_name(uint64_t set) {
    attribute_name name;
    snprintf(name.text, sizeof name.text, "TEXCOORD_%zu", (size_t)set);
    return name;
}

static photic_status read_uvs(primitive_reader *primitive, uint64_t set, float **uvs) {
    TRY(read_attribute(primitive, uv_set_name(set).text, 2, uvs));
    /* glTF's origin is the upper left. */
    for (size_t i = 0; *uvs && i < primitive->selection.count; i++)
        (*uvs)[2 * i + 1] = 1 - (*uvs)[2 * i + 1];
    return PHOTIC_OK;
}

static photic_status read_frames(primitive_reader *primitive, const gltf_material *material) {
    shape *shape = &primitive->shape;
    TRY(read_attribute(primitive, "NORMAL", 3, &shape->normals));
    if (shape->normals && material_needs_tangents(&material->material))
        TRY(read_attribute(primitive, "TANGENT", 4, &shape->tangents));
    return PHOTIC_OK;
}

/* Its positions and, for triangles, its normals and tangents. */
static photic_status read_posed(primitive_reader *primitive, const gltf_material *material) {
    TRY(read_positions(primitive));
    if (primitive->shape.kind == SHAPE_TRIANGLES)
        TRY(read_frames(primitive, material));
    const gltf_pose *pose = primitive->pose;
    if (pose->joints)
        TRY(gltf_apply_skin(primitive->reader, primitive->attributes, pose, &primitive->selection,
                            &primitive->shape));
    transform identity = transform_identity();
    bool is_scaled = !scalings_match(&pose->scaling, &identity);
    for (size_t i = 0; is_scaled && i < primitive->selection.count; i++)
        vertex_transform(&primitive->shape, i, &pose->scaling);
    return PHOTIC_OK;
}

static photic_status set_radii(gltf_reader *reader, shape *shape) {
    if (shape->kind == SHAPE_SPHERES)
        return points_set_radii(shape, reader->radius, reader->error);
    if (shape->kind == SHAPE_CAPSULES)
        return lines_set_radii(shape, reader->radius, gltf_model_size(reader), reader->error);
    return PHOTIC_OK;
}

/* Smoothing renumbers the vertices of a still mesh, which one that is read again cannot allow. */
static bool is_smoothed_in_each_pose(const primitive_reader *primitive) {
    return primitive->reader->smooth > 0 && primitive->pose->changes &&
           primitive->shape.kind == SHAPE_TRIANGLES && !item_has(primitive->attributes, "NORMAL");
}

static photic_status read_primitive(primitive_reader *primitive) {
    gltf_reader *reader = primitive->reader;
    shape *shape = &primitive->shape;
    TRY(gltf_read_topology(reader, primitive->item, shape, &primitive->selection));
    if (!shape->count)
        return reader->document.status;
    const gltf_material *material = gltf_material_of(reader, primitive->item);
    shape->material = material->index;
    if (is_smoothed_in_each_pose(primitive))
        TRY(gltf_separate_corners(reader, shape, &primitive->selection));
    TRY(read_posed(primitive, material));
    TRY(read_colors(primitive));
    for (int set = 0; shape->kind == SHAPE_TRIANGLES && set <= material->uses_uv_set[1]; set++)
        TRY(read_uvs(primitive, material->uv_sets[set], &shape->uvs[set]));
    vertices_tidy(shape);
    TRY(set_radii(reader, shape));
    return reader->document.status;
}

/* Takes over the selection. */
static photic_status remember(primitive_reader *primitive) {
    gltf_reader *reader = primitive->reader;
    gltf_deformed part = {primitive->item, primitive->selection, *primitive->pose,
                          (uint32_t)reader->scene->shapes.count,
                          is_smoothed_in_each_pose(primitive)};
    part.pose.joints = NULL;
    primitive->selection.vertices = NULL;
    bool kept = !part.selection.vertices || gltf_keep(reader, part.selection.vertices);
    return kept && ARRAY_PUSH(reader->playback.deformed, part) ? PHOTIC_OK
                                                               : FAIL_MEMORY(reader->error);
}

photic_status gltf_add_mesh(gltf_reader *reader, json_item item, const gltf_pose *pose,
                            gltf_mesh *mesh) {
    *mesh = (gltf_mesh){.first_shape = (uint32_t)reader->scene->shapes.count,
                        .material = -1,
                        .scaling = pose->scaling,
                        .read = true};
    item_require(item, "primitives");
    size_t count = item_count(item, "primitives");
    uint32_t faces = 0;
    for (size_t i = 0; i < count; i++) {
        primitive_reader primitive = {.reader = reader,
                                      .item = item_element(item, "primitives", i),
                                      .pose = pose,
                                      .shape.first_face = faces};
        primitive.attributes = item_child(primitive.item, "attributes");
        photic_status status = read_primitive(&primitive);
        if (status == PHOTIC_OK && primitive.shape.count && pose->changes)
            status = remember(&primitive);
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

static bool is_morphed(const primitive_reader *primitive, const char *name) {
    for (size_t i = 0;
         primitive->pose->animated_weights && i < item_count(primitive->item, "targets"); i++)
        if (item_has(item_element(primitive->item, "targets", i), name))
            return true;
    return false;
}

static photic_status deform(primitive_reader *primitive) {
    gltf_reader *reader = primitive->reader;
    shape *shape = &primitive->shape;
    const gltf_material *material = gltf_material_of(reader, primitive->item);
    TRY(read_posed(primitive, material));
    if (is_morphed(primitive, "COLOR_0"))
        TRY(read_colors(primitive));
    if (shape->kind == SHAPE_TRIANGLES &&
        is_morphed(primitive, uv_set_name(material->uv_sets[0]).text))
        TRY(read_uvs(primitive, material->uv_sets[0], &shape->uvs[0]));
    vertices_tidy(shape);
    for (size_t i = 0; shape->normals && i < 3 * (size_t)shape->vertex_count; i += 3)
        if (!vec3_is_finite(vec3_from_floats(shape->normals + i)))
            vec3_store_floats((vec3){0, 0, 0}, shape->normals + i);
    return reader->nodes[primitive->pose->node].reshapes ? set_radii(reader, shape) : PHOTIC_OK;
}

photic_status gltf_read_deformed(gltf_reader *reader, const gltf_deformed *part,
                                 const gltf_pose *pose, shape *posed) {
    const shape *stored = animation_shape(reader->playback.animation, part->shape);
    primitive_reader primitive = {.reader = reader,
                                  .item = part->primitive,
                                  .attributes = item_child(part->primitive, "attributes"),
                                  .pose = pose,
                                  .selection = part->selection,
                                  .shape = {.kind = stored->kind,
                                            .count = stored->count,
                                            .vertex_count = part->selection.count}};
    photic_status status = deform(&primitive);
    *posed = primitive.shape;
    return status;
}
