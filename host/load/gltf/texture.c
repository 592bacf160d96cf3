/* Textures: their images, samplers, coordinate sets and transforms. */
#include "load/gltf/gltf.h"

enum {
    FILTER_NEAREST = 9728,
    WRAP_REPEAT = 10497,
    WRAP_CLAMP = 33071,
    WRAP_MIRROR = 33648
};

static photic_wrap read_wrap(json_item sampler, const char *key) {
    size_t code = item_size(sampler, key, WRAP_REPEAT);
    if (code == WRAP_CLAMP)
        return PHOTIC_CLAMP;
    if (code == WRAP_MIRROR)
        return PHOTIC_MIRROR;
    if (code != WRAP_REPEAT)
        item_report(sampler, "\"%s\" cannot be %zu", key, code);
    return PHOTIC_REPEAT;
}

/* KHR_texture_transform scales, turns and moves coordinates whose v runs down. Ours runs up, so the
 * result is that transform between two flips v -> 1 - v. */
static void read_transform(json_item item, float transform[6]) {
    double offset[2] = {0, 0}, scale[2] = {1, 1}, angle = item_number(item, "rotation", 0);
    item_numbers(item, "offset", 2, offset);
    item_numbers(item, "scale", 2, scale);
    double u_by_v = sin(angle) * scale[1], v_by_v = cos(angle) * scale[1];
    transform[0] = (float)(cos(angle) * scale[0]);
    transform[1] = (float)-u_by_v;
    transform[2] = (float)(offset[0] + u_by_v);
    transform[3] = (float)(sin(angle) * scale[0]);
    transform[4] = (float)v_by_v;
    transform[5] = (float)(1 - v_by_v - offset[1]);
}

/* Gives TEXCOORD_`set` one of a shape's two sets. False if others have both. */
static bool claim_uv_set(gltf_material *material, uint64_t set, uint32_t *slot) {
    if (material->uv_sets[0] == set || material->uv_sets[1] == set)
        *slot = material->uv_sets[0] != set;
    else if (!material->uses_uv_set[0] || !material->uses_uv_set[1])
        *slot = !material->uses_uv_set[1];
    else
        return false;
    material->uv_sets[*slot] = set;
    material->uses_uv_set[*slot] = true;
    return true;
}

static photic_status request_image(gltf_reader *reader, json_item image, int32_t *ticket) {
    int32_t *known = &reader->image_tickets[image.index];
    if (*known) {
        *ticket = *known - 1;
        return PHOTIC_OK;
    }
    char place[32];
    snprintf(place, sizeof place, "images[%u]", image.index);
    const char *name = item_string(image, "name", place);
    if (item_has(image, "uri")) {
        TRY(gltf_uri_request_texture(reader, image, name, ticket));
    } else {
        gltf_bytes bytes;
        TRY(gltf_view(reader, image, &bytes));
        TRY(textures_request_bytes(&reader->textures, bytes.data, bytes.size, name, ticket,
                                   reader->error));
    }
    *known = *ticket + 1;
    return PHOTIC_OK;
}

photic_status gltf_read_map(gltf_reader *reader, json_item info, photic_map map, uint32_t channel,
                            gltf_material *material) {
    if (!info.json)
        return reader->document.status;
    item_require(info, "index");
    json_item entry = item_follow(info, "index", "textures");
    json_item image = item_follow(entry, "source", "images");
#ifdef PHOTIC_WEBP_LIBRARY
    json_item webp = item_follow(item_extension(entry, "EXT_texture_webp"), "source", "images");
    image = webp.json ? webp : image;
#endif
    json_item sampler = item_follow(entry, "sampler", "samplers");
    json_item transform = item_extension(info, "KHR_texture_transform");
    uint64_t set = item_size(transform, "texCoord", item_size(info, "texCoord", 0));

    photic_texture *texture = &material->material.maps[map];
    texture->channel = channel;
    texture->wrap[0] = read_wrap(sampler, "wrapS");
    texture->wrap[1] = read_wrap(sampler, "wrapT");
    texture->nearest = item_size(sampler, "magFilter", 0) == FILTER_NEAREST;
    if (transform.json)
        read_transform(transform, texture->transform);
    TRY(reader->document.status);
    if (!image.json)
        omissions_add(&reader->left_out, "textures without a PNG, JPEG or WebP image");
    else if (!claim_uv_set(material, set, &texture->uv_set))
        omissions_add(&reader->left_out, "maps on a material's third set of texture coordinates");
    else
        TRY(request_image(reader, image, &texture->image));
    textures_note_use(&reader->textures, texture->image, map);
    return PHOTIC_OK;
}
