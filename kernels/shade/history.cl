/* What a ray has come through, in one word: the solids that it is inside, and some flags. A scene
 * without glass or veils has no use for it. docs/shading.md gives the rules. */
#include "shade/camera.cl"
#include "shade/surface.cl"

#define HAS_HISTORY (HAS(GLASS) | HAS(VEILS))

/* The innermost medium is in the lowest bits, and the oldest of five is forgotten. */
#define MEDIA_MASK ((1U << 4 * MEDIUM_BITS) - 1)
#define SEES_BACKDROP 0x1000000U /* it has only gone through things since it left the camera */
#define BEHIND_VEIL 0x2000000U   /* the camera saw through the back of one */
#define UNGUIDED 0x4000000U      /* it has met nothing that the camera can see */
#define SPLIT 0x8000000U         /* dispersion has left it one channel */
#define SPREAD_SHIFT 28          /* the bits from here up say how much rough glass has blurred it */
#define FRESH_HISTORY (SEES_BACKDROP | UNGUIDED)

INLINE truth sees_backdrop(whole history, truth from_camera) {
    return HAS(GLASS) ? has(history, SEES_BACKDROP) : from_camera;
}

INLINE truth is_behind_veil(whole history) {
    return has(history, HAS(VEILS) ? BEHIND_VEIL : 0);
}

/* ---- Veils ---- */

/* Among veils, a walk finds hidden backs too, and leaves them to the functions below. */
INLINE lane_set skipping_backs(lane_set from_camera) {
    return HAS(VEILS) ? 0 : from_camera;
}

/* Where a ray behind a veil meets the front of one that the camera cannot see either. */
INLINE truth is_unseen_veil(view v, whole history, const surface *at) {
    vec to_eye = vec_add_scaled(vec_load(v->eye), at->position, -v->eye[3]);
    return is_behind_veil(history) & has(at->part_flags, PART_VEIL) & !at->is_back &
           (vec_dot(at->geometric, to_eye) < 0.0f);
}

/* Clears the alpha of surfaces that these rays do not see, and gives their history from there. */
INLINE whole lift_veils(view v, truth from_camera, whole history, surface *at) {
    if (!HAS(VEILS))
        return history;
    truth is_hidden = from_camera & at->is_back & has(at->part_flags, PART_HIDES_BACK);
    at->alpha = or_zero(!(is_hidden | is_unseen_veil(v, history, at)), at->alpha);
    history |= index_if(is_hidden & has(at->part_flags, PART_VEIL), BEHIND_VEIL);
    return history & ~index_if(at->alpha > 0.0f, UNGUIDED);
}

/* ---- Media ---- */

INLINE whole medium_at(whole media, uint depth) {
    return media >> depth * MEDIUM_BITS & MOST_MEDIA;
}

/* The media on the far side of a surface of medium `own`. */
INLINE whole media_beyond(whole media, whole own, const surface *at) {
    whole left = media;
#pragma unroll
    for (int depth = 3; depth >= 0; depth--) {
        uint inner = (1U << depth * MEDIUM_BITS) - 1;
        left = medium_at(media, depth) == own ? (media & inner) | (media >> MEDIUM_BITS & ~inner)
                                              : left;
    }
    whole entered = at->is_shared ? media & ~MOST_MEDIA : media << MEDIUM_BITS & MEDIA_MASK;
    return own == 0 ? media : at->is_back ? left : entered | own;
}

INLINE tuple medium_record_of(const scene *s, const material_ref *f, whole medium) {
    whole first = READ_WHOLE(s->materials, f->index, media);
    return READ_TUPLE((const __global medium_record *)s->materials, first + medium, absorption);
}

/* Sets what lies beyond a surface whose own index is `ior`, and gives the innermost medium's
 * absorption. */
INLINE vec find_media(const scene *s, whole media, real ior, surface *at) {
    const material_ref *f = &at->material;
    whole own = READ_WHOLE(s->materials, f->index, medium), here = medium_at(media, 0);
    at->media_beyond = media_beyond(media, own, at);
    at->eta = at->is_back ? 1.0f / ior : ior;
    at->is_nested = all_if(false);
    if (!some(at->live & (here != 0)))
        return vec_all(0.0f);
    whole there = medium_at(at->media_beyond, 0);
    tuple near = medium_record_of(s, f, here);
    truth starts_in_own = (here == own) | (at->is_back & (at->media_beyond == media));
    real far = there == own ? ior : medium_record_of(s, f, there).w;
    at->is_nested = (own != 0) & (at->is_back ? there != 0 : here != 0);
    at->eta = at->is_nested ? far / (starts_in_own ? ior : near.w) : at->eta;
    return near.xyz;
}

INLINE vec absorbed(vec light, vec absorption, real distance) {
    vec depth = vec_scale(absorption, -distance);
    return vec_mul(light, vec_of(exp(depth.x), exp(depth.y), exp(depth.z)));
}

/* Gives what is left of `light` after `distance` on its way to a surface, whose material cannot be
 * read before this. A ray that ends on the back of a solid was in it, even if it never entered. */
INLINE vec reach_surface(const scene *s, whole history, real ior, real distance, vec light,
                         surface *at) {
    if (!HAS(GLASS))
        return light;
    vec absorption = find_media(s, history & MEDIA_MASK, ior, at);
    truth is_outside = medium_at(history, 0) == 0;
    /* The next ray must start clear of the other solid's face too. */
    at->error += or_zero(at->is_shared & !is_outside, 1.5f * SHARED_FACE * distance);
    truth lanes = is_outside & at->is_back & has(at->material.flags, MATERIAL_ABSORBS);
    if (some(lanes))
        absorption = vec_pick(lanes, MATERIAL_VEC(s, &at->material, absorption), absorption);
    lanes = at->live & (vec_largest(absorption) > 0.0f);
    return some(lanes) ? vec_pick(lanes, absorbed(light, absorption, distance), light) : light;
}

/* The history of a ray that leaves a surface. */
INLINE whole history_beyond(whole history, const surface *at) {
    return HAS(GLASS) ? (history & ~MEDIA_MASK) | at->media_beyond : history;
}
