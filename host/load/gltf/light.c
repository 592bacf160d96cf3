/* KHR_lights_punctual. Exporters disagree about its units by factors of hundreds, and glTF has no
 * exposure. So the lights keep their ratios, and one common factor is found by metering the scene.
 */
#include "base/hash.h"
#include "load/gltf/gltf.h"
#include "scene/limits.h"

enum {
    METERED_INSTANCES = 128,
    METERED_SHAPES = 8, /* of one instance */
    POINTS_PER_SHAPE = 32
};

/* This share of the lit points gets less light than a white lamp of colour 1 gives. */
static const double metered_share = 0.8;

static void read_cone(json_item spot, photic_light *light) {
    static const double softest_edge = 0.999; /* the angles must differ */
    light->outer = fmin(item_number(spot, "outerConeAngle", M_PI / 4) / radians(1), 90);
    light->inner = fmax(
        0, fmin(item_number(spot, "innerConeAngle", 0) / radians(1), softest_edge * light->outer));
    if (!(light->outer > 0))
        item_report(spot, "a light's \"outerConeAngle\" must be above 0");
}

/* False if the node's scale leaves it no direction. */
static bool place_light(const transform *to_world, photic_light *light) {
    vec3 direction = vec3_normalize(vec3_scale(transform_column(to_world, 2), -1));
    vec3_store(transform_column(to_world, 3), light->position);
    if (light->type != PHOTIC_LIGHT_POINT && vec3_length(direction) > 0)
        vec3_store(direction, light->direction);
    return vec3_length(direction) > 0;
}

static photic_status add_light(gltf_reader *reader, json_item item, gltf_node *node) {
    static const char *const types[] = {[PHOTIC_LIGHT_POINT] = "point",
                                        [PHOTIC_LIGHT_SPOT] = "spot",
                                        [PHOTIC_LIGHT_DIRECTIONAL] = "directional",
                                        NULL};
    item_require(item, "type");
    photic_light light = photic_light_defaults((photic_light_type)item_choice(item, "type", types));
    double color[3] = {1, 1, 1};
    item_numbers(item, "color", 3, color);
    vec3 power =
        vec3_max(vec3_scale(vec3_from(color), item_number(item, "intensity", 1)), (vec3){0, 0, 0});
    vec3_store(power, light.color);
    bool is_placed = place_light(&node->to_world, &light) || node->moves;
    if (light.type == PHOTIC_LIGHT_SPOT)
        read_cone(item_child(item, "spot"), &light);
    double range = light.type == PHOTIC_LIGHT_DIRECTIONAL ? 0 : item_number(item, "range", 0);
    light.range = range > 0 && range <= LIMIT_MAGNITUDE ? range : 0;
    TRY(reader->document.status);
    if (vec3_largest(power) == 0 || !is_placed)
        return PHOTIC_OK;
    node->light = (uint32_t)reader->scene->lights.count + 1;
    return photic_scene_add_light(reader->scene, &light, reader->error);
}

/* The light that reaches a point, whatever stands in between, in its strongest channel. */
static double illuminance(const photic_scene *scene, vec3 point) {
    vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < scene->lights.count; i++) {
        const photic_light *light = &scene->lights.items[i];
        vec3 travel = vec3_sub(point, vec3_from(light->position));
        double cosine = vec3_dot(vec3_normalize(travel), vec3_from(light->direction));
        if (light->type == PHOTIC_LIGHT_SPOT && cosine < cos(radians(light->outer)))
            continue;
        double falloff = light->type == PHOTIC_LIGHT_DIRECTIONAL ? 1 : 1 / vec3_dot(travel, travel);
        if (light->range > 0)
            falloff *= fmax(1 - pow(vec3_length(travel) / light->range, 4), 0);
        sum = vec3_add_scaled(sum, vec3_from(light->color), falloff);
    }
    return vec3_largest(sum);
}

