/* Reads glTF 2.0, as JSON or GLB. */
#include "load/gltf/gltf.h"

#include <string.h>

static bool is_supported(const char *extension) {
    static const char *const supported[] = {"EXT_mesh_gpu_instancing",
                                            "EXT_meshopt_compression",
                                            "EXT_texture_webp",
                                            "KHR_draco_mesh_compression",
                                            "KHR_lights_punctual",
                                            "KHR_materials_anisotropy",
                                            "KHR_materials_clearcoat",
                                            "KHR_materials_diffuse_transmission",
                                            "KHR_materials_dispersion",
                                            "KHR_materials_emissive_strength",
                                            "KHR_materials_ior",
                                            "KHR_materials_iridescence",
                                            "KHR_materials_pbrSpecularGlossiness",
                                            "KHR_materials_sheen",
                                            "KHR_materials_specular",
                                            "KHR_materials_transmission",
                                            "KHR_materials_unlit",
                                            "KHR_materials_variants",
                                            "KHR_materials_volume",
                                            "KHR_mesh_quantization",
                                            "KHR_node_visibility",
                                            "KHR_texture_transform",
                                            "KHR_xmp_json_ld" /* metadata only */};
    for (size_t i = 0; i < COUNT_OF(supported); i++)
        if (strcmp(extension, supported[i]) == 0)
            return true;
    return false;
}

