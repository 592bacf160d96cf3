/* Points on the scene's primitives, and their vertex attributes. */
#include "base/frames.cl"
#include "base/scene.cl"
#include "geometry/capsule.cl"
#include "geometry/sphere.cl"

/* In idle lanes the flags and indices are 0. */
typedef struct place {
    truth live, is_back;
    whole part, flags, shape, material, object, primitive;
    vec uvw; /* as in a hit */
} place;

INLINE place place_on(const scene *s, truth live, whole part, whole primitive, vec uvw) {
    place at = {live, live & has(part, HIT_BACK), index_if(live, part & ~HIT_BACK)};
    at.flags = index_if(live, READ_WHOLE(s->parts, at.part, flags));
    at.shape = READ_WHOLE(s->parts, at.part, shape);
    at.material = READ_WHOLE(s->parts, at.part, material);
    at.object = READ_WHOLE(s->parts, at.part, object);
    at.primitive = index_if(live, primitive & ~HIT_SHARED);
    at.uvw = uvw;
    return at;
}

INLINE truth on_kind(const place *at, uint kind) {
    return has(at->flags, FEATURES & KIND_BIT(kind));
}

INLINE truth on_solid(const place *at) {
    return has(at->flags, FEATURES & SOLID_BITS);
}

INLINE truth on_instance(const place *at) {
    return has(at->flags, HAS(INSTANCES) ? PART_INSTANCED : 0);
}

/* A transform of the placements of `lanes`. */
SHARED void load_placement(const scene *s, const place *at, truth lanes, bool to_world, affine *m) {
    whole index = index_if(lanes, READ_WHOLE(s->parts, at->part, placement));
    if (HAS(POSES))
        index += index_if(lanes & has(at->flags, PART_POSED), s->posed_shift);
    matrix rows = to_world ? s->placements->to_world : s->placements->to_local;
    tuple x = as_tuple(gather_aligned(rows[0], index, sizeof *s->placements));
    tuple y = as_tuple(gather_aligned(rows[1], index, sizeof *s->placements));
    tuple z = as_tuple(gather_aligned(rows[2], index, sizeof *s->placements));
    affine loaded = {{x.xyz, y.xyz, z.xyz}, vec_of(x.w, y.w, z.w)};
    *m = loaded;
}

#define TO_WORLD true
#define TO_LOCAL false

INLINE affine placement_of(const scene *s, const place *at, truth lanes, bool to_world) {
    affine m;
    load_placement(s, at, lanes, to_world, &m);
    return m;
}

/* A place's vertices, their weights, and its shape's arrays. On a solid, one vertex counts. */
typedef struct corners {
    whole a, b, c;
    vec weights;
    whole normals, tangents, uvs[2], colors;
} corners;

INLINE corners corners_at(const scene *s, const place *at) {
#define VERTEX_IF(name, kind, numbers, at)                                                         \
    on_kind(at, kind) ? name##_vertex(at->primitive, at->uvw):
    whole vertex = FOR_EACH_SOLID(VERTEX_IF, at) at->primitive;
    corners c = {vertex, vertex, vertex, vec_of(1.0f, 0.0f, 0.0f)};
    c.normals = c.tangents = c.uvs[0] = c.uvs[1] = c.colors = NONE;
    truth lanes = has(at->flags, PART_HAS_ATTRIBUTES);
    if (!some(lanes))
        return c;
    whole missing = index_if(!lanes, NONE);
    whole indices = READ_WHOLE(s->shapes, at->shape, indices) | missing;
    c.normals = READ_WHOLE(s->shapes, at->shape, normals) | missing;
    c.tangents = READ_WHOLE(s->shapes, at->shape, tangents) | missing;
    c.uvs[0] = READ_WHOLE(s->shapes, at->shape, uvs[0]) | missing;
    c.uvs[1] = READ_WHOLE(s->shapes, at->shape, uvs[1]) | missing;
    c.colors = READ_WHOLE(s->shapes, at->shape, colors) | missing;
    truth is_indexed = indices != NONE;
    quad listed = words_at(s->attributes, index_if(is_indexed, indices + 3 * at->primitive));
    truth is_swapped = has(at->flags, PART_MIRRORED);
    c.a = is_indexed ? listed.x : c.a;
    c.b = is_indexed ? (is_swapped ? listed.z : listed.y) : c.b;
    c.c = is_indexed ? (is_swapped ? listed.y : listed.z) : c.c;
    c.weights =
        vec_pick(is_indexed, vec_of(1.0f - at->uvw.x - at->uvw.y, at->uvw.x, at->uvw.y), c.weights);
    return c;
}

