#include "reference/media.h"

#include "scene/material.h"

static vec3 absorption_of(const photic_material *material) {
    bool absorbs = material->type == PHOTIC_MATERIAL_PBR && !material->thin_walled;
    return absorbs ? vec3_from_floats(material->absorption) : (vec3){0};
}

static bool is_same(const photic_material *a, const photic_material *b) {
    return a && a->ior == b->ior && vec3_length(vec3_sub(absorption_of(a), absorption_of(b))) == 0;
}

static ref_media without(ref_media media, int place) {
    for (; place < MOST_NESTED; place++)
        media.inside[place] = place + 1 < MOST_NESTED ? media.inside[place + 1] : NULL;
    return media;
}

static double innermost_ior(ref_media media) {
    return media.inside[0] ? media.inside[0]->ior : 1;
}

ref_media ref_media_beyond(ref_media media, const photic_material *material, bool front,
                           double *ior) {
    *ior = front ? material->ior : 1.0 / material->ior;
    if (!material_is_solid_glass(material))
        return media;
    int place = 0;
    while (place < MOST_NESTED && !is_same(media.inside[place], material))
        place++;
    ref_media beyond = {{material, media.inside[0], media.inside[1], media.inside[2]}};
    if (!front)
        beyond = without(media, place);
    else if (place == 1)
        beyond = without(media, 0);
    *ior = innermost_ior(beyond) /
           (!front && place == MOST_NESTED ? material->ior : innermost_ior(media));
    return beyond;
}

vec3 ref_media_absorb(ref_media media, const photic_material *material, bool front,
                      double distance) {
    if (front && !media.inside[0])
        return (vec3){1, 1, 1};
    vec3 depth = vec3_scale(absorption_of(media.inside[0] ? media.inside[0] : material), distance);
    return (vec3){exp(-depth.x), exp(-depth.y), exp(-depth.z)};
}