static double unit_hash(uint64_t seed) {
    return (double)(hash_mix(seed) >> 11) * 0x1p-53;
}

static vec3 sample_point(const shape *shape, uint64_t seed) {
    size_t primitive = (size_t)(unit_hash(3 * seed + 1) * shape->count);
    if (shape->kind != SHAPE_TRIANGLES)
        return shape_corner(shape, primitive, 0);
    const uint32_t *corners = shape->indices + 3 * primitive;
    double away = sqrt(unit_hash(3 * seed + 2)), along = unit_hash(3 * seed + 3);
    vec3 point = vec3_scale(shape_position(shape, corners[0]), 1 - away);
    point = vec3_add_scaled(point, shape_position(shape, corners[1]), away * along);
    return vec3_add_scaled(point, shape_position(shape, corners[2]), away * (1 - along));
}

/* Every shape has an equal vote, so that neither a vast floor nor a lamp's shade decides. Returns
 * the number of lit points. */
static size_t meter(const photic_scene *scene, double *readings) {
    size_t count = 0, instances = MIN(scene->instances.count, METERED_INSTANCES);
    uint64_t seed = 0;
    for (size_t i = 0; i < instances; i++) {
        const instance *placed = &scene->instances.items[i * scene->instances.count / instances];
        size_t shapes = MIN(placed->shape_count, METERED_SHAPES);
        for (size_t k = 0; k < shapes * POINTS_PER_SHAPE; k++) {
            size_t index = placed->first_shape + k % shapes * placed->shape_count / shapes;
            vec3 point = sample_point(&scene->shapes.items[index], seed++);
            readings[count] = illuminance(scene, transform_point(&placed->to_world, point));
            count += isnormal(readings[count]) != 0;
        }
    }
    return count;
}

static photic_status expose_lights(gltf_reader *reader) {
    photic_scene *scene = reader->scene;
    double *readings = memory_allocate((size_t)METERED_INSTANCES * METERED_SHAPES,
                                       POINTS_PER_SHAPE * sizeof *readings);
    if (!readings)
        return FAIL_MEMORY(reader->error);
    size_t count = meter(scene, readings);
    if (count) {
        qsort(readings, count, sizeof *readings, compare_doubles);
        double level = readings[(size_t)(metered_share * (double)count)];
        for (size_t i = 0; i < scene->lights.count; i++)
            for (int channel = 0; channel < 3; channel++)
                scene->lights.items[i].color[channel] /= level;
    } else {
        scene->lights.count = 0;
        omissions_add(&reader->left_out, "lights that reach nothing");
    }
    free(readings);
    return PHOTIC_OK;
}

photic_status gltf_add_lights(gltf_reader *reader) {
    json_document *document = &reader->document;
    json_item library = item_extension(json_root(document), "KHR_lights_punctual");
    size_t light_count = item_count(library, "lights");
    uint32_t node_count = library.json ? gltf_count(document, "nodes") : 0;

    for (uint32_t i = 0; i < node_count; i++) {
        json_item use = item_extension(gltf_entry(document, "nodes", i), "KHR_lights_punctual");
        uint32_t light = item_check_index(item_member(use, "light"), "lights", light_count);
        if (reader->nodes[i].shown && light != GLTF_NONE)
            TRY(add_light(reader, item_element(library, "lights", light), &reader->nodes[i]));
    }
    TRY(document->status);
    /* They are no statement that there are no others. */
    reader->scene->lights_given = false;
    return reader->scene->lights.count ? expose_lights(reader) : PHOTIC_OK;
}

void gltf_move_lights(gltf_reader *reader) {
    scene_animation *animation = reader->playback.animation;
    for (size_t i = 0; i < reader->playback.moving.count; i++) {
        const gltf_node *node = &reader->nodes[reader->playback.moving.items[i]];
        if (node->light && node->light <= animation->lights.count) {
            place_light(&node->to_world, &animation->lights.items[node->light - 1]);
            animation->moves_lights = true;
        }
    }
}
