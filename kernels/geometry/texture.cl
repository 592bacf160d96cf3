/* Materials and their maps. Images are plain buffers, since OpenCL's images are optional and their
 * filtering is coarse on GPUs. */
#include "geometry/place.cl"

/* Each lane's material, and where its maps are read. In idle lanes the flags and maps are 0. */
typedef struct material_ref {
    whole index, flags, map_mask, maps, albedo_table;
    coordinates uv;
} material_ref;

#define MATERIAL_REAL(s, f, field) READ_REAL((s)->materials, (f)->index, field)
#define MATERIAL_VEC(s, f, field) READ_VEC((s)->materials, (f)->index, field)

INLINE truth has_map(const material_ref *f, uint map) {
    return has(f->map_mask, HAS(MAPS) ? 1U << map : 0);
}

/* `for_path` picks the material as `path` renders it. */
INLINE void material_at(const scene *s, const place *at, const corners *c, bool for_path,
                        material_ref *f) {
    whole index = 2 * at->material + (uint)for_path;
    whole flags = READ_WHOLE(s->materials, index, flags);
    whole map_mask = READ_WHOLE(s->materials, index, map_mask);
    whole maps = READ_WHOLE(s->materials, index, maps);
    f->albedo_table = READ_WHOLE(s->materials, index, albedo_table);
    f->index = index, f->maps = maps;
    f->flags = index_if(at->live, flags), f->map_mask = index_if(at->live, map_mask);
    if (HAS(MAPS) && some(f->map_mask != 0))
        load_coordinates(s, at, c, f->map_mask != 0, &f->uv);
}

INLINE const __global map_record *map_records(const scene *s) {
    return (const __global map_record *)s->materials;
}

/* Which of those a map is. Its record means nothing where there is no such map. */
INLINE whole map_index(const material_ref *f, uint map) {
    return index_if(has_map(f, map), f->maps + map);
}

/* The two texels along one axis that a coordinate lies between, and the second one's weight. */
typedef struct span {
    whole first, second;
    real weight;
} span;

INLINE span span_at(real coordinate, whole size, whole wrap, truth is_nearest) {
    truth repeats = wrap == WRAP_REPEAT;
    real mirrored = 1.0f - fabs(coordinate - 2.0f * floor(0.5f * coordinate) - 1.0f);
    coordinate = repeats               ? coordinate - floor(coordinate)
                 : wrap == WRAP_MIRROR ? mirrored
                                       : coordinate;
    real position = saturate(coordinate) * to_real(size);
    whole next = to_whole(position + (is_nearest ? (real)(1.0f) : (real)(0.5f)));
    span between = {next == 0 ? index_if(repeats, size - 1) : min(next, size) - 1,
                    next >= size ? index_if(!repeats, size - 1) : next,
                    or_zero(!is_nearest, position + 0.5f - to_real(next))};
    return between;
}

/* Four neighbours in a grid, and their weights. */
typedef struct square_of_four {
    whole index[4];
    real weight[4];
} square_of_four;

INLINE square_of_four square_at(span x, span y, whole width) {
    square_of_four four = {{y.first * width + x.first, y.first * width + x.second,
                            y.second * width + x.first, y.second * width + x.second},
                           {(1.0f - x.weight) * (1.0f - y.weight), x.weight * (1.0f - y.weight),
                            (1.0f - x.weight) * y.weight, x.weight * y.weight}};
    return four;
}

/* The four texels of a map around each lane's point. */
typedef struct texels {
    whole values[4], channel;
    real weight[4];
} texels;

