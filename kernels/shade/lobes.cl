/* From a surface's material to the weights of its lobes under `path`. docs/shading.md defines the
 * model. */
#include "shade/layers.cl"

/* The lobes' weights for one viewer. The metal and the coat are both linear in Schlick's term, so
 * they make one reflecting lobe. A material's glass is either thin or solid. */
typedef struct bsdf {
    vec normal, diffuse;
    real diffuse_chance, reflect_chance, glass_chance; /* of sampling each lobe */
    truth is_rough, has_rough_glass;
    layers layers;
    /* The rest counts only where some chance other than diffuse_chance is above 0. */
    frame frame;   /* about the bent normal */
    vec to_viewer; /* in that frame */
    vec head_on, grazing;
    vec tint; /* what a solid lets in, or the weight of a thin wall */
    duo alpha;
    real solid, eta; /* eta is 0 for a thin wall */
    real bare;       /* the share of a solid that has no film */
    /* The reflecting lobe without layers or multiple scattering, for glints. */
    vec plain_head_on;
    real plain_grazing;
} bsdf;

INLINE real vec_mean(vec v) {
    return vec_dot(v, vec_all(1.0f / 3.0f));
}

/* Sets the roughness of `lanes`, and gives A, B and the albedo of a solid. */
INLINE vec prepare_facets(const __global float2 *tables, const surface *at, truth lanes,
                          const pbr *p, real clear, bsdf *b) {
    real alpha = square(saturate(p->roughness));
    b->alpha = duo_of(alpha, alpha);
    if (HAS(ANISOTROPY))
        b->alpha =
            duo_of(alpha + (1.0f - alpha) * square(at->anisotropy), at_least(alpha, SMOOTH_ALPHA));
    b->is_rough = lanes & (b->alpha.x >= SMOOTH_ALPHA);
    /* Glass that hardly bends light sends it straight on, however rough it is. */
    b->has_rough_glass = b->is_rough & (clear > 0.0f) & (fabs(b->eta - 1.0f) > 0.001f);
    b->bare = 1.0f - p->iridescence;
    truth is_frosted = b->has_rough_glass & (b->eta > 0.0f), is_untabled = all_if(false);
    if (HAS(ANISOTROPY))
        is_untabled |= b->is_rough & (at->anisotropy > 0.0f);
    if (HAS(GLASS))
        is_untabled |= is_frosted & at->is_nested;
    if (HAS(IRIDESCENCE))
        is_untabled |= is_frosted & (p->iridescence > 0.0f);
    duo facets = facet_albedo(tables, b->is_rough & !is_untabled, b->to_viewer.z, p->roughness);
    vec albedo = vec_of(facets.x, facets.y, 1.0f);
    if (some(is_frosted & !is_untabled)) {
        duo glass = table_albedo(tables, index_if(is_frosted, at->material.albedo_table),
                                 b->to_viewer.z, p->roughness);
        albedo.z = at->is_back ? glass.y : glass.x;
    }
    if (some(is_untabled)) {
        vec own;
        integrate_facets(&b->to_viewer, &b->alpha, some(is_frosted & is_untabled), b->eta, b->bare,
                         &own);
        albedo = vec_pick(is_untabled, own, albedo);
    }
    return vec_of(albedo.x, albedo.y, is_frosted ? albedo.z : (real)(1.0f));
}

/* How much more than the least a film lets through in each channel. glTF lets none, so that the
 * base does not show the opposite colour. Past 4% that would make the material dark. */
INLINE vec film_surplus(const pbr *p, vec reflected) {
    vec lost = vec_sub(vec_all(vec_largest(reflected) - 0.04f), reflected);
    return vec_scale(vec_of(at_least(lost.x, 0.0f), at_least(lost.y, 0.0f), at_least(lost.z, 0.0f)),
                     p->iridescence);
}

/* A solid's film reflects in place of the glass, and the glass gets what is left. */
INLINE void add_film_to_solid(const pbr *p, real share, real facet_albedo, bsdf *b) {
    vec gain = vec_mul(p->dielectric_film, vec_add_scaled(vec_all(1.0f), p->dielectric_film,
                                                          1.0f / facet_albedo - 1.0f));
    vec reflected = vec_scale(gain, facet_albedo);
    real left = at_least(1.0f - p->iridescence * vec_largest(reflected), 1e-6f);
    b->head_on = vec_add_scaled(b->head_on, gain, share * p->iridescence);
    b->grazing = vec_add_scaled(b->grazing, gain, share * p->iridescence);
    b->tint =
        vec_mul(b->tint, vec_add_scaled(vec_all(1.0f), film_surplus(p, reflected), 1.0f / left));
    b->solid *= left;
}

/* Turns the lobes' albedos into their chances. */
INLINE void set_chances(truth lanes, real reflect, real glass, bsdf *b) {
    real diffuse = at_least(vec_mean(b->diffuse), 0.0f), total = diffuse + reflect + glass;
    layers *l = &b->layers;
    real scale = 1.0f / at_least(HAS_LAYERS ? total + layers_chance(l) : total, 1e-30f);
    b->diffuse_chance = lanes ? diffuse * scale : b->diffuse_chance;
    b->reflect_chance = or_zero(lanes, reflect * scale);
    b->glass_chance = or_zero(lanes, glass * scale);
    if (HAS_LAYERS) {
        l->clearcoat_chance = or_zero(lanes, l->clearcoat_chance * scale);
        l->sheen_chance = or_zero(lanes, l->sheen_chance * scale);
        l->translucent_chance = or_zero(lanes, l->translucent_chance * scale);
    }
}

