#include "reference/witness.h"

#include "scene/material.h"

static bool absorbs(const photic_material *material) {
    return material && vec3_largest(vec3_from_floats(material->absorption)) > 0;
}

static bool needs_media(const ref_hit *hit, const photic_material *material) {
    const photic_material *const *inside = hit->history.media.inside;
    if (!material || !material_is_solid_glass(material))
        return inside[0] && (absorbs(inside[0]) || absorbs(material));
    return inside[0] && (hit->front || inside[1] || inside[0] != material);
}

static void raise_flag(_Atomic bool *flag, bool is_due) {
    if (is_due && !*flag)
        *flag = true;
}

void ref_witness_hit(witness *seen, const ref_world *world, const ref_hit *hit, bool is_veil) {
    if (!seen)
        return;
    const photic_material *material = hit->placement ? hit->placement->material : NULL;
    if (material)
        raise_flag(&seen->materials[material - world->scene->materials.items], true);
    raise_flag(&seen->crosses_veil, is_veil);
    raise_flag(&seen->needs_media, needs_media(hit, material));
}
