#include "integrate/launch.cl"
#include "traverse/inside.cl"
#include "traverse/nearest.cl"

INLINE uint face_of(const scene *s, const __global part_record *part, uint primitive) {
    const __global shape_record *shape = s->shapes + part->shape;
    return shape->faces != NONE ? s->attributes[shape->faces + primitive]
                                : shape->first_face + primitive;
}

/* `points` are three floats each, in device space. An answer is six words: the nearest point, its
 * distance, and the ids of its object and its face. `roles` is as in layout.h, or NULL. */
__kernel void find_nearest_points(SCENE_PARAMETERS, __global counter_record *counters,
                                  query_record query, uint wants_signs, float reach,
                                  const __global uint *restrict roles,
                                  const __global float *restrict points,
                                  __global uint *restrict answers) {
    scene s = SCENE_FROM_PARAMETERS(query.root);
    pending stack;
    FOR_EACH_ITEM (item, (query.count + LANES - 1) / LANES, counters)
        for (uint i = item * LANES; i < min(item * LANES + LANES, query.count); i++) {
            float3 point = vload3(i, points);
            bool is_sound = fabs(point.x) + fabs(point.y) + fabs(point.z) < 1e18f;
            nearest found = find_nearest(&s, point, is_sound ? reach : 0.0f, &stack);
            float3 on_surface = NAN;
            float distance = INFINITY;
            uint object = NONE, face = NONE;
            if (found.ids.part != NONE) {
                const __global part_record *part = s.parts + found.ids.part;
                on_surface = point + found.offset, distance = sqrt(found.distance2);
                object = part->object, face = face_of(&s, part, found.ids.primitive);
            }
            if (wants_signs && is_sound && distance > 0.0f && is_inside(&s, roles, point, &stack))
                distance = -distance;
            vstore3(as_uint3(on_surface), 2 * i, answers);
            vstore3((uint3)(as_uint(distance), object, face), 2 * i + 1, answers);
        }
}
