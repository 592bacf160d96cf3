/* Vertex attributes and texture maps at a hit. Images are plain buffers, since OpenCL's images are
 * optional and their filtering is coarse on GPUs. */
#include "scene.cl"

/* A hit's vertices and their weights. A sphere is its own vertex. */
typedef struct corners {
    uint3 vertices;
    float3 weights;
} corners;

INLINE bool is_sphere(const __global part_record *part) {
    return HAS_SPHERES && (part->flags & PART_SPHERES);
}

INLINE bool is_instanced(const __global part_record *part) {
    return HAS_INSTANCES && (part->flags & PART_INSTANCED);
}

INLINE corners corners_at(const scene *s, const hit *h) {
    const __global part_record *part = part_of(s, h);
    uint indices = s->shapes[part->shape].indices;
    corners at = {(uint3)(h->primitive), (float3)(1.0f, 0.0f, 0.0f)};
    if (indices != NONE) {
        const __global uint *index = s->words + indices + 3 * h->primitive;
        at.vertices = (uint3)(index[0], index[1], index[2]);
        at.weights = (float3)(1.0f - h->u - h->v, h->u, h->v);
        if ((part->flags & (PART_MIRRORED | PART_INSTANCED)) == PART_MIRRORED)
            at.vertices = at.vertices.xzy;
    }
    return at;
}

#define INTERPOLATE(at, load)                                                                      \
    (load((at).vertices.x) * (at).weights.x + load((at).vertices.y) * (at).weights.y +             \
     load((at).vertices.z) * (at).weights.z)

INLINE float4 vertex_color(const scene *s, uint colors, corners at) {
#define COLOR(vertex) convert_float4(vload4(vertex, (const __global ushort *)(s->words + colors)))
    return INTERPOLATE(at, COLOR) / 65535.0f;
#undef COLOR
}

/* A sphere's unit normal in its shape's own coordinates. */
INLINE float3 sphere_own_normal(const scene *s, const hit *h) {
    const __global part_record *part = part_of(s, h);
    float3 point = (float3)(h->u, h->v, h->w);
    if ((part->flags & (PART_TURNED | PART_INSTANCED)) == PART_TURNED)
        point = transform_vector(s->placements[part->placement].to_local, point);
    return unit_or(point, (float3)(0.0f, 1.0f, 0.0f));
}

/* Both sets of texture coordinates. */
INLINE float4 coordinates_at(const scene *s, const hit *h, corners at) {
    const __global part_record *part = part_of(s, h);
    if (is_sphere(part)) {
        float3 n = sphere_own_normal(s, h);
        float latitude = atan2pi(n.y, sqrt(n.x * n.x + n.z * n.z));
        return (float2)(0.5f + 0.5f * atan2pi(n.x, n.z), 0.5f + latitude).xyxy;
    }
    const __global uint *sets = s->shapes[part->shape].uvs;
    float4 uv = 0.0f;
#define FIRST(vertex) vload2(vertex, floats_at(s, sets[0]))
#define SECOND(vertex) vload2(vertex, floats_at(s, sets[1]))
    if (sets[0] != NONE)
        uv.xy = INTERPOLATE(at, FIRST);
    if (sets[1] != NONE)
        uv.zw = INTERPOLATE(at, SECOND);
#undef FIRST
#undef SECOND
    return uv;
}

INLINE bool has_map(const __global material_record *material, uint map) {
    return HAS_TEXTURES && (material->map_mask >> map & 1);
}

INLINE const __global map_record *map_of(const scene *s, const __global material_record *material,
                                         uint map) {
    return (const __global map_record *)(s->words + material->maps) + map;
}

/* The two texels along one axis that a coordinate lies between, and the second one's weight. */
typedef struct texel_span {
    int first, second;
    float weight;
} texel_span;