SHARED void fetch_texels(const scene *s, const material_ref *f, uint map, texels *found) {
    const __global map_record *maps = map_records(s);
    whole own = map_index(f, map);
    truth is_second = READ_WHOLE(maps, own, uv_set) != 0;
    truth is_nearest = READ_WHOLE(maps, own, nearest) != 0;
    vec point = vec_of(is_second ? f->uv.sets[1].x : f->uv.sets[0].x,
                       is_second ? f->uv.sets[1].y : f->uv.sets[0].y, 1.0f);
    real u = vec_dot(READ_VEC(maps, own, transform[0]), point);
    real v = vec_dot(READ_VEC(maps, own, transform[1]), point);
    whole first = READ_WHOLE(maps, own, first_texel), width = READ_WHOLE(maps, own, size[0]);
    span across = span_at(u, width, READ_WHOLE(maps, own, wrap[0]), is_nearest);
    span down = span_at(1.0f - v, READ_WHOLE(maps, own, size[1]), READ_WHOLE(maps, own, wrap[1]),
                        is_nearest);
    square_of_four four = square_at(across, down, width);
    found->channel = READ_WHOLE(maps, own, channel) & 3;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        whole index = index_if(has_map(f, map), first + four.index[i]);
        found->values[i] = word_at(s->texels, index);
        found->weight[i] = four.weight[i];
    }
}

/* From the first texel, so that a flat region comes out exact. */
INLINE real filter_channel(const texels *t, whole channel) {
    real first = to_real(t->values[0] >> 8 * channel & 0xFF), sum = first;
#pragma unroll
    for (int i = 1; i < 4; i++)
        sum += (to_real(t->values[i] >> 8 * channel & 0xFF) - first) * t->weight[i];
    return sum * (1.0f / 255);
}

SHARED real filter_srgb(const scene *s, const texels *t, uint channel) {
    real sum = 0.0f;
#pragma unroll
    for (int i = 0; i < 4; i++)
        sum += as_real(word_at(s->texels, t->values[i] >> 8 * channel & 0xFF)) * t->weight[i];
    return sum;
}

/* The map functions give 1 where the material has no such map. */
INLINE vec map_color(const scene *s, const material_ref *f, uint map) {
    if (!HAS(MAPS) || !some(has_map(f, map)))
        return vec_all(1.0f);
    texels t;
    fetch_texels(s, f, map, &t);
    vec color = vec_of(filter_srgb(s, &t, 0), filter_srgb(s, &t, 1), filter_srgb(s, &t, 2));
    return vec_pick(has_map(f, map), color, vec_all(1.0f));
}

/* Red, green and blue as they are stored. They mean nothing where there is no such map. */
INLINE vec map_values(const scene *s, const material_ref *f, uint map) {
    texels t;
    fetch_texels(s, f, map, &t);
    return vec_of(filter_channel(&t, 0), filter_channel(&t, 1), filter_channel(&t, 2));
}

SHARED real read_map_value(const scene *s, const material_ref *f, uint map, bool is_alpha) {
    texels t;
    fetch_texels(s, f, map, &t);
    return has_map(f, map) ? filter_channel(&t, is_alpha ? (whole)(3) : t.channel) : (real)(1.0f);
}

INLINE real map_value(const scene *s, const material_ref *f, uint map) {
    return HAS(MAPS) && some(has_map(f, map)) ? read_map_value(s, f, map, false) : (real)(1.0f);
}

/* How much of the surface is there: 0 in a cut-out's holes, else 1 unless it blends. */
SHARED real coverage_at(const scene *s, const place *at, const corners *c, const material_ref *f) {
    real alpha = MATERIAL_REAL(s, f, alpha) * map_value(s, f, MAP_ALPHA);
    if (some(has_map(f, MAP_COLOR)))
        alpha *= read_map_value(s, f, MAP_COLOR, true);
    if (some(c->colors != NONE)) {
        tuple color;
        interpolate_colors(s, c, &color);
        alpha *= color.w;
    }
    truth is_cut = has(at->flags, PART_CUT_OUT) & (alpha < MATERIAL_REAL(s, f, alpha_cutoff));
    return or_zero(!is_cut, has(at->flags, PART_BLENDS) ? saturate(alpha) : (real)(1.0f));
}

/* Which lanes of a row's hits, given as in a hit, are on a hole of a cut-out. */
SHARED truth are_cut_out(const scene *s, truth lanes, whole part, whole primitive, vec uvw) {
    place at = place_on(s, lanes, part, primitive, uvw);
    corners c = corners_at(s, &at);
    material_ref f;
    material_at(s, &at, &c, false, &f);
    return lanes & (coverage_at(s, &at, &c, &f) == 0.0f);
}
