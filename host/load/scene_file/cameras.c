#include "load/scene_file/reader.h"
#include "scene/camera.h"

static photic_status read_projection(json_item at, photic_camera *camera) {
    static const char *const keys[] = {[PHOTIC_FOV_Y] = "fov",
                                       [PHOTIC_FOV_X] = "fov_x",
                                       [PHOTIC_INTRINSICS] = "intrinsics",
                                       [PHOTIC_ORTHOGRAPHIC] = "height"};
    const char *chosen = NULL;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!item_has(at, keys[i]))
            continue;
        if (chosen)
            return ITEM_FAIL(at, "give \"%s\" or \"%s\", not both", chosen, keys[i]);
        chosen = keys[i];
        camera->projection = (photic_projection)i;
    }
    item_numbers(at, "intrinsics", COUNT_OF(camera->intrinsics), camera->intrinsics);
    return at.document->status;
}

/* A camera's `up` may lean with it, while the world's zenith does not. */
static vec3 nearest_axis(vec3 v) {
    if (fabs(v.y) >= fmax(fabs(v.x), fabs(v.z)))
        return (vec3){0, copysign(1, v.y), 0};
    return fabs(v.z) >= fabs(v.x) ? (vec3){0, 0, copysign(1, v.z)} : (vec3){copysign(1, v.x), 0, 0};
}

photic_status read_camera(scene_reader *reader, json_item at) {
    photic_camera camera = photic_camera_defaults();
    camera.eye[0] = camera.target[0] = NAN;
    const field fields[] = {
        {"eye", FIELD_VECTOR, camera.eye},        {"target", FIELD_VECTOR, camera.target},
        {"up", FIELD_VECTOR, camera.up},          {"fov", FIELD_NUMBER, &camera.fov},
        {"fov_x", FIELD_NUMBER, &camera.fov},     {"intrinsics", FIELD_OTHER, NULL},
        {"height", FIELD_LENGTH, &camera.height}, {"aperture", FIELD_NUMBER, &camera.aperture},
        {"focus", FIELD_LENGTH, &camera.focus},
    };
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    TRY(read_projection(at, &camera));
    if (reader->scene->cameras.count == 0)
        vec3_store(nearest_axis(vec3_from(camera.up)), reader->scene->settings.up);
    return item_locate(at, scene_add_partial_camera(reader->scene, &camera, at.document->error));
}
