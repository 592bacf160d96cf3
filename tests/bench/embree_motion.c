#include "embree_motion.h"

#include "bvh/bounds.h"

#include <omp.h>
#include <stdio.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

struct embree_motion {
    const triangles *mesh;
    RTCDevice device;
    RTCScene model, world;
    RTCGeometry geometry, *instances;
    size_t instance_count;
};

static RTCScene new_scene(RTCDevice device, bool moves) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, moves ? RTC_SCENE_FLAG_DYNAMIC : RTC_SCENE_FLAG_NONE);
    rtcSetSceneBuildQuality(scene, moves ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_MEDIUM);
    return scene;
}

embree_motion *embree_motion_create(const triangles *mesh, motion_kind kind, size_t instances) {
    char options[64];
    snprintf(options, sizeof options, "threads=%d,start_threads=1", omp_get_max_threads());
    embree_motion *peer = memory_allocate(1, sizeof *peer);
    RTCDevice device = rtcNewDevice(options);
    *peer = (embree_motion){mesh,
                            device,
                            new_scene(device, kind == MOTION_VERTICES),
                            new_scene(device, true),
                            rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE),
                            memory_allocate(instances, sizeof(RTCGeometry)),
                            instances};
    if (kind == MOTION_VERTICES)
        rtcSetGeometryBuildQuality(peer->geometry, RTC_BUILD_QUALITY_REFIT);
    rtcSetSharedGeometryBuffer(peer->geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               mesh->indices, 0, sizeof(uint32_t[3]), mesh->count);
    rtcSetSharedGeometryBuffer(peer->geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->vertices, 0, sizeof(float[3]), mesh->vertex_count);
    rtcAttachGeometry(peer->model, peer->geometry);
    embree_motion_update(peer, NULL);
    for (size_t i = 0; i < instances; i++) {
        peer->instances[i] = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(peer->instances[i], peer->model);
        rtcAttachGeometry(peer->world, peer->instances[i]);
    }
    return peer;
}

void embree_motion_destroy(embree_motion *peer) {
    for (size_t i = 0; i < peer->instance_count; i++)
        rtcReleaseGeometry(peer->instances[i]);
    rtcReleaseGeometry(peer->geometry);
    rtcReleaseScene(peer->world);
    rtcReleaseScene(peer->model);
    rtcReleaseDevice(peer->device);
    free(peer->instances);
    free(peer);
}

void embree_motion_update(embree_motion *peer, const double (*poses)[16]) {
    if (!poses) {
        rtcUpdateGeometryBuffer(peer->geometry, RTC_BUFFER_TYPE_VERTEX, 0);
        rtcCommitGeometry(peer->geometry);
        rtcCommitScene(peer->model);
        return;
    }
    for (size_t i = 0; i < peer->instance_count; i++) {
        float rows[12];
        for (int k = 0; k < 12; k++)
            rows[k] = (float)poses[i][k];
        rtcSetGeometryTransform(peer->instances[i], 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, rows);
        rtcCommitGeometry(peer->instances[i]);
    }
    rtcCommitScene(peer->world);
}

static inline float dot(float4 a, float4 b) {
    float4 products = a * b;
    return products[0] + products[1] + products[2];
}

/* By the region that the point is in (Ericson, "Real-Time Collision Detection", 5.1.5). */
static inline float4 closest_on_triangle(float4 p, float4 a, float4 b, float4 c) {
    float4 ab = b - a, ac = c - a;
    float a_ab = dot(ab, p - a), a_ac = dot(ac, p - a);
    if (a_ab <= 0 && a_ac <= 0)
        return a;
    float b_ab = dot(ab, p - b), b_ac = dot(ac, p - b);
    if (b_ab >= 0 && b_ac <= b_ab)
        return b;
    float c_ab = dot(ab, p - c), c_ac = dot(ac, p - c);
    if (c_ac >= 0 && c_ab <= c_ac)
        return c;
    float of_c = a_ab * b_ac - b_ab * a_ac;
    if (of_c <= 0 && a_ab >= 0 && b_ab <= 0)
        return a + ab * (a_ab / (a_ab - b_ab));
    float of_b = c_ab * a_ac - a_ab * c_ac;
    if (of_b <= 0 && a_ac >= 0 && c_ac <= 0)
        return a + ac * (a_ac / (a_ac - c_ac));
    float of_a = b_ab * c_ac - c_ab * b_ac;
    if (of_a <= 0 && b_ac >= b_ab && c_ab >= c_ac)
        return b + (c - b) * ((b_ac - b_ab) / (b_ac - b_ab + c_ab - c_ac));
    return a + (ab * of_b + ac * of_c) * (1 / (of_a + of_b + of_c));
}

static bool visit_triangle(struct RTCPointQueryFunctionArguments *call) {
    const triangles *mesh = call->userPtr;
    const uint32_t *corners = mesh->indices + 3 * (size_t)call->primID;
    float4 p = {call->query->x, call->query->y, call->query->z};
    float4 gap = p - closest_on_triangle(p, float4_load(mesh->vertices + 3 * (size_t)corners[0]),
                                         float4_load(mesh->vertices + 3 * (size_t)corners[1]),
                                         float4_load(mesh->vertices + 3 * (size_t)corners[2]));
    float distance2 = dot(gap, gap);
    if (!(distance2 < call->query->radius * call->query->radius))
        return false;
    call->query->radius = sqrtf(distance2);
    return true;
}

void embree_closest(const embree_motion *peer, const float (*points)[3], size_t count,
                    float *distances) {
#pragma omp parallel for schedule(dynamic, 256)
    for (size_t i = 0; i < count; i++) {
        struct RTCPointQuery query = {points[i][0], points[i][1], points[i][2], 0, INFINITY};
        struct RTCPointQueryContext context;
        rtcInitPointQueryContext(&context);
        rtcPointQuery(peer->model, &query, &context, visit_triangle, (void *)peer->mesh);
        distances[i] = query.radius;
    }
}