/* Fills in the lobes of `lanes`, given b's frame, viewer and eta. The others stay Lambertian. */
INLINE void prepare_lobes(const __global float2 *tables, const surface *at, truth lanes, pbr p,
                          bsdf *b) {
    real left = prepare_layers(tables, &p, b->to_viewer, &b->layers);
    real dielectric = (1.0f - p.metallic) * left, metallic = p.metallic * left;
    real clear = dielectric * p.transmission, solid = or_zero(b->eta > 0.0f, clear);
    vec albedo = prepare_facets(tables, at, lanes, &p, clear, b);
    real boost = 1.0f / albedo.x;
    vec f0 = with_film(&p, p.f0, p.dielectric_film);
    vec f90 = with_film(&p, vec_all(p.f90), p.dielectric_film);
    vec coat_boost = vec_add_scaled(vec_all(1.0f), f0, boost - 1.0f);
    vec coat_albedo =
        vec_mul(vec_add_scaled(vec_scale(f90, albedo.y), f0, albedo.x - albedo.y), coat_boost);
    real under = saturate(1.0f - vec_largest(coat_albedo));
    vec coat = vec_scale(coat_boost, dielectric - solid);
    vec metal_f0 = with_film(&p, p.color, p.metal_film);
    vec metal = vec_add_scaled(vec_all(metallic), metal_f0, metallic * (boost - 1.0f));
    b->head_on = vec_add(vec_mul(coat, f0), vec_mul(metal, metal_f0));
    if (GROUPED) {
        b->plain_head_on = vec_blend(p.f0, dielectric, p.color, metallic);
        b->plain_grazing = p.f90 * dielectric + metallic;
    }
    metal = vec_mul(metal, with_film(&p, vec_all(1.0f), p.metal_film));
    b->grazing =
        vec_of(metal.x + coat.x * f90.x, metal.y + coat.y * f90.y, metal.z + coat.z * f90.z);
    vec let_in =
        HAS(IRIDESCENCE) ? vec_add(vec_all(under), film_surplus(&p, coat_albedo)) : vec_all(under);
    vec body = vec_pick(lanes, vec_scale(let_in, dielectric - clear), vec_all(1.0f));
    b->diffuse = vec_mul(p.color, body);
    vec thin = vec_mul(p.color, vec_scale(vec_scale(let_in, clear - solid), boost));
    b->tint = p.color;
    b->solid = solid / albedo.z;
    if (HAS(IRIDESCENCE) && some((solid > 0.0f) & (p.iridescence > 0.0f)))
        add_film_to_solid(&p, solid, albedo.x, b);
    b->tint = vec_pick(b->eta > 0.0f, b->tint, thin);
    if (HAS(TRANSLUCENCY)) {
        b->layers.translucent = vec_scale(vec_mul(p.translucent_color, body), p.translucency);
        b->layers.translucent_chance = vec_mean(b->layers.translucent);
        b->diffuse = vec_scale(b->diffuse, 1.0f - p.translucency);
        b->normal = vec_pick(p.translucency > 0.0f, b->frame.z, b->normal);
    }
    set_chances(lanes, vec_mean(vec_blend(b->head_on, albedo.x - albedo.y, b->grazing, albedo.y)),
                solid + vec_mean(thin) * albedo.x, b);
}

INLINE void set_lambertian(vec normal, vec color, bsdf *b) {
    b->normal = normal, b->diffuse = color;
    b->diffuse_chance = 1.0f, b->reflect_chance = b->glass_chance = 0.0f;
    b->is_rough = b->has_rough_glass = all_if(false);
    set_no_layers(&b->layers);
}

INLINE void set_viewer(const surface *at, vec to_viewer, bsdf *b) {
    b->frame = frame_about(bent_normal(at, to_viewer));
    if (HAS(ANISOTROPY) && some(at->anisotropy > 0.0f)) {
        vec across = vec_or_zero(at->anisotropy > 0.0f, vec_cross(b->frame.z, at->grain));
        b->frame.y = vec_unit_or(across, b->frame.y);
        b->frame.x = vec_pick(at->anisotropy > 0.0f, vec_cross(b->frame.y, b->frame.z), b->frame.x);
    }
    b->to_viewer = above_horizon(into_frame(b->frame, to_viewer));
    if (HAS(CLEARCOAT))
        b->layers.clearcoat_normal =
            into_frame(b->frame, bend_normal(at, at->clearcoat_normal, to_viewer));
}

/* Shadow rays call it too, in a scene with glass. */
#if FEATURES & FEATURE_GLASS
#define SHARED_AMONG_GLASS SHARED
#else
#define SHARED_AMONG_GLASS INLINE
#endif

SHARED_AMONG_GLASS void bsdf_at(const scene *s, const __global float2 *tables, const surface *at,
                                vec to_viewer, bsdf *b) {
    set_lambertian(at->normal, at->color, b);
    truth lanes = has(at->material.flags, MATERIAL_HAS_FACETS);
    if (!some(lanes))
        return;
    set_viewer(at, to_viewer, b);
    b->eta = or_zero(!has(at->material.flags, MATERIAL_THIN), eta_at(s, at));
    prepare_lobes(tables, at, lanes, pbr_at(s, at), b);
}