/* Four words from a vertex's `size` in `array`. They mean nothing where the array is NONE. */
INLINE quad attribute_words(const scene *s, whole array, whole vertex, uint size) {
    return words_at(s->attributes, index_if(array != NONE, array + size * vertex));
}

INLINE tuple attribute(const scene *s, whole array, whole vertex, uint size) {
    return as_tuple(attribute_words(s, array, vertex, size));
}

INLINE vec interpolate(const corners *c, vec a, vec b, vec third) {
    frame values = {a, b, third};
    return from_frame(values, c->weights);
}

INLINE vec interpolate_array(const scene *s, const corners *c, whole array, uint size) {
    return interpolate(c, attribute(s, array, c->a, size).xyz, attribute(s, array, c->b, size).xyz,
                       attribute(s, array, c->c, size).xyz);
}

INLINE tuple vertex_color(const scene *s, const corners *c, whole vertex) {
    quad words = attribute_words(s, c->colors, vertex, 2);
    whole red_green = words.x, blue_alpha = words.y;
    vec color =
        vec_of(to_real(red_green & 0xFFFF), to_real(red_green >> 16), to_real(blue_alpha & 0xFFFF));
    return tuple_of(vec_scale(color, 1.0f / 65535), to_real(blue_alpha >> 16) * (1.0f / 65535));
}

/* White where there are none. */
SHARED void interpolate_colors(const scene *s, const corners *c, tuple *color) {
    tuple a = vertex_color(s, c, c->a), b = vertex_color(s, c, c->b);
    tuple third = vertex_color(s, c, c->c);
    /* From the first corner, so that opaque corners give exactly 1. */
    real alpha = a.w + (b.w - a.w) * c->weights.y + (third.w - a.w) * c->weights.z;
    truth lanes = c->colors != NONE;
    *color = tuple_of(vec_pick(lanes, interpolate(c, a.xyz, b.xyz, third.xyz), vec_all(1.0f)),
                      lanes ? alpha : (real)(1.0f));
}

/* A solid's unit normal in its shape's own coordinates. */
INLINE vec solid_own_normal(const scene *s, const place *at) {
    vec point = at->uvw;
    truth is_turned = (at->flags & (PART_TURNED | PART_INSTANCED)) == PART_TURNED;
    if (some(is_turned))
        point = vec_pick(is_turned,
                         into_frame(placement_of(s, at, is_turned, TO_LOCAL).rows, point), point);
    return vec_unit_or(point, vec_of(0.0f, 1.0f, 0.0f));
}

/* Both sets of texture coordinates. */
typedef struct coordinates {
    duo sets[2];
    duo edges[2][2]; /* on a triangle that has the set: from its first corner to the others */
} coordinates;

SHARED void load_coordinates(const scene *s, const place *at, const corners *c, truth lanes,
                             coordinates *uv) {
#pragma unroll
    for (int set = 0; set < 2; set++) {
        uv->sets[set] = duo_of(0.0f, 0.0f);
        if (!some(lanes & (c->uvs[set] != NONE)))
            continue;
        vec a = attribute(s, c->uvs[set], c->a, 2).xyz, b = attribute(s, c->uvs[set], c->b, 2).xyz;
        vec third = attribute(s, c->uvs[set], c->c, 2).xyz;
        vec point = vec_or_zero(c->uvs[set] != NONE, interpolate(c, a, b, third));
        uv->sets[set] = duo_of(point.x, point.y);
        uv->edges[set][0] = duo_of(b.x - a.x, b.y - a.y);
        uv->edges[set][1] = duo_of(third.x - a.x, third.y - a.y);
    }
    truth is_solid = on_solid(at);
    if (some(lanes & is_solid)) {
        vec n = solid_own_normal(s, at);
        real u = 0.5f + 0.5f * turn_angle(n.x, n.z);
        real v = 0.5f + turn_angle(n.y, sqrt(n.x * n.x + n.z * n.z));
#pragma unroll
        for (int set = 0; set < 2; set++)
            uv->sets[set] = duo_of(is_solid ? u : uv->sets[set].x, is_solid ? v : uv->sets[set].y);
    }
}

/* The face or point in its file. */
INLINE whole face_at(const scene *s, const place *at) {
    whole faces = READ_WHOLE(s->shapes, at->shape, faces);
    whole face = READ_WHOLE(s->shapes, at->shape, first_face) + at->primitive;
    truth is_listed = at->live & (faces != NONE);
    if (some(is_listed))
        face =
            is_listed ? word_at(s->attributes, index_if(is_listed, faces + at->primitive)) : face;
    return face;
}
