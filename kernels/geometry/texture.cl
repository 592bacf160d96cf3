/* Materials and their maps. Images are plain buffers, since OpenCL's images are optional and their
 * filtering is coarse on GPUs. */
#include "base/grid.cl"
#include "geometry/place.cl"

/* Each lane's material, and where its maps are read. In idle lanes the flags and maps are 0. */
typedef struct material_ref {
    whole index, flags, map_mask, maps, albedo_table;
    coordinates uv;
    bool is_filtered;
    vec spreads[2]; /* the footprint in each set, as the covariances uu, uv and vv */
    real areas[2];  /* their determinants: all that is kept once the colour map is read */
} material_ref;

/* A program that filters maps by their footprint defines this first. */
#if !defined(FILTERS_MAPS) || defined(UNFILTERED)
#undef FILTERS_MAPS
#define FILTERS_MAPS false
#endif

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
    f->index = index, f->maps = maps, f->is_filtered = false;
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

/* A colour is read this many times at most, along a footprint of about this many texels. */
#define MOST_TAPS 3
#define MOST_STRETCH 4.0f

/* Where each lane reads a map. Points have v down, and taps lie along `length` about `point`. */
typedef struct probe_line {
    duo point, length;
    whole level, taps;
    real step; /* 1 / taps */
} probe_line;

/* The exponent of x, from 0 to `most`. NaN gives 0. */
INLINE whole exponent_of(real x, uint most) {
    return min((as_whole(at_least(x, 1.0f)) >> 23) - 127, (whole)(most));
}

/* The level that fits the footprint's short axis, and several taps along its long one. */
INLINE void fit_footprint(vec spread, vec u, vec v, duo size, probe_line *line) {
    u = vec_scale(u, size.x), v = vec_scale(v, -size.y);
    duo ux = duo_of(spread.x * u.x + spread.y * u.y, spread.y * u.x + spread.z * u.y);
    real xx = ux.x * u.x + ux.y * u.y, xy = ux.x * v.x + ux.y * v.y;
    real yy = (spread.x * v.x + 2.0f * spread.y * v.y) * v.x + spread.z * v.y * v.y;
    real mean = 0.5f * (xx + yy);
    if (!some(mean >= 2.0f)) /* one tap of the full image, however it is stretched */
        return;
    real gap = sqrt(square(0.5f * (xx - yy)) + xy * xy), major = mean + gap;
    real minor = at_least(mean - gap, major * (1.0f / (MOST_STRETCH * MOST_STRETCH)));
    line->level = exponent_of(2.0f * minor, 31) >> 1;
    real reach = major * as_real((127 - 2 * line->level) << 23); /* in texels, squared */
#pragma unroll
    for (int taps = 2; taps <= MOST_TAPS; taps++) {
        float least = (taps - 0.5f) * (MOST_STRETCH / MOST_TAPS);
        line->taps = reach >= least * least ? (whole)(taps) : line->taps;
        line->step = reach >= least * least ? (real)(1.0f / taps) : line->step;
    }
    if (!some(line->taps > 1))
        return;
    real x = xx > yy ? major - yy : xy, y = xx > yy ? xy : major - xx;
    real scale = sqrt(major / (x * x + y * y));
    truth has_axis = (line->taps > 1) & (scale < 1e30f);
    line->length =
        duo_of(or_zero(has_axis, x / size.x * scale), or_zero(has_axis, y / size.y * scale));
}

INLINE probe_line aim_at_map(const scene *s, const material_ref *f, uint map, bool is_color) {
    const __global map_record *maps = map_records(s);
    whole own = map_index(f, map);
    truth is_second = READ_WHOLE(maps, own, uv_set) != 0;
    vec point = vec_of(is_second ? f->uv.sets[1].x : f->uv.sets[0].x,
                       is_second ? f->uv.sets[1].y : f->uv.sets[0].y, 1.0f);
    vec u = READ_VEC(maps, own, u), v = READ_VEC(maps, own, v);
    probe_line line = {duo_of(vec_dot(u, point), 1.0f - vec_dot(v, point)), duo_of(0.0f, 0.0f),
                       (whole)(0), (whole)(1), (real)(1.0f)};
    if (FILTERS_MAPS && f->is_filtered) {
        duo size = duo_of(to_real(READ_WHOLE(maps, own, size[0])),
                          to_real(READ_WHOLE(maps, own, size[1])));
        if (is_color) {
            vec spread = vec_pick(is_second, f->spreads[1], f->spreads[0]);
            fit_footprint(vec_or_zero(has_map(f, map), spread), u, v, size, &line);
        } else {
            real area = or_zero(has_map(f, map), is_second ? f->areas[1] : f->areas[0]);
            line.level =
                exponent_of(4.0f * area * square((u.x * v.y - u.y * v.x) * size.x * size.y), 63) >>
                2;
        }
    }
    return line;
}

