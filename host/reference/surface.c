#include "reference/surface.h"

#include "reference/film.h"
#include "reference/texture.h"
#include "scene/material.h"

/* The least height above the surface of a mirrored ray's direction. */
static const double GRAZING = 0.01;

/* A device starts its rays clear of its own errors, and so may jump a narrow space. */
static const double DRIFTS_IN_A_GAP = 4;

static bool on_solid(const ref_hit *hit) {
    return hit->placement->shape->radii != NULL;
}

static size_t vertex_of(const ref_hit *hit, int corner) {
    return shape_vertex_at(hit->placement->shape, hit->primitive, corner);
}

/* The first two or three of a vertex's `stride` numbers. */
static vec3 attribute(const ref_hit *hit, const float *values, size_t stride, int corner) {
    const float *value = values + stride * vertex_of(hit, corner);
    return (vec3){value[0], value[1], stride > 2 ? value[2] : 0};
}

static vec3 interpolate(const ref_hit *hit, const float *values, size_t stride) {
    vec3 sum = {0};
    for (int i = 0; values && i < 3; i++)
        sum = vec3_add_scaled(sum, attribute(hit, values, stride, i), vec3_at(hit->weights, i));
    return sum;
}

static vec3 uv_at(const ref_hit *hit, uint32_t set) {
    vec3 n = hit->normal;
    if (on_solid(hit))
        return (vec3){0.5 + atan2(n.x, n.z) / (2 * M_PI), 0.5 + asin(ref_clamp(n.y, -1, 1)) / M_PI,
                      0};
    return interpolate(hit, hit->placement->shape->uvs[set], 2);
}

static ref_rgba vertex_color(const ref_hit *hit) {
    const uint16_t *colors = hit->placement->shape->colors;
    if (!colors)
        return (ref_rgba){{1, 1, 1}, 1};
    double sum[4] = {0};
    for (int corner = 0; corner < shape_corners(hit->placement->shape); corner++) {
        size_t vertex = vertex_of(hit, corner);
        double weight = vec3_at(hit->weights, corner);
        if (on_solid(hit)) /* the nearer end's */
            weight = corner == (hit->weights.y > 0.5);
        for (int c = 0; c < 4; c++)
            sum[c] += weight * colors[4 * vertex + c] / UINT16_MAX;
    }
    return (ref_rgba){vec3_from(sum), sum[3]};
}

/* How the coordinates change over a small step in the surface, in the shape's own space. */
static vec3 uv_change(const ref_hit *hit, uint32_t set, vec3 step) {
    const shape *shape = hit->placement->shape;
    vec3 n = hit->normal;
    if (on_solid(hit)) {
        double ring = fmax(hypot(n.x, n.z), 1e-6),
               radius = shape_radius_at(shape, vertex_of(hit, 0));
        return vec3_scale(
            (vec3){(n.z * step.x - n.x * step.z) / (2 * ring * ring), step.y / ring, 0},
            1 / (M_PI * radius));
    }
    vec3 area = shape_area_vector(shape, hit->primitive), change = {0};
    for (int i = 0; shape->uvs[set] && i < 3; i++) {
        vec3 opposite = vec3_sub(shape_corner(shape, hit->primitive, (i + 2) % 3),
                                 shape_corner(shape, hit->primitive, (i + 1) % 3));
        change = vec3_add_scaled(change, attribute(hit, shape->uvs[set], 2, i),
                                 vec3_dot(vec3_cross(opposite, step), area) / vec3_dot(area, area));
    }
    return change;
}

