/* A surface's Blinn-Phong terms. docs/shading.md gives the look of pbr materials. */
#include "surface.cl"

typedef struct phong {
    float3 ambient, diffuse, specular, reflection, transmission;
    float shininess;
} phong;

INLINE phong phong_from_pbr(pbr p) {
    float polish = greater(1.0f - 2.5f * p.roughness, 0.0f);
    float dielectric = 1.0f - p.metallic, clear = dielectric * p.transmission;
    phong terms;
    terms.diffuse = p.color * (dielectric - clear + p.metallic * 0.6f * (1.0f - 0.75f * polish));
    terms.ambient = terms.diffuse;
    float alpha2 = greater(square(square(p.roughness)), 1e-4f);
    terms.shininess = lesser(greater(2.0f / alpha2 - 2.0f, 2.0f), 1000.0f);
    terms.specular = dielectric * lesser(1.0f + terms.shininess / 8.0f, 20.0f) * p.f0 +
                     p.metallic * lesser(0.3f + terms.shininess / 64.0f, 1.5f) * p.color;
    terms.reflection = polish * (0.75f * p.metallic * p.color + clear * p.f0);
    terms.transmission = p.color * clear * (1.0f - p.f0);
    return terms;
}

INLINE phong phong_at(const scene *s, const surface *at) {
    const __global material_record *m = at->material;
    phong terms;
    if (m->flags & MATERIAL_PBR) {
        terms = phong_from_pbr(pbr_at(s, at));
    } else {
        terms.ambient = load3(m->ambient) * at->tint.xyz;
        terms.diffuse = surface_color(at);
        terms.specular = load3(m->specular) * map_color(s, m, MAP_SPECULAR_COLOR, at->coordinates);
        terms.reflection = load3(m->reflection);
        terms.transmission = load3(m->transmission);
        terms.shininess = m->shininess;
    }
    if (has_map(m, MAP_OCCLUSION))
        terms.ambient *=
            1.0f + m->occlusion_strength * (map_value(s, m, MAP_OCCLUSION, at->coordinates) - 1.0f);
    return terms;
}