/* The four texels of a map around each lane's point. */
typedef struct texels {
    whole values[4], channel;
    real weight[4];
} texels;

/* Two texels of a row, which are neighbours but at an image's sides. A CPU gathers both as one
 * number. A table lies before every image, so there is a word before each texel. */
INLINE void read_pair(const __global uint *words, truth lanes, whole left, whole right,
                      whole *values) {
    truth is_apart = lanes;
#if GROUPED
    typedef ulong __attribute__((aligned(4), may_alias)) two_words;
    whole before = index_if(lanes, right - 1);
#define TWO_WORDS(i) *(const volatile __global two_words *)(words + LANE(uint, before, i))
    JOIN(ulong, ROW_WIDTH) both = (JOIN(ulong, ROW_WIDTH))(LIST_OF_LANES(TWO_WORDS));
#undef TWO_WORDS
    values[0] = lanes ? JOIN(convert_uint, ROW_WIDTH)(both) : values[0];
    values[1] = lanes ? JOIN(convert_uint, ROW_WIDTH)(both >> 32) : values[1];
    is_apart &= left != before;
#else
    values[1] = word_at(words, right);
#endif
    if (some(is_apart))
        values[0] = is_apart ? word_at(words, index_if(is_apart, left)) : values[0];
}

/* Gives their places in their level. */
INLINE square_of_four tap_map(const scene *s, const material_ref *f, uint map, duo point,
                              whole level, texels *found) {
    const __global map_record *maps = map_records(s);
    whole own = map_index(f, map), first = READ_WHOLE(maps, own, first_texel);
    whole width = READ_WHOLE(maps, own, size[0]), height = READ_WHOLE(maps, own, size[1]);
    truth is_nearest = READ_WHOLE(maps, own, nearest) != 0;
    truth is_small = all_if(FILTERS_MAPS) & (level > 0), is_full = has_map(f, map) & !is_small;
    if (some(is_small)) {
        whole mipmaps = index_if(is_small, READ_WHOLE(maps, own, mipmaps));
        first = is_small ? mipmaps + word_at(s->mipmaps, mipmaps + level) : first;
        width = max(width >> level, (whole)(1)), height = max(height >> level, (whole)(1));
        is_nearest &= !is_small;
    }
    square_of_four four =
        square_at(span_at(point.x, width, READ_WHOLE(maps, own, wrap[0]), is_nearest),
                  span_at(point.y, height, READ_WHOLE(maps, own, wrap[1]), is_nearest), width);
    whole channel = READ_WHOLE(maps, own, channel) & 3;
    /* Paths read all over a map, and would wait for each of the two rows in turn. */
    if (!FILTERS_MAPS)
        fetch_words_ahead(s->texels, index_if(is_full, first + four.index[2]));
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
        whole left = first + four.index[i], right = first + four.index[i + 1], values[2] = {0, 0};
        if (some(is_full))
            read_pair(s->texels, is_full, left, right, values);
        if (some(is_small))
            read_pair(s->mipmaps, is_small, left, right, values);
        found->values[i] = values[0], found->values[i + 1] = values[1];
        found->weight[i] = four.weight[i], found->weight[i + 1] = four.weight[i + 1];
    }
    found->channel = channel;
    return four;
}

SHARED void fetch_texels(const scene *s, const material_ref *f, uint map, texels *found) {
    probe_line line = aim_at_map(s, f, map, false);
    tap_map(s, f, map, line.point, line.level, found);
}

/* Asks for the texels that an unfiltered colour map will give, as if it repeated. */
SHARED void fetch_color_ahead(const scene *s, const material_ref *f) {
    const __global map_record *maps = map_records(s);
    duo point = aim_at_map(s, f, MAP_COLOR, false).point;
    whole own = map_index(f, MAP_COLOR), width = READ_WHOLE(maps, own, size[0]);
    real down = saturate(point.y - floor(point.y)) * to_real(READ_WHOLE(maps, own, size[1])) - 0.5f;
    whole upper = READ_WHOLE(maps, own, first_texel) + to_whole(down) * width +
                  to_whole(saturate(point.x - floor(point.x)) * to_real(width));
    fetch_words_ahead(s->texels, index_if(has_map(f, MAP_COLOR), upper));
    fetch_words_ahead(s->texels, index_if(has_map(f, MAP_COLOR), upper + width));
}

/* From the first texel, so that a flat region comes out exact. */
INLINE real filter_channel(const texels *t, whole channel) {
    real first = to_real(t->values[0] >> 8 * channel & 0xFF), sum = first;
#pragma unroll
    for (int i = 1; i < 4; i++)
        sum += (to_real(t->values[i] >> 8 * channel & 0xFF) - first) * t->weight[i];
    return sum * (1.0f / 255);
}

