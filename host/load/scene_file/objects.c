#include "load/common/suggestion.h"
#include "load/scene_file/reader.h"

/* Quarter turns are exact, so that walls meet and bounds are round numbers. */
static transform rotation_about(int axis, double degrees) {
    transform turn = transform_rotation((vec3){axis == 0, axis == 1, axis == 2}, radians(degrees));
    for (int row = 0; row < 3 && fmod(degrees, 90) == 0; row++)
        for (int column = 0; column < 3; column++)
            turn.m[row][column] = round(turn.m[row][column]);
    return turn;
}

static photic_status read_transform(json_item at, transform *result) {
    double scale[3] = {1, 1, 1};
    double degrees[3] = {0, 0, 0};
    double shift[3] = {0, 0, 0};
    const field fields[] = {{"scale", FIELD_TRIPLE, scale},
                            {"rotate", FIELD_VECTOR, degrees},
                            {"translate", FIELD_VECTOR, shift},
                            {"matrix", FIELD_OTHER, NULL}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    json_item matrix = item_member(at, "matrix");
    if (matrix.json) {
        if (json_member_count(at.json) > 1)
            return ITEM_FAIL(at, "give \"matrix\" alone, without scale, rotate or translate");
        double rows[16] = {0};
        item_numbers(matrix, NULL, COUNT_OF(rows), rows);
        return item_locate(matrix, transform_from_rows(rows, result, at.document->error));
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

static photic_status find_material(const scene_reader *reader, json_item at, int32_t *material) {
    suggestion nearest = {.wrong = item_string(at, NULL, NULL)};
    if (!nearest.wrong)
        return at.document->status;
    const name_table *known = &reader->material_indices;
    int64_t number = name_table_find(known, (text_span){nearest.wrong, at.json->count}, 0);
    if (number >= 0) {
        *material = (int32_t)known->names.items[number].value;
        return PHOTIC_OK;
    }
    for (size_t i = 0; i < known->names.count; i++)
        suggestion_offer(&nearest, known->names.items[i].name.start);
    return item_locate(at, suggestion_fail(&nearest, "material", at.document->error));
}

/* What every type of object has. */
static photic_status read_placement(scene_reader *reader, json_item at, instance *placement) {
    const char *text = item_string(at, "name", NULL);
    *placement = (instance){.material = -1};

    TRY(find_material(reader, item_member(at, "material"), &placement->material));
    TRY(read_transform(item_member(at, "transform"), &placement->to_world));
    return item_locate(
        at, scene_add_object(reader->scene, text, &placement->object, at.document->error));
}

/* Takes over the shape. */
static photic_status place_shape(scene_reader *reader, json_item at, shape *shape) {
    instance placement;
    photic_status status = read_placement(reader, at, &placement);
    if (status != PHOTIC_OK) {
        shape_release(shape);
        return status;
    }
    shape->material = (uint32_t)MAX(placement.material, 0);
    placement.material = -1;
    placement.shape_count = 1;
    TRY(item_locate(
        at, scene_add_shape(reader->scene, shape, &placement.first_shape, at.document->error)));
    return item_locate(at, scene_add_instance(reader->scene, &placement, at.document->error));
}

#define COMMON_FIELDS                                                                              \
    {"type", FIELD_OTHER, NULL}, {"name", FIELD_OTHER, NULL}, {"material", FIELD_OTHER, NULL}, {   \
        "transform", FIELD_OTHER, NULL                                                             \
    }

static photic_status place_solid(scene_reader *reader, json_item at, shape_kind kind,
                                 const double *corners, double radius) {
    shape solid = {
        .kind = kind,
        .count = 1,
        .positions = memory_duplicate(corners, SHAPE_KIND_FACTS[kind].corners, 3 * sizeof *corners),
        .radii = memory_duplicate(&radius, 1, sizeof radius)};
    if (solid.positions && solid.radii)
        return place_shape(reader, at, &solid);
    shape_release(&solid);
    return FAIL_MEMORY(at.document->error);
}

static photic_status read_sphere_object(scene_reader *reader, json_item at) {
    double center[3] = {0, 0, 0};
    double radius = 1;
    const field fields[] = {
        COMMON_FIELDS, {"center", FIELD_VECTOR, center}, {"radius", FIELD_LENGTH, &radius}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    return place_solid(reader, at, SHAPE_SPHERES, center, radius);
}

static photic_status read_capsule_object(scene_reader *reader, json_item at) {
    double ends[6] = {0};
    double radius = 1;
    const field fields[] = {COMMON_FIELDS,
                            {"start", FIELD_VECTOR, ends},
                            {"end", FIELD_VECTOR, ends + 3},
                            {"radius", FIELD_LENGTH, &radius}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    item_require(at, "start");
    item_require(at, "end");
    return place_solid(reader, at, SHAPE_CAPSULES, ends, radius);
}

static photic_status read_mesh_object(scene_reader *reader, json_item at) {
    static const field fields[] = {COMMON_FIELDS,      {.key = "vertices"}, {.key = "faces"},
                                   {.key = "normals"}, {.key = "uvs"},      {.key = "colors"}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    shape mesh = {0};
    photic_status status = read_mesh(at, &mesh);
    if (status == PHOTIC_OK)
        return place_shape(reader, at, &mesh);
    shape_release(&mesh);
    return status;
}

static photic_status read_model_object(scene_reader *reader, json_item at) {
    static const char *const styles[] = {"spheres", "sticks", NULL};
    static const char *const hidden[] = {"nothing", "water", NULL};
    photic_depiction own = {0};
    double radius = 0;
    const field fields[] = {
        COMMON_FIELDS,       {.key = "file"},        {"radius", FIELD_LENGTH, &radius},
        {.key = "style"},    {.key = "hide"},        {"assembly", FIELD_BOOL, &own.assembly},
        {.key = "color_by"}, {.key = "color_range"}, {"smooth", FIELD_NUMBER, &own.smooth}};
    own.style = (photic_style)item_choice(at, "style", styles);
    own.hide = (photic_hide)item_choice(at, "hide", hidden);
    own.color_by = item_string(at, "color_by", NULL);
    item_numbers(at, "color_range", 2, own.color_range);
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    item_require(at, "file");
    instance placement;
    TRY(read_placement(reader, at, &placement));
    /* The caller's choices override the file's. */
    photic_load_options options = *reader->options;
    photic_depiction *chosen = &options.depiction;
    options.camera = NULL;
    options.radius = options.radius > 0 ? options.radius : radius;
    chosen->style = chosen->style ? chosen->style : own.style;
    chosen->hide = chosen->hide ? chosen->hide : own.hide;
    chosen->assembly |= own.assembly;
    chosen->color_by = chosen->color_by ? chosen->color_by : own.color_by;
    if (chosen->color_range[0] == 0 && chosen->color_range[1] == 0)
        memcpy(chosen->color_range, own.color_range, sizeof own.color_range);
    chosen->smooth = chosen->smooth != 0 ? chosen->smooth : own.smooth;
    return place_model(reader, at, &options, &placement);
}

photic_status read_object(scene_reader *reader, json_item at) {
    static const char *const types[] = {"sphere", "capsule", "mesh", "model", NULL};
    static photic_status (*const readers[])(scene_reader *, json_item) = {
        read_sphere_object, read_capsule_object, read_mesh_object, read_model_object};
    if (!item_has(item_child(at, NULL), "type"))
        return ITEM_FAIL(at, "\"type\" is missing: it is sphere, capsule, mesh or model");
    return readers[item_choice(at, "type", types)](reader, at);
}
