#include "integrate/launch.cl"
#include "shade/projection.cl"
#include "shade/surface.cl"
#include "traverse/traverse.cl"

/* One row's value in every pass. */
typedef struct labels {
    real depth, distance;
    vec position, normal, albedo;
    coordinates uv;
    whole object, primitive, part;
    duo flow;
} labels;

INLINE void label_surfaces(const scene *s, const group *g, lane_set hitting, uint row,
                           const place *where, labels *found) {
    surface at;
    surface_at(s, g, hitting, row, false, 0, &at);
    vec toward_eye = vec_negate(row_vec(g->direction, row));
    vec normal =
        vec_pick(vec_dot(at.normal, toward_eye) > 0.0f, at.normal, bent_normal(&at, toward_eye));
    found->position = vec_pick(at.live, at.position, found->position);
    found->normal = vec_or_zero(at.live, normal);
    found->albedo = vec_or_zero(at.live, at.color);
    corners c = corners_at(s, where);
    load_coordinates(s, where, &c, at.live, &found->uv);
}

INLINE duo flow_at(const scene *s, view v, const group *g, uint row, const place *where) {
    vec now = vec_add_scaled(row_vec(g->origin, row), row_vec(g->direction, row),
                             IN_ROW(const real, g->t, row)),
        next = now;
    truth is_posed = has(where->flags, PART_POSED);
    if (HAS(POSES) && v->posed_shifts[1] != v->posed_shifts[0] && some(is_posed)) {
        scene later = *s;
        later.posed_shift = v->posed_shifts[1];
        vec own = move_point(placement_of(s, where, is_posed, TO_LOCAL), now);
        next = vec_pick(is_posed, move_point(placement_of(&later, where, is_posed, TO_WORLD), own),
                        now);
    }
    duo flow = flow_between(v, now, next);
    return duo_of(or_zero(where->live, flow.x), or_zero(where->live, flow.y));
}

SHARED labels label_row(const scene *s, view v, const group *g, lane_set hitting, uint row,
                        bool needs_surfaces, bool needs_flow) {
    vec direction = row_vec(g->direction, row);
    labels found = {.position = vec_all(NAN), .object = NONE, .primitive = NONE, .part = NONE};
    found.distance =
        (IN_ROW(const real, g->t, row) + distance_skipped(v, direction)) * v->to_scene_units;
    found.depth = found.distance * vec_dot(direction, vec_load(v->forward));
    if (HAS(WARP))
        found.depth = row_truth(hitting, row) ? found.depth : found.distance;
    if (!some(row_truth(hitting, row)))
        return found;
    place where = row_place(s, g, hitting, row);
    found.object = where.live ? where.object : found.object;
    found.primitive = where.live ? face_at(s, &where) : found.primitive;
    found.part = where.live ? READ_WHOLE(s->parts, where.part, node) : found.part;
    if (needs_flow)
        found.flow = flow_at(s, v, g, row, &where);
    if (needs_surfaces)
        label_surfaces(s, g, hitting, row, &where, &found);
    return found;
}

/* The outputs are in the order of photic_pass, and any may be NULL. Positions stay in device
 * space, and are NaN for a miss. */
__kernel void render_passes(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *depths,
                            __global float *distances, __global float *positions,
                            __global float *normals, __global float *albedos, __global float *uvs,
                            __global uint *objects, __global uint *primitives,
                            __global uint *nodes_seen, __global float *flows) {
    group g;
    g.from_camera = ALL_LANES;
    FOR_EACH_PATCH (item) {
        patch p = patch_for(views, launch, item);
        view v = p.view;
        scene s = SCENE_OF_VIEW(v);
        FOR_EACH_ROW (row, p.lanes) {
            rays r = camera_rays(v, patch_x(p, row), patch_y(p, row), duo_of(0.5f, 0.5f), 0);
            set_row_rays(&g, row, r.origin, r.direction, INFINITY);
        }
        if (p.lanes)
            trace_group(&s, &g, p.lanes, false);
        FOR_EACH_ROW (row, p.lanes) {
            labels found = label_row(&s, v, &g, lanes_that_hit(&g, p.lanes), row,
                                     positions || normals || albedos || uvs, flows != 0);
            whole pixels = patch_indices(p, row);
            FOR_EACH_TRUE (i, row_truth(p.lanes, row)) {
                size_t index = LANE(uint, pixels, i);
                if (depths)
                    depths[index] = LANE(float, found.depth, i);
                if (distances)
                    distances[index] = LANE(float, found.distance, i);
                if (positions)
                    vstore3(vec_lane(&found.position, i), index, positions);
                if (normals)
                    vstore3(vec_lane(&found.normal, i), index, normals);
                if (albedos)
                    vstore3(vec_lane(&found.albedo, i), index, albedos);
                if (uvs) {
                    uvs[2 * index] = LANE(float, found.uv.sets[0].x, i);
                    uvs[2 * index + 1] = LANE(float, found.uv.sets[0].y, i);
                }
                if (objects)
                    objects[index] = LANE(uint, found.object, i);
                if (primitives)
                    primitives[index] = LANE(uint, found.primitive, i);
                if (nodes_seen)
                    nodes_seen[index] = LANE(uint, found.part, i);
                if (flows)
                    vstore2((float2)(LANE(float, found.flow.x, i), LANE(float, found.flow.y, i)),
                            index, flows);
            }
        }
    }
}