/* The linear value of each byte, from the table that the texels begin with. AVX-512 picks from
 * registers several times as fast as it gathers. */
INLINE real linear_of(const scene *s, whole byte) {
#if ROW_WIDTH == 16 && defined(__clang__) && defined(__AVX512F__)
    const __global real *table = (const __global real *)s->texels;
    real found[SRGB_WORDS / 32];
#pragma unroll
    for (int i = 0; i < SRGB_WORDS / 32; i++)
        found[i] = __builtin_ia32_vpermi2varps512(table[2 * i], as_truth(byte), table[2 * i + 1]);
#pragma unroll
    for (int bit = 1; bit < SRGB_WORDS / 32; bit *= 2)
#pragma unroll
        for (int i = 0; i < SRGB_WORDS / 32; i += 2 * bit)
            found[i] = has(byte, 32 * bit) ? found[i + bit] : found[i];
    return found[0];
#else
    return as_real(word_at(s->texels, byte & 0xFF));
#endif
}

INLINE real filter_srgb(const scene *s, const texels *t, uint channel) {
    real sum = 0.0f;
#pragma unroll
    for (int i = 0; i < 4; i++)
        sum += linear_of(s, t->values[i] >> 8 * channel) * t->weight[i];
    return sum;
}

/* How much texel `i` of a cut-out's colour map or alpha map covers. A colour map's share includes
 * that of an alpha map with the same texels, and a mipmap holds it as its alpha. */
INLINE real texel_cover(const scene *s, const material_ref *f, uint map, whole level,
                        const square_of_four *four, const texels *t, int i) {
    whole channel = (all_if(map == MAP_ALPHA) & (level == 0)) ? t->channel : (whole)(3);
    real cover = to_real(t->values[i] >> 8 * channel & 0xFF) * (1.0f / 255);
    truth has_alpha_map = has(f->flags, (map == MAP_COLOR) * MATERIAL_ALIGNS_ALPHA) & (level == 0);
    if (!some(has_alpha_map))
        return cover;
    whole own = map_index(f, MAP_ALPHA), first = READ_WHOLE(map_records(s), own, first_texel);
    whole texel = word_at(s->texels, index_if(has_alpha_map, first + four->index[i]));
    real alpha =
        to_real(texel >> 8 * READ_WHOLE(map_records(s), own, channel) & 0xFF) * (1.0f / 255);
    return has_alpha_map ? cover * alpha : cover;
}

INLINE duo tap_point(const probe_line *line, uint tap) {
    real along = (tap + 0.5f) * line->step - 0.5f;
    return FILTERS_MAPS ? duo_of(line->point.x + line->length.x * along,
                                 line->point.y + line->length.y * along)
                        : line->point;
}

/* A cut-out's texels weigh as much as they cover, so that what is stored under its holes does not
 * show at their rims. */
SHARED void read_map_color(const scene *s, const material_ref *f, uint map, vec *color) {
    probe_line line = aim_at_map(s, f, map, map == MAP_COLOR);
    truth is_cut_out = has(f->flags, HAS(CUT_OUTS) ? (map == MAP_COLOR) * MATERIAL_CUT_OUT : 0);
    vec sum = vec_all(0.0f);
    real total = 0.0f;
#pragma unroll 1
    for (uint tap = 0; FILTERS_MAPS ? some(tap < line.taps) : tap == 0; tap++) {
        texels t;
        square_of_four four = tap_map(s, f, map, tap_point(&line, tap), line.level, &t);
        real weight = 1.0f;
        if (some(is_cut_out)) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
                real cover = texel_cover(s, f, MAP_COLOR, line.level, &four, &t, i);
                t.weight[i] = is_cut_out ? t.weight[i] * (cover + 0x1p-12f) : t.weight[i];
            }
            weight = is_cut_out ? t.weight[0] + t.weight[1] + t.weight[2] + t.weight[3] : weight;
        }
        vec own = vec_of(filter_srgb(s, &t, 0), filter_srgb(s, &t, 1), filter_srgb(s, &t, 2));
        sum = vec_add(sum, vec_or_zero(tap < line.taps, own));
        total += or_zero(tap < line.taps, weight);
    }
    *color = vec_scale(sum, some(is_cut_out) ? 1.0f / total : line.step);
}

/* The map functions give 1 where the material has no such map. */
INLINE vec map_color(const scene *s, const material_ref *f, uint map) {
    if (!HAS(MAPS) || !some(has_map(f, map)))
        return vec_all(1.0f);
    vec color;
    read_map_color(s, f, map, &color);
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

/* Walks find the holes of lace too, and rays go on from there as through a blended surface. */
#define LACE_PARTS (HAS(LACE) ? PART_LACE : 0)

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