/* Without one of these, a model still has its whole shape. */
static bool is_about_appearance(const char *extension) {
    static const char *const topics[] = {"_material",  "_texture", "_light",
                                         "_technique", "_packing", "_animation_pointer"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        found |= strstr(extension, topics[i]) != NULL;
    return found;
}

static void list_unsupported(json_item root, const char *key, omissions *of_appearance,
                             omissions *others) {
    for (size_t i = 0; i < item_count(root, key); i++) {
        const char *name = item_string(item_at(item_member(root, key), i), NULL, NULL);
        if (name && !is_supported(name))
            omissions_add(is_about_appearance(name) ? of_appearance : others, name);
    }
}

static photic_status check_requirements(gltf_reader *reader) {
    json_item root = json_root(&reader->document), asset = item_child(root, "asset");
    const char *version = item_string(asset, "version", NULL);
    if (!version)
        return ITEM_FAIL(root, "not a glTF file: it has no \"asset\" with a \"version\"");
    const char *needed = strncmp(version, "2.", 2) == 0 || strcmp(version, "2") == 0
                             ? item_string(asset, "minVersion", "2.0")
                             : version;
    if (strcmp(needed, "2.0") != 0)
        return ITEM_FAIL(root, "this is glTF version %s; only version 2.0 can be read", needed);
    omissions lacking = {0};
    list_unsupported(root, "extensionsRequired", &reader->left_out, &lacking);
    if (lacking.text[0])
        return ITEM_FAIL(root, "it requires %s, which photic does not support", lacking.text);
    list_unsupported(root, "extensionsUsed", &reader->left_out, &reader->left_out);
    return reader->document.status;
}

/* A file of bare meshes is a library of parts. Each gets a node, so that there is a picture. */
static photic_status add_missing_nodes(gltf_reader *reader) {
    const json_value *root = reader->document.tree.root;
    if (json_find(root, "nodes") || json_find(root, "scenes"))
        return PHOTIC_OK;
    uint32_t count = gltf_count(&reader->document, "meshes");
    char *text =
        gltf_keep(reader, memory_allocate((size_t)count + 1, sizeof ",{'mesh':4294967295}"));
    if (!text)
        return FAIL_MEMORY(reader->error);
    char *end = stpcpy(text, "{\"nodes\":[");
    for (uint32_t i = 0; i < count; i++)
        end += sprintf(end, "%s{\"mesh\":%u}", i ? "," : "", i);
    end = stpcpy(end, "]}");
    return json_document_parse(&reader->document, text, (size_t)(end - text));
}

/* Zeroed room for each entry of a top-level array, and for one more. */
static void *allocate_table(gltf_reader *reader, const char *list, size_t size) {
    size_t count = item_count(json_root(&reader->document), list);
    return gltf_keep(reader, memory_allocate_zeroed(count + 1, size));
}

static photic_status allocate_tables(gltf_reader *reader) {
    reader->buffers = allocate_table(reader, "buffers", sizeof *reader->buffers);
    reader->views = allocate_table(reader, "bufferViews", sizeof *reader->views);
    reader->accessors = allocate_table(reader, "accessors", sizeof *reader->accessors);
    reader->nodes = allocate_table(reader, "nodes", sizeof *reader->nodes);
    reader->meshes = allocate_table(reader, "meshes", sizeof *reader->meshes);
    reader->materials = allocate_table(reader, "materials", sizeof *reader->materials);
    reader->image_tickets = allocate_table(reader, "images", sizeof *reader->image_tickets);
    reader->position_users = allocate_table(reader, "accessors", sizeof *reader->position_users);
    if (!reader->position_users || !reader->buffers || !reader->views || !reader->accessors ||
        !reader->nodes || !reader->meshes || !reader->materials || !reader->image_tickets)
        return FAIL_MEMORY(reader->error);
    return reader->document.status;
}

static void mark_used_materials(gltf_reader *reader, json_item node) {
    json_item mesh = item_follow(node, "mesh", "meshes");
    if (!mesh.json || reader->meshes[mesh.index].used)
        return;
    reader->meshes[mesh.index].used = true;
    for (size_t i = 0; i < item_count(mesh, "primitives"); i++)
        gltf_material_of(reader, item_element(mesh, "primitives", i))->used = true;
}

/* Every node is an object, shown or not, so that an object's id is its node's index. */
static photic_status add_objects(gltf_reader *reader) {
    json_document *document = &reader->document;
    uint32_t count = gltf_count(document, "nodes");
    for (uint32_t i = 0; i < count; i++) {
        json_item node = gltf_entry(document, "nodes", i);
        if (reader->nodes[i].shown)
            mark_used_materials(reader, node);
        const char *name = item_string(node, "name", NULL);
        TRY(document->status);
        TRY(scene_add_object(reader->scene, name, NULL, reader->error));
    }
    TRY(gltf_add_materials(reader));
    for (uint32_t i = 0; i < count; i++) {
        json_item node = gltf_entry(document, "nodes", i);
        if (reader->nodes[i].shown && item_has(node, "mesh"))
            TRY(gltf_add_instances(reader, node));
    }
    return PHOTIC_OK;
}

static photic_status read_document(gltf_reader *reader) {
    TRY(check_requirements(reader));
    TRY(add_missing_nodes(reader));
    TRY(allocate_tables(reader));
    TRY(gltf_choose_variant(reader));
    TRY(gltf_open_animation(reader));
    TRY(gltf_place_nodes(reader));
    TRY(gltf_check_totals(reader));
    TRY(add_objects(reader));
    TRY(gltf_mount_objects(reader));
    scene_measure(reader->scene);
    if (reader->scene->instances.count) {
        TRY(gltf_add_camera(reader));
        TRY(gltf_add_lights(reader));
    }
    omissions_report(&reader->left_out, reader->source);
    return reader->document.status;
}

photic_status gltf_read(model_source *source, photic_scene *scene, photic_error *error) {
    gltf_reader *reader = memory_allocate(1, sizeof *reader);
    if (!reader)
        return FAIL_MEMORY(error);
    *reader = (gltf_reader){.document = {.path = source->path, .error = error, .lenient = true},
                            .source = source,
                            .scene = scene,
                            .radius = source->radius,
                            .smooth = source->depiction.smooth,
                            .error = error};
    photic_status status = gltf_parse(reader);
    if (status == PHOTIC_OK)
        status = item_locate(json_root(&reader->document), read_document(reader));
    return status == PHOTIC_OK && reader->playback.plays ? gltf_play(reader)
                                                         : gltf_close(reader, status);
}
