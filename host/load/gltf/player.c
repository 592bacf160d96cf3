/* Plays an animation as edits of the scene. The reader lives on for that, with all its data read.
 */
#include "load/gltf/gltf.h"
#include "scene/access.h"
#include "scene/animation.h"

static photic_status deform_meshes(gltf_reader *reader) {
    gltf_pose pose = {.node = GLTF_NONE};
    photic_status status = PHOTIC_OK;
    for (size_t i = 0; status == PHOTIC_OK && i < reader->playback.deformed.count; i++) {
        const gltf_deformed *part = &reader->playback.deformed.items[i];
        if (part->pose.node != pose.node) {
            free(pose.joints);
            pose = part->pose;
            status = gltf_read_skin(reader, &pose);
        }
        if (status == PHOTIC_OK)
            status = gltf_deform_shape(reader, part, &pose);
    }
    free(pose.joints);
    return status;
}

static photic_status move_fittings(gltf_reader *reader) {
    gltf_move_camera(reader);
    if (gltf_move_lights(reader))
        scene_touch(reader->scene, ASPECT_LIGHTS);
    return PHOTIC_OK;
}

static photic_status pose_scene(gltf_reader *reader) {
    TRY(gltf_move_nodes(reader));
    TRY(gltf_move_objects(reader));
    TRY(deform_meshes(reader));
    return EDITING(reader->scene, reader->error, move_fittings(reader));
}

static photic_status pose_at(void *player, double seconds, photic_error *error) {
    gltf_reader *reader = player;
    reader->error = reader->document.error = error;
    reader->playback.time = seconds;
    return json_document_fault(&reader->document,
                               item_locate(json_root(&reader->document), pose_scene(reader)));
}

static void destroy(void *player) {
    gltf_close(player, PHOTIC_OK);
}

photic_status gltf_play(gltf_reader *reader) {
    gltf_playback *playback = &reader->playback;
    size_t count = gltf_count(&reader->document, "nodes"), key_count = 0;
    bool *moves = gltf_keep(reader, memory_allocate_zeroed(count + 1, sizeof *moves));
    char *path = gltf_keep(reader, text_duplicate(reader->document.path));
    if (!moves || !path)
        return gltf_close(reader, FAIL_MEMORY(reader->error));
    reader->document.path = path;
    reader->source = NULL;
    helper_stop(&reader->draco);
    helper_stop(&reader->meshopt);
    for (size_t i = 0; i < count; i++)
        moves[i] = reader->nodes[i].follows;
    for (size_t i = 0; i < playback->deformed.count; i++)
        moves[playback->deformed.items[i].pose.node] = true;
    double *keys = playback->keys.items;
    if (keys)
        qsort(keys, playback->keys.count, sizeof *keys, compare_doubles);
    for (size_t i = 0; keys && i < playback->keys.count; i++)
        if (i == 0 || keys[i] != keys[i - 1])
            keys[key_count++] = keys[i];
    scene_animation animation = {.player = reader,
                                 .pose = pose_at,
                                 .destroy = destroy,
                                 .duration = key_count ? keys[key_count - 1] : 0,
                                 .moves = moves,
                                 .object_count = count};
    return scene_animate(reader->scene, &animation, keys, key_count, reader->error);
}
