/* Single entries of a scene file, for programs and bindings that want its keys and defaults. */
#include "load/scene_file/reader.h"
#include "scene/camera.h"
#include "scene/check.h"

#include <string.h>

static photic_status open_entry(json_document *document, const char *json) {
    return json_document_parse(document, json, strlen(json));
}

/* `result` changes only on success. */
static photic_status close_entry(json_document *document, photic_status status, const void *parsed,
                                 void *result, size_t size) {
    TRY(json_document_close(document, status));
    memcpy(result, parsed, size);
    return PHOTIC_OK;
}

static photic_status parse_whole_camera(json_item at, photic_camera *camera) {
    TRY(parse_camera(at, (box3){0}, camera));
    if (!point_is_given(camera->eye) || !point_is_given(camera->target))
        return ITEM_FAIL(at, "give \"eye\" and \"target\", or \"camera_to_world\"");
    return item_locate(at, camera_check(camera, at.document->error));
}

photic_status photic_camera_parse(const char *json, const photic_settings *settings,
                                  photic_camera *camera, photic_error *error) {
    REQUIRE(json && settings && camera, error);
    json_document document = {.path = "camera", .error = error ? error : &(photic_error){0}};
    TRY(open_entry(&document, json));
    photic_camera parsed = unplaced_camera(settings);
    photic_status status = parse_whole_camera(json_root(&document), &parsed);
    return close_entry(&document, status, &parsed, camera, sizeof parsed);
}

photic_status photic_settings_parse(const char *json, photic_settings *settings,
                                    photic_error *error) {
    REQUIRE(json && settings, error);
    json_document document = {.path = "settings", .error = error ? error : &(photic_error){0}};
    TRY(open_entry(&document, json));
    photic_settings parsed = *settings;
    photic_status status = parse_settings(json_root(&document), &parsed);
    return close_entry(&document, status, &parsed, settings, sizeof parsed);
}

photic_status photic_light_parse(const char *json, photic_light *light, photic_error *error) {
    REQUIRE(json && light, error);
    json_document document = {.path = "light", .error = error ? error : &(photic_error){0}};
    TRY(open_entry(&document, json));
    photic_light parsed;
    photic_status status = parse_light(json_root(&document), &parsed);
    return close_entry(&document, status, &parsed, light, sizeof parsed);
}

photic_status photic_material_parse(const char *json, photic_material *material,
                                    photic_error *error) {
    REQUIRE(json && material, error);
    json_document document = {.path = "material", .error = error ? error : &(photic_error){0}};
    TRY(open_entry(&document, json));
    photic_material parsed;
    photic_status status = parse_material(json_root(&document), &parsed);
    return close_entry(&document, status, &parsed, material, sizeof parsed);
}