static ref_spot spot_at(const ref_hit *hit, uint32_t set) {
    ref_spot spot = {.uv = uv_at(hit, set)};
    vec3 along = hit->footprint;
    if (vec3_length(along) == 0)
        return spot;
    vec3 side = vec3_normalize(
        vec3_cross(along, fabs(along.x) < fabs(along.y) ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
    vec3 across[2] = {vec3_scale(side, vec3_length(along)), vec3_cross(along, side)},
         front = ref_front_normal(hit);
    for (int i = 0; i < 2; i++) {
        vec3 step =
            vec3_add_scaled(across[i], along, -vec3_dot(across[i], front) / vec3_dot(along, front));
        spot.axes[i] = uv_change(hit, set, transform_vector(&hit->placement->to_object, step));
    }
    return spot;
}

/* White without the map. */
static ref_rgba map_color(const ref_world *world, const ref_hit *hit,
                          const photic_material *material, photic_map map) {
    const photic_texture *texture = &material->maps[map];
    if (texture->image < 0)
        return (ref_rgba){{1, 1, 1}, 1};
    return ref_texture(world, material, map, spot_at(hit, texture->uv_set));
}

static double channel_of(ref_rgba texel, uint32_t channel) {
    return channel == 3 ? texel.alpha : vec3_at(texel.rgb, (int)channel);
}

static double map_number(const ref_world *world, const ref_hit *hit,
                         const photic_material *material, photic_map map) {
    return channel_of(map_color(world, hit, material, map), material->maps[map].channel);
}

static double lace_alpha(const ref_world *world, const ref_hit *hit, double alpha) {
    const photic_material *m = hit->placement->material;
    double share = m->alpha_mode == PHOTIC_MASK ? (float)alpha >= m->alpha_cutoff : alpha;
    const photic_map maps[] = {PHOTIC_MAP_COLOR, PHOTIC_MAP_ALPHA};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        if (map_needs_mipmaps(world->scene, m, maps[i]))
            share *= ref_cover(world, m, maps[i], spot_at(hit, m->maps[maps[i]].uv_set), alpha);
    return MIN(share, 1);
}

double ref_alpha(const ref_world *world, const ref_hit *hit) {
    const photic_material *material = hit->placement->material;
    if (material->alpha_mode == PHOTIC_OPAQUE)
        return 1;
    double alpha = material->alpha * vertex_color(hit).alpha;
    if (hit->placement->is_lace && vec3_length(hit->footprint) > 0)
        return lace_alpha(world, hit, alpha);
    ref_hit point = *hit;
    point.footprint = (vec3){0};
    alpha *= map_color(world, &point, material, PHOTIC_MAP_COLOR).alpha *
             map_number(world, &point, material, PHOTIC_MAP_ALPHA);
    return material->alpha_mode == PHOTIC_MASK ? (float)alpha >= material->alpha_cutoff
                                               : MIN(alpha, 1);
}

vec3 ref_position(const ref_hit *hit) {
    const shape *shape = hit->placement->shape;
    vec3 local = {0};
    for (int i = 0; i < shape_corners(shape); i++)
        local = vec3_add_scaled(local, shape_corner(shape, hit->primitive, i),
                                vec3_at(hit->weights, i));
    if (on_solid(hit))
        local = vec3_add_scaled(local, hit->normal, shape->radii[hit->primitive]);
    return transform_point(&hit->placement->instance->to_world, local);
}

static vec3 world_normal(const ref_hit *hit, vec3 normal) {
    return vec3_normalize(transform_normal(&hit->placement->to_object, normal));
}

vec3 ref_front_normal(const ref_hit *hit) {
    return world_normal(hit, hit->normal);
}

static vec3 turn_toward(vec3 vector, vec3 side) {
    return vec3_dot(vector, side) < 0 ? vec3_scale(vector, -1) : vector;
}

/* The directions of dP/du and dP/dv in the shape's own coordinates, or zero. */
static void uv_directions(const ref_hit *hit, uint32_t set, vec3 *along_u, vec3 *along_v) {
    const shape *shape = hit->placement->shape;
    *along_u = *along_v = (vec3){0};
    if (on_solid(hit)) {
        *along_u = (vec3){hit->normal.z, 0, -hit->normal.x};
        *along_v = vec3_cross(hit->normal, *along_u);
    } else if (shape->uvs[set]) {
        vec3 edge[2], step[2];
        for (int i = 0; i < 2; i++) {
            edge[i] = vec3_sub(shape_corner(shape, hit->primitive, i + 1),
                               shape_corner(shape, hit->primitive, 0));
            step[i] = vec3_sub(attribute(hit, shape->uvs[set], 2, i + 1),
                               attribute(hit, shape->uvs[set], 2, 0));
        }
        double area = vec3_cross(step[0], step[1]).z;
        *along_u =
            vec3_add_scaled(vec3_scale(edge[0], step[1].y * area), edge[1], -step[0].y * area);
        *along_v =
            vec3_add_scaled(vec3_scale(edge[1], step[0].x * area), edge[0], -step[1].x * area);
    }
}

/* The frame of the maps, about the front's smooth normal. The first two may be zero. */
typedef struct tangent_frame {
    vec3 tangent, bitangent, normal;
} tangent_frame;

/* Four numbers, or NULL if the shape has no tangents. */
static const float *tangent_at(const ref_hit *hit, int corner) {
    const float *given = hit->placement->shape->tangents, *made = hit->placement->corner_tangents;
    if (made)
        return made + 4 * (3 * (size_t)hit->primitive + (size_t)corner);
    return given ? given + 4 * vertex_of(hit, corner) : NULL;
}

static tangent_frame frame_at(const ref_hit *hit, const photic_material *material, vec3 smooth) {
    const transform *to_world = &hit->placement->instance->to_world;
    const float *first = tangent_at(hit, 0);
    const photic_texture *bumps = &material->maps[PHOTIC_MAP_NORMAL];
    vec3 along_u, along_v;
    uv_directions(hit, bumps->image >= 0 ? bumps->uv_set : 0, &along_u, &along_v);
    vec3 tangent = first ? (vec3){0} : along_u;
    for (int i = 0; first && i < 3; i++)
        tangent = vec3_add_scaled(tangent, vec3_from_floats(tangent_at(hit, i)),
                                  vec3_at(hit->weights, i));
    tangent = transform_vector(to_world, tangent);
    tangent = vec3_normalize(vec3_add_scaled(tangent, smooth, -vec3_dot(tangent, smooth)));
    vec3 bitangent = vec3_cross(smooth, tangent);
    if (!first)
        bitangent = turn_toward(bitangent, transform_vector(to_world, along_v));
    else if (first[3] * transform_determinant(to_world) < 0)
        bitangent = vec3_scale(bitangent, -1);
    return (tangent_frame){tangent, bitangent, smooth};
}

static vec3 mapped_normal(const ref_world *world, const ref_hit *hit,
                          const photic_material *material, photic_map map, double strength,
                          tangent_frame frame) {
    if (material->maps[map].image < 0 || vec3_length(frame.tangent) == 0)
        return frame.normal;
    vec3 texel = map_color(world, hit, material, map).rgb;
    vec3 normal = vec3_scale(frame.normal, 2 * texel.z - 1);
    normal = vec3_add_scaled(normal, frame.tangent, (2 * texel.x - 1) * strength);
    normal = vec3_add_scaled(normal, frame.bitangent, (2 * texel.y - 1) * strength);
    return vec3_length(normal) > 0 ? vec3_normalize(normal) : frame.normal;
}

static void set_grain(ref_surface *surface, const ref_world *world, const ref_hit *hit,
                      tangent_frame frame) {
    const photic_material *m = surface->material;
    vec3 texel = m->maps[PHOTIC_MAP_ANISOTROPY].image >= 0
                     ? map_color(world, hit, m, PHOTIC_MAP_ANISOTROPY).rgb
                     : (vec3){1, 0.5, 1};
    double angle = atan2(2 * texel.y - 1, 2 * texel.x - 1) + m->anisotropy_rotation;
    surface->grain =
        vec3_add_scaled(vec3_scale(frame.tangent, cos(angle)), frame.bitangent, sin(angle));
    surface->anisotropy = vec3_length(surface->grain) > 0 ? m->anisotropy * texel.z : 0;
}

/* Blends the corners' normals into the front's, and sets the lift (Hanika, 2021). */
static vec3 smooth_normal(const ref_hit *hit, vec3 face, ref_surface *surface) {
    const shape *shape = hit->placement->shape;
    vec3 blend = {0};
    for (int i = 0; i < 3; i++) {
        vec3 normal = world_normal(hit, attribute(hit, shape->normals, 3, i));
        blend = vec3_add_scaled(blend, normal, vec3_at(hit->weights, i));
        normal = turn_toward(normal, surface->geometric);
        vec3 corner = transform_point(&hit->placement->instance->to_world,
                                      shape_corner(shape, hit->primitive, i));
        double height = vec3_dot(vec3_sub(corner, surface->position), normal);
        surface->lift =
            vec3_add_scaled(surface->lift, normal, vec3_at(hit->weights, i) * MAX(height, 0));
    }
    return vec3_length(blend) > 0 ? turn_toward(vec3_normalize(blend), face) : face;
}

static vec3 bent_normal(const ref_surface *surface, vec3 normal) {
    vec3 mirrored = ref_mirror(surface->view, normal);
    double height = vec3_dot(mirrored, surface->geometric);
    if (height >= GRAZING)
        return normal;
    mirrored = vec3_normalize(vec3_add_scaled(mirrored, surface->geometric, GRAZING - height));
    return vec3_normalize(vec3_add(surface->view, mirrored));
}

/* Whether N is G. In a trial of rounding, a vertex normal that is nearly G may fall either way. */
static bool is_flat(const ref_hit *hit, vec3 normal, vec3 face) {
    double difference = vec3_length(vec3_sub(normal, face));
    if (hit->drift.x != 0 && hit->placement->shape->normals)
        return difference < 0x1p-20 && hit->drift.x > 0;
    return difference < 0x1p-40;
}

static void set_normals(ref_surface *surface, const ref_world *world, const ref_hit *hit) {
    double side = hit->front ? 1 : -1;
    vec3 face = ref_front_normal(hit);
    surface->geometric = vec3_scale(face, side);
    const photic_material *m = surface->material;
    tangent_frame frame = {
        .normal = hit->placement->shape->normals ? smooth_normal(hit, face, surface) : face};
    if (material_needs_tangents(m))
        frame = frame_at(hit, m, frame.normal);
    vec3 normal = mapped_normal(world, hit, m, PHOTIC_MAP_NORMAL, m->normal_scale, frame);
    surface->normal = vec3_scale(normal, side);
    surface->bent =
        is_flat(hit, normal, face) ? surface->normal : bent_normal(surface, surface->normal);
    if (m->type != PHOTIC_MATERIAL_PBR)
        return;
    normal =
        mapped_normal(world, hit, m, PHOTIC_MAP_CLEARCOAT_NORMAL, m->clearcoat_normal_scale, frame);
    surface->clearcoat_normal = vec3_scale(normal, side);
    surface->clearcoat_bent = is_flat(hit, normal, face)
                                  ? surface->clearcoat_normal
                                  : bent_normal(surface, surface->clearcoat_normal);
    if (m->anisotropy > 0)
        set_grain(surface, world, hit, frame);
}

static void set_layers(ref_surface *surface, const ref_world *world, const ref_hit *hit) {
    const photic_material *m = surface->material;
    surface->clearcoat = m->clearcoat * map_number(world, hit, m, PHOTIC_MAP_CLEARCOAT);
    surface->clearcoat_roughness =
        m->clearcoat_roughness * map_number(world, hit, m, PHOTIC_MAP_CLEARCOAT_ROUGHNESS);
    surface->emission = vec3_scale(surface->emission, 1 - CLEARCOAT_F0 * surface->clearcoat);
    surface->sheen = vec3_mul(vec3_from_floats(m->sheen_color),
                              map_color(world, hit, m, PHOTIC_MAP_SHEEN_COLOR).rgb);
    surface->sheen_roughness =
        m->sheen_roughness * map_number(world, hit, m, PHOTIC_MAP_SHEEN_ROUGHNESS);
    surface->translucency =
        m->diffuse_transmission * map_number(world, hit, m, PHOTIC_MAP_DIFFUSE_TRANSMISSION);
    surface->translucent_color =
        vec3_mul(vec3_from_floats(m->diffuse_transmission_color),
                 map_color(world, hit, m, PHOTIC_MAP_DIFFUSE_TRANSMISSION_COLOR).rgb);
    double share = map_number(world, hit, m, PHOTIC_MAP_IRIDESCENCE_THICKNESS);
    double thickness =
        (1 - share) * m->iridescence_thickness_min + share * m->iridescence_thickness;
    bool is_inside = !hit->front && !m->thin_walled && surface->transmission > 0;
    if (m->iridescence == 0 || thickness == 0 || is_inside)
        return;
    double cosine = fmin(fabs(vec3_dot(surface->normal, surface->view)), 1);
    surface->iridescence = m->iridescence * map_number(world, hit, m, PHOTIC_MAP_IRIDESCENCE);
    surface->dielectric_film = ref_film(m->iridescence_ior, thickness, surface->f0, cosine);
    surface->metal_film = ref_film(m->iridescence_ior, thickness, surface->color, cosine);
}

static void set_pbr(ref_surface *surface, const ref_world *world, const ref_hit *hit) {
    const photic_material *m = surface->material;
    surface->metallic = m->metallic * map_number(world, hit, m, PHOTIC_MAP_METALLIC);
    surface->roughness = m->roughness * map_number(world, hit, m, PHOTIC_MAP_ROUGHNESS);
    surface->specular = m->specular_weight * map_number(world, hit, m, PHOTIC_MAP_SPECULAR_WEIGHT);
    surface->transmission =
        m->transmission_weight * map_number(world, hit, m, PHOTIC_MAP_TRANSMISSION_WEIGHT);
    double ior = surface->is_nested ? surface->ior : m->ior, amplitude = (ior - 1) / (ior + 1);
    vec3 f0 = vec3_mul(vec3_from_floats(m->specular_color), surface->specular_tint);
    f0 = vec3_min(vec3_scale(f0, amplitude * amplitude), ref_grey(1));
    surface->f0 = vec3_scale(f0, surface->specular);
    set_layers(surface, world, hit);
}

ref_surface ref_surface_at(const ref_world *world, const ref_hit *hit,
                           const photic_material *material, vec3 direction) {
    ref_history history = hit->history;
    const ref_placement *placement = hit->placement;
    double occlusion = map_number(world, hit, material, PHOTIC_MAP_OCCLUSION);
    ref_surface surface = {
        .material = material,
        .front = hit->front,
        .position = ref_position(hit),
        .uv = uv_at(hit, 0),
        .view = vec3_scale(direction, -1),
        /* A face that ties with this one must not shade it. */
        .gap = SAME_DISTANCE / 2 * MIN(hit->t, placement->size) + placement->rounding,
        .tint =
            vec3_mul(map_color(world, hit, material, PHOTIC_MAP_COLOR).rgb, vertex_color(hit).rgb),
        .absorption = ref_media_absorb(history.media, material, hit->front, hit->t - hit->start),
        .history = history,
        .alpha = ref_alpha(world, hit),
        .occlusion = 1 + material->occlusion_strength * (occlusion - 1),
        .specular_tint = map_color(world, hit, material, PHOTIC_MAP_SPECULAR_COLOR).rgb};
    surface.color = vec3_mul(vec3_from_floats(material->color), surface.tint);
    if (material->type == PHOTIC_MATERIAL_UNLIT)
        surface.emission = surface.color;
    else if (hit->front || !material->one_sided)
        surface.emission = vec3_mul(vec3_from_floats(material->emission),
                                    map_color(world, hit, material, PHOTIC_MAP_EMISSION).rgb);
    surface.beyond = ref_media_beyond(history.media, placement->material, hit->front,
                                      hit->is_shared, history.band, &surface.ior);
    surface.is_nested = (hit->front ? history.media : surface.beyond).inside[0] != NULL;
    set_normals(&surface, world, hit);
    double rise = vec3_dot(hit->drift, surface.geometric);
    surface.position =
        vec3_add(surface.position, vec3_add_scaled(hit->drift, surface.geometric, -rise));
    if (rise != 0)
        surface.gap = DRIFTS_IN_A_GAP * fabs(rise) + placement->rounding;
    /* Nor must the next capsule of a chain, inside which a tied hit may lie. */
    if (placement->shape->kind == SHAPE_CAPSULES)
        surface.gap += 1.5 * SAME_DISTANCE * hit->t;
    if (hit->is_shared && history.media.inside[0])
        surface.gap += 1.5 * SAME_FACE * (hit->t - hit->start);
    if (material->type == PHOTIC_MATERIAL_PBR)
        set_pbr(&surface, world, hit);
    return surface;
}
