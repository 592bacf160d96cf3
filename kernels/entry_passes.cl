#include "label.cl"
#include "launch.cl"
#include "surface.cl"
#include "traverse.cl"

/* The outputs are in the order of photic_pass, and any may be NULL. Positions stay in device
 * space, and are NaN for a miss. */
__kernel void render_passes(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *depths,
                            __global float *distances, __global float *positions,
                            __global float *normals, __global float *albedos, __global float *uvs,
                            __global int *objects, __global int *primitives) {
    scene s = SCENE_FROM_PARAMETERS(v->root);
    group g = {.from_camera = ALL_LANES};
    FOR_EACH_PATCH(item) {
        patch p = patch_for(v, launch, item);
        FOR_EACH_LANE(lane, p.lanes) {
            ray r = camera_ray(v, patch_pixel(p, lane), (float2)(0.5f), (float2)(0.0f));
            set_lane_ray(&g, lane, r.origin, r.direction, INFINITY);
        }
        trace_group(&s, &g, p.lanes, false);
        FOR_EACH_LANE(lane, p.lanes) {
            size_t index = band_index(v, launch, patch_pixel(p, lane));
            ray r = lane_ray(&g, lane);
            hit h = lane_hit(&g, lane);
            float distance = (h.t + distance_skipped(v, r.direction)) * v->to_scene_units;
            float3 position = NAN, normal = 0.0f, albedo = 0.0f;
            float2 uv = 0.0f;
            if (h.part != NONE && (positions || normals || albedos || uvs)) {
                surface at;
                surface_at(&s, &r, &h, false, &at);
                position = at.position;
                normal = dot3(at.normal, r.direction) < 0.0f ? at.normal
                                                             : bent_normal(&at, -r.direction);
                albedo = surface_color(&at);
                if (uvs)
                    uv = coordinates_at(&s, &h, corners_at(&s, &h)).xy;
            }
            if (depths)
                depths[index] = distance * dot3(r.direction, load3(v->forward));
            if (distances)
                distances[index] = distance;
            if (positions)
                vstore3(position, index, positions);
            if (normals)
                vstore3(normal, index, normals);
            if (albedos)
                vstore3(albedo, index, albedos);
            if (uvs)
                vstore2(uv, index, uvs);
            if (objects)
                objects[index] = object_id(&s, &h);
            if (primitives)
                primitives[index] = face_id(&s, &h);
        }
    }
}