INLINE texel_span span_at(float coordinate, int size, uint wrap, bool nearest) {
    if (wrap == WRAP_REPEAT)
        coordinate -= floor(coordinate);
    else if (wrap == WRAP_MIRROR)
        coordinate = 1.0f - fabs(coordinate - 2.0f * floor(0.5f * coordinate) - 1.0f);
    float position = saturate(coordinate) * size;
    int second = (int)(position + (nearest ? 1.0f : 0.5f));
    texel_span span = {min(second, size) - 1, second, nearest ? 0.0f : position + 0.5f - second};
    if (span.first < 0)
        span.first = wrap == WRAP_REPEAT ? size - 1 : 0;
    if (span.second >= size)
        span.second = wrap == WRAP_REPEAT ? 0 : size - 1;
    return span;
}

#define BILINEAR(x, y, load)                                                                       \
    ((load(x.first, y.first) * (1.0f - x.weight) + load(x.second, y.first) * x.weight) *           \
         (1.0f - y.weight) +                                                                       \
     (load(x.first, y.second) * (1.0f - x.weight) + load(x.second, y.second) * x.weight) *         \
         y.weight)

INLINE float4 decode_texel(const scene *s, uint texel, bool is_srgb) {
    const __global float *linear = floats_at(s, 0);
    uchar4 bytes = as_uchar4(texel);
    if (is_srgb)
        return (float4)(linear[bytes.x], linear[bytes.y], linear[bytes.z], bytes.w / 255.0f);
    return convert_float4(bytes) * (1.0f / 255.0f);
}

SHARED float4 sample_map(const scene *s, const __global material_record *material, uint index,
                         float4 coordinates) {
    const __global map_record *map = map_of(s, material, index);
    const __global float *t = map->transform;
    float2 uv = map->uv_set ? coordinates.zw : coordinates.xy;
    texel_span x =
        span_at(t[0] * uv.x + t[1] * uv.y + t[2], map->size[0], map->wrap[0], map->nearest);
    texel_span y = span_at(1.0f - (t[3] * uv.x + t[4] * uv.y + t[5]), map->size[1], map->wrap[1],
                           map->nearest);
    const __global uint *texels = s->texels + map->first_texel;
    bool is_srgb = index <= MAP_SPECULAR_COLOR;
#define TEXEL(column, row) decode_texel(s, texels[(row)*map->size[0] + (column)], is_srgb)
    return BILINEAR(x, y, TEXEL);
#undef TEXEL
}

/* These two give 1 where the material has no such map. */
INLINE float3 map_color(const scene *s, const __global material_record *material, uint map,
                        float4 coordinates) {
    return has_map(material, map) ? sample_map(s, material, map, coordinates).xyz : (float3)(1.0f);
}

INLINE float map_value(const scene *s, const __global material_record *material, uint map,
                       float4 coordinates) {
    if (!has_map(material, map))
        return 1.0f;
    float4 texel = sample_map(s, material, map, coordinates);
    uint channel = map_of(s, material, map)->channel;
    return channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w;
}

/* What the colour map and the vertices multiply the material's colour by, and the whole alpha. */
INLINE float4 tint_at(const scene *s, const __global part_record *part,
                      const __global material_record *material, corners at, float4 coordinates) {
    float4 tint = (float4)(1.0f, 1.0f, 1.0f, material->alpha);
    uint colors = s->shapes[part->shape].colors;
    if (colors != NONE)
        tint *= vertex_color(s, colors, at);
    if (has_map(material, MAP_COLOR))
        tint *= sample_map(s, material, MAP_COLOR, coordinates);
    tint.w *= map_value(s, material, MAP_ALPHA, coordinates);
    return tint;
}

SHARED bool is_cut_out(const scene *s, const hit *h) {
    const __global part_record *part = part_of(s, h);
    const __global material_record *material = s->materials + 2 * part->material;
    corners at = corners_at(s, h);
    return tint_at(s, part, material, at, coordinates_at(s, h, at)).w < material->alpha_cutoff;
}
