/* Plays an animation as edits of the scene. The reader lives on for that, with all its data read.
 */
#include "load/common/smooth_edges.h"
#include "load/gltf/gltf.h"

static photic_status read_parts(gltf_reader *reader, const gltf_deformed *parts, size_t count,
                                gltf_pose *pose, shape *posed) {
    const gltf_node *node = &reader->nodes[pose->node];
    TRY(gltf_read_skin(reader, pose));
    for (size_t i = 0; i < count; i++) {
        pose->scaling = node->reshapes ? transform_compose(&node->scaling, &parts[i].pose.copy)
                                       : parts[i].pose.scaling;
        TRY(gltf_read_deformed(reader, &parts[i], pose, &posed[i]));
    }
    return PHOTIC_OK;
}

static photic_status store_parts(gltf_reader *reader, const gltf_deformed *parts, size_t count,
                                 shape *posed) {
    /* Those that are to be smoothed borrow their triangles meanwhile. */
    for (size_t i = 0; i < count; i++)
        if (parts[i].is_smoothed)
            posed[i].indices = animation_shape(reader->playback.animation, parts[i].shape)->indices;
    photic_status status = shapes_smooth_corners(posed, count, reader->smooth, reader->error);
    for (size_t i = 0; i < count; i++) {
        posed[i].indices = NULL;
        photic_geometry geometry = shape_as_geometry(&posed[i]);
        if (status == PHOTIC_OK)
            status = animation_deform(reader->playback.animation, parts[i].shape, &geometry,
                                      reader->error);
    }
    return status;
}

/* `parts` are all those of one node. */
static photic_status deform_node(gltf_reader *reader, const gltf_deformed *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!animation_shape(reader->playback.animation, parts[i].shape))
            return PHOTIC_OK; /* its object has been removed */
    shape *posed = memory_allocate_zeroed(count, sizeof *posed);
    if (!posed)
        return FAIL_MEMORY(reader->error);
    gltf_pose pose = parts->pose;
    photic_status status = read_parts(reader, parts, count, &pose, posed);
    if (status == PHOTIC_OK)
        status = store_parts(reader, parts, count, posed);
    for (size_t i = 0; i < count; i++)
        shape_release(&posed[i]);
    free(posed);
    free(pose.joints);
    return status;
}

static photic_status deform_meshes(gltf_reader *reader) {
    const gltf_deformed *parts = reader->playback.deformed.items;
    for (size_t first = 0, end = 0; first < reader->playback.deformed.count; first = end) {
        while (end < reader->playback.deformed.count &&
               parts[end].pose.node == parts[first].pose.node)
            end++;
        TRY(deform_node(reader, parts + first, end - first));
    }
    return PHOTIC_OK;
}

static photic_status pose_scene(gltf_reader *reader) {
    TRY(gltf_move_nodes(reader));
    gltf_move_objects(reader);
    gltf_move_camera(reader);
    gltf_move_lights(reader);
    return deform_meshes(reader);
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

photic_status gltf_mount_objects(gltf_reader *reader) {
    gltf_playback *playback = &reader->playback;
    if (!playback->plays)
        return PHOTIC_OK;
    TRY(animation_create(reader->scene, &playback->animation, reader->error));
    track *tracks = playback->animation->tracks;
    for (size_t i = 0; i < playback->animation->track_count; i++)
        tracks[i].moves = reader->nodes[i].follows;
    for (size_t i = 0; i < playback->deformed.count; i++)
        tracks[playback->deformed.items[i].pose.node].deforms = true;
    gltf_move_objects(reader);
    return animation_mount(playback->animation, reader->error);
}

photic_status gltf_play(gltf_reader *reader) {
    gltf_playback *playback = &reader->playback;
    size_t key_count = 0;
    char *path = gltf_keep(reader, text_duplicate(reader->document.path));
    if (!path)
        return gltf_close(reader, FAIL_MEMORY(reader->error));
    reader->document.path = path;
    reader->source = NULL;
    reader->scene = NULL; /* the animation may move to another */
    helper_stop(&reader->draco);
    helper_stop(&reader->meshopt);
    double *keys = playback->keys.items;
    if (keys)
        qsort(keys, playback->keys.count, sizeof *keys, compare_doubles);
    for (size_t i = 0; keys && i < playback->keys.count; i++)
        if (i == 0 || keys[i] != keys[i - 1])
            keys[key_count++] = keys[i];
    scene_animation *animation = playback->animation;
    animation->player = reader;
    animation->pose = pose_at;
    animation->destroy = destroy;
    animation->duration = key_count ? keys[key_count - 1] : 0;
    return animation_start(animation, keys, key_count, reader->error);
}
