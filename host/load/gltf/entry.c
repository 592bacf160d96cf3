/* The top-level lists of a glTF file, and the indices by which their entries refer to each other.
 */
#include "load/gltf/gltf.h"

void *gltf_keep(gltf_reader *reader, void *block) {
    if (block && ARRAY_PUSH(reader->blocks, block))
        return block;
    free(block);
    return NULL;
}

photic_status gltf_close(gltf_reader *reader, photic_status status) {
    status = json_document_close(&reader->document, status);
    helper_stop(&reader->draco);
    helper_stop(&reader->meshopt);
    textures_release(&reader->textures);
    for (size_t i = 0; i < reader->blocks.count; i++)
        free(reader->blocks.items[i]);
    free(reader->blocks.items);
    free(reader->payloads.items);
    free(reader->playback.keys.items);
    free(reader->playback.deformed.items);
    free(reader->playback.moving.items);
    free(reader);
    return status;
}

uint32_t gltf_count(json_document *document, const char *list) {
    return (uint32_t)item_count(json_root(document), list);
}

json_item gltf_entry(json_document *document, const char *list, uint32_t index) {
    return item_element(json_root(document), list, index);
}

json_item item_extension(json_item item, const char *name) {
    return item_child(item_child(item, "extensions"), name);
}

uint32_t item_check_index(json_item item, const char *what, size_t limit) {
    size_t index = item_size(item, NULL, SIZE_MAX);
    if (index >= limit && item.json)
        item_report(item, "it refers to %s[%zu], but there are only %zu", what, index, limit);
    return index < limit ? (uint32_t)index : GLTF_NONE;
}

uint32_t item_index(json_item item, const char *key, const char *list) {
    item = item_member(item, key);
    return item.json ? item_check_index(item, list, gltf_count(item.document, list)) : GLTF_NONE;
}

json_item item_follow(json_item item, const char *key, const char *list) {
    uint32_t index = item_index(item, key, list);
    if (index != GLTF_NONE)
        return gltf_entry(item.document, list, index);
    item.json = NULL;
    return item;
}
