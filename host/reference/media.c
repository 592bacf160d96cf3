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

/* Only the surface's own substance disperses. */
static double innermost_ior(ref_media media, const photic_material *material, double own) {
    return is_same(media.inside[0], material) ? own : media.inside[0] ? media.inside[0]->ior : 1;
}

ref_media ref_media_beyond(ref_media media, const photic_material *material, bool front,
                           bool is_shared, double band, double *ior) {
    double own = material->ior;
    if (material->type == PHOTIC_MATERIAL_PBR && material_is_solid_glass(material))
        own = fmax(own + (own - 1) * material->dispersion * band / 40, fmin(own, 1));
    *ior = front ? own : 1 / own;
    if (!material_is_solid_glass(material))
        return media;
    int place = 0;
    while (place < MOST_NESTED && !is_same(media.inside[place], material))
        place++;
    ref_media beyond = {{material, media.inside[0], media.inside[1], media.inside[2]}};
    if (!front)
        beyond = without(media, place);
    else if (is_shared)
        beyond = media, beyond.inside[0] = material;
    *ior = innermost_ior(beyond, material, own) /
           (!front && place == MOST_NESTED ? own : innermost_ior(media, material, own));
    return beyond;
}

vec3 ref_media_absorb(ref_media media, const photic_material *material, bool front,
                      double distance) {
    if (front && !media.inside[0])
        return (vec3){1, 1, 1};
    vec3 depth = vec3_scale(absorption_of(media.inside[0] ? media.inside[0] : material), distance);
    return (vec3){exp(-depth.x), exp(-depth.y), exp(-depth.z)};
}
