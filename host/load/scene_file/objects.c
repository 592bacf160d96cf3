#include "load/scene_file/reader.h"

/* Quarter turns are exact, so that walls meet and bounds are round numbers. */
static transform rotation_about(int axis, double degrees) {
    transform turn = transform_rotation((vec3){axis == 0, axis == 1, axis == 2}, radians(degrees));
    for (int row = 0; row < 3 && fmod(degrees, 90) == 0; row++)
        for (int column = 0; column < 3; column++)
            turn.m[row][column] = round(turn.m[row][column]);
    return turn;
}

static photic_status read_transform(const node *at, transform *result) {
    double scale[3] = {1, 1, 1};
    double degrees[3] = {0, 0, 0};
    double shift[3] = {0, 0, 0};
    const field fields[] = {{"scale", FIELD_TRIPLE, scale},
                            {"rotate", FIELD_VECTOR, degrees},
                            {"translate", FIELD_VECTOR, shift},
                            {"matrix", FIELD_OTHER, NULL}};
    TRY(node_fields(at, fields, COUNT_OF(fields)));
    node matrix = node_member(at, "matrix");
    if (matrix.value) {
        if (json_object_size(at->value) > 1)
            return FAIL_AT(at, "give \"matrix\" alone, without scale, rotate or translate");
        double rows[16];
        TRY(node_numbers(&matrix, rows, COUNT_OF(rows)));
        return node_locate(&matrix, transform_from_rows(rows, result, at->error));
    }
    *result = (transform){{{scale[0], 0, 0, 0}, {0, scale[1], 0, 0}, {0, 0, scale[2], 0}}};
    for (int axis = 0; axis < 3; axis++)
        if (degrees[axis] != 0) {
            transform turn = rotation_about(axis, degrees[axis]);
            *result = transform_compose(&turn, result);
        }
    for (int axis = 0; axis < 3; axis++)
        result->m[axis][3] = shift[axis];
    return PHOTIC_OK;
}

static photic_status find_material(const scene_reader *reader, const node *at, int32_t *material) {
    suggestion nearest = {0};
    TRY(node_expect(at, JSON_STRING, "a name from \"materials\""));
    if (!at->value)
        return PHOTIC_OK;
    nearest.wrong = json_string_value(at->value);
    json_t *index = json_object_get(reader->material_indices, nearest.wrong);
    if (index) {
        *material = (int32_t)json_integer_value(index);
        return PHOTIC_OK;
    }
    const char *name;
    json_object_foreach (reader->material_indices, name, index) {
        suggestion_offer(&nearest, name);
    }
    return suggestion_fail(&nearest, at, "material");
}

/* What every type of object has. */
static photic_status read_placement(scene_reader *reader, const node *at, instance *placement) {
    node name = node_member(at, "name");
    node material = node_member(at, "material");
    node moves = node_member(at, "transform");
    const char *text = NULL;
    *placement = (instance){.material = -1};
    TRY(node_text(&name, &text));
    TRY(find_material(reader, &material, &placement->material));
    TRY(read_transform(&moves, &placement->to_world));
    return node_locate(at, scene_add_object(reader->scene, text, &placement->object, at->error));
}

/* Takes over the shape. */
static photic_status place_shape(scene_reader *reader, const node *at, shape *shape) {
    instance placement;
    photic_status status = read_placement(reader, at, &placement);
    if (status != PHOTIC_OK) {
        shape_release(shape);
        return status;
    }
    shape->material = (uint32_t)MAX(placement.material, 0);
    placement.material = -1;
    placement.shape_count = 1;
    TRY(node_locate(at, scene_add_shape(reader->scene, shape, &placement.first_shape, at->error)));
    return node_locate(at, scene_add_instance(reader->scene, &placement, at->error));
}

#define COMMON_FIELDS                                                                              \
    {"type", FIELD_OTHER, NULL}, {"name", FIELD_OTHER, NULL}, {"material", FIELD_OTHER, NULL}, {   \
        "transform", FIELD_OTHER, NULL                                                             \
    }

static photic_status read_sphere_object(scene_reader *reader, const node *at) {
    double center[3] = {0, 0, 0};
    double radius = 1;
    const field fields[] = {
        COMMON_FIELDS, {"center", FIELD_VECTOR, center}, {"radius", FIELD_LENGTH, &radius}};
    TRY(node_fields(at, fields, COUNT_OF(fields)));
    shape sphere = {.kind = SHAPE_SPHERES,
                    .count = 1,
                    .positions = memory_duplicate(center, 3, sizeof *center),
                    .radii = memory_duplicate(&radius, 1, sizeof radius)};
    if (sphere.positions && sphere.radii)
        return place_shape(reader, at, &sphere);
    shape_release(&sphere);
    return FAIL_MEMORY(at->error);
}

static photic_status read_mesh_object(scene_reader *reader, const node *at) {
    static const field fields[] = {COMMON_FIELDS,      {.key = "vertices"}, {.key = "faces"},
                                   {.key = "normals"}, {.key = "uvs"},      {.key = "colors"}};
    TRY(node_fields(at, fields, COUNT_OF(fields)));
    shape mesh = {0};
    photic_status status = read_mesh(at, &mesh);
    if (status == PHOTIC_OK)
        return place_shape(reader, at, &mesh);
    shape_release(&mesh);
    return status;
}

static photic_status read_model_object(scene_reader *reader, const node *at) {
    double radius = 0;
    const field fields[] = {COMMON_FIELDS, {.key = "file"}, {"radius", FIELD_LENGTH, &radius}};
    TRY(node_fields(at, fields, COUNT_OF(fields)));
    TRY(node_require(at, "file"));
    instance placement;
    TRY(read_placement(reader, at, &placement));
    node file = node_member(at, "file");
    return place_model(reader, &file,
                       reader->options->radius > 0 ? reader->options->radius : radius, &placement);
}

photic_status read_object(scene_reader *reader, const node *at) {
    static const char *const types[] = {"sphere", "mesh", "model", NULL};
    static photic_status (*const readers[])(scene_reader *, const node *) = {
        read_sphere_object, read_mesh_object, read_model_object};
    TRY(node_expect(at, JSON_OBJECT, "an object in { }"));
    node type = node_member(at, "type");
    if (!type.value)
        return FAIL_AT(at, "\"type\" is missing: it is sphere, mesh or model");
    int choice = 0;
    TRY(node_choice(&type, types, &choice));
    return readers[choice](reader, at);
}
