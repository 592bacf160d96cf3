#include "checkpoint/shading.h"

#include "reference/reference.h"
#include "reference/witness.h"
#include "scene/detail.h"
#include "scene/material.h"
#include "scene/tangents.h"
#include "scene/veil.h"
#include "studio/studio.h"

#include <stdio.h>
#include <string.h>

enum {
    /* What none of so many samples meet has under 1 in 87,000 of the light paths, 19 times in 20.
     */
    WITNESSED_SAMPLES = 1 << 18,
    LEAST_WITNESSED_SAMPLES = 1 << 12, /* of each view */
    /* Past this many surfaces, `phong` joins the faint rays of glass to the others. */
    MOST_PLAIN_DEPTH = 5
};

static bool has_default_lighting(const stage *stage) {
    return !stage->scene->lights_given;
}

static bool moves_room_light(const stage *stage) {
    if (!stage->rig_count || stage->settings.integrator == PHOTIC_PATH)
        return false;
    return survey_of(stage->scene)->lamps.has_moved;
}

static bool ignores_strays(const stage *stage) {
    const photic_scene *scene = stage->scene;
    if (!survey_body(scene)->core.strays)
        return false;
    return stage->settings.floor ||
           (has_default_lighting(stage) &&
            (box3_surrounds(scene->bounds, stage->camera.eye) || survey_of(scene)->lamps.any));
}

static bool lights_closed_room(const stage *stage) {
    return has_default_lighting(stage) && stage_looks_into_cutaway(stage);
}

static bool adds_to_own_lights(const stage *stage) {
    bool has_soft_sky = stage->sky && stage->sky != &stage->scene->sky;
    return stage->scene->lights.count &&
           (stage->rig_count || (stage->settings.integrator == PHOTIC_PATH && has_soft_sky));
}

static bool has_vast_ground(const stage *stage) {
    return detail_meets_vast_shape(stage->scene);
}

static bool is_met(const stage *stage, const witness *seen, const photic_material *material) {
    return !seen || seen->materials[material - stage->scene->materials.items];
}

static bool meets(const stage *stage, const witness *seen,
                  bool (*test)(const photic_material *material)) {
    for (size_t i = 0; i < stage->scene->materials.count; i++) {
        const photic_material *material = &stage->scene->materials.items[i];
        if (is_met(stage, seen, material) && test(material))
            return true;
    }
    return false;
}

static bool draws_bright_coat(const stage *stage, const witness *seen) {
    return stage->settings.integrator != PHOTIC_PATH &&
           meets(stage, seen, material_has_bright_coat);
}

static bool is_pane(const photic_material *material) {
    return material_is_glass(material) && !material_is_solid_glass(material);
}

static bool sees_through_glass(const stage *stage, const witness *seen) {
    const photic_settings *settings = &stage->settings;
    bool is_path = settings->integrator == PHOTIC_PATH;
    bool all_glass_differs =
        stage->has_backdrop || settings->floor || settings->transparent ||
        (is_path ? stage_light_count(stage) > 0 : settings->max_depth > MOST_PLAIN_DEPTH);
    return meets(stage, seen, material_is_glass) &&
           (!seen || seen->needs_media || all_glass_differs ||
            (is_path && meets(stage, seen, is_pane)));
}

static bool blurs_through_glass(const stage *stage, const witness *seen) {
    return stage->settings.integrator != PHOTIC_PATH && meets(stage, seen, material_is_rough_glass);
}

static bool tints_shadows(const photic_material *material) {
    return vec3_largest(vec3_from_floats(material->absorption)) > 0 &&
           (material_is_solid_glass(material) || material->alpha_mode == PHOTIC_BLEND);
}

static bool absorbs_shadow_rays(const stage *stage, const witness *seen) {
    return stage->settings.integrator != PHOTIC_PATH && meets(stage, seen, tints_shadows);
}

static bool sees_through_veil(const stage *stage, const witness *seen) {
    return seen ? seen->crosses_veil : meets(stage, seen, material_may_veil);
}

static bool has_map(const photic_material *material) {
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        if (material->maps[map].image >= 0)
            return true;
    return false;
}

static bool has_rim(const photic_material *material) {
    return material->alpha_mode != PHOTIC_OPAQUE && material->maps[PHOTIC_MAP_COLOR].image >= 0;
}

static bool filters_maps(const stage *stage, const witness *seen) {
    return meets(stage, seen, stage->settings.integrator == PHOTIC_PATH ? has_rim : has_map);
}

static bool fades_floor(const stage *stage) {
    return stage->settings.floor && stage->settings.transparent &&
           MIN(stage->settings.width, stage->settings.height) >= 16;
}

static bool lights_glowing_model(const stage *stage) {
    const photic_scene *scene = stage->scene;
    if (!scene->is_lone_model || stage->settings.integrator != PHOTIC_PATH ||
        !has_default_lighting(stage) || !survey_of(scene)->lamps.glows)
        return false;
    bool has_soft_sky = stage->sky && stage->sky != &scene->sky;
    if (stage->rig_count || studio_lamps_fill_view(stage))
        return stage->rig_count || has_soft_sky;
    return studio_lamps_lack(stage) < 1;
}

/* Whether a triangle's tangents are those that it would be shaded with if it had none. */
static bool has_own_frame(const shape *mesh, const float *uvs, const float *tangents,
                          size_t triangle) {
    const uint32_t *corners = mesh->indices + 3 * triangle;
    vec3 edges[2];
    double steps[2][2];
    for (size_t i = 0; i < 2; i++) {
        edges[i] = vec3_sub(shape_position(mesh, corners[i + 1]), shape_position(mesh, corners[0]));
        for (size_t k = 0; k < 2; k++)
            steps[i][k] = uvs[2 * (size_t)corners[i + 1] + k] - uvs[2 * (size_t)corners[0] + k];
    }
    double hand = steps[0][0] * steps[1][1] - steps[1][0] * steps[0][1];
    vec3 along_u = vec3_normalize(vec3_scale(
        vec3_add_scaled(vec3_scale(edges[0], steps[1][1]), edges[1], -steps[0][1]), hand));
    vec3 front = vec3_cross(edges[0], edges[1]);
    for (size_t i = 0; i < 3; i++) {
        const float *tangent = tangents + 4 * (3 * triangle + i);
        double facing = vec3_dot(front, vec3_from_floats(mesh->normals + 3 * (size_t)corners[i]));
        if (!(vec3_length(vec3_sub(vec3_from_floats(tangent), along_u)) < 1e-4 &&
              tangent[3] * hand * facing > 0))
            return false;
    }
    return true;
}

static bool smooths_tangents(const stage *stage, const witness *seen) {
    const photic_scene *scene = stage->scene;
    uint8_t *wanted = tangents_wanted(scene);
    bool differs = !wanted;
    for (placed_shape at = {0}; !differs && placed_next(scene, &at);) {
        uint8_t *own = &wanted[at.shape - scene->shapes.items];
        if (!*own || !material_needs_tangents(at.material) || !is_met(stage, seen, at.material))
            continue;
        float *tangents = tangents_make(at.shape, *own - 1);
        for (size_t i = 0; !differs && i < at.shape->count; i++)
            differs = !tangents || !has_own_frame(at.shape, at.shape->uvs[*own - 1], tangents, i);
        *own = 0;
        free(tangents);
    }
    free(wanted);
    return differs;
}

/* Checkpoints store these names, so add rows at the end and never reword one. A change needs no row
 * if the fingerprints show it, or if it changes only noise or rounding. A test that cannot be exact
 * errs toward true. A change of how surfaces look has the second kind of test, which is told what
 * the rays meet if that is known. */
static const struct {
    char name[SHADING_NAME_SIZE - 1];
    bool (*touches)(const stage *stage);
    bool (*touches_rays)(const stage *stage, const witness *seen);
} CHANGES[] = {
    {"the place of the default light in a room", .touches = moves_room_light},
    {"the floor and default lights beside strays", .touches = ignores_strays},
    {"default lights in a closed room", .touches = lights_closed_room},
    {"default lighting beside a model's own lights", .touches = adds_to_own_lights},
    {"shadows on vast spheres and slopes", .touches = has_vast_ground},
    {"coats as bright as metals", .touches_rays = draws_bright_coat},
    {"what is seen and lit through glass", .touches_rays = sees_through_glass},
    {"what lies behind hidden backs", .touches_rays = sees_through_veil},
    {"the floor's shadow near the frame", .touches = fades_floor},
    {"the filtering of textures", .touches_rays = filters_maps},
    {"default lighting of a model with glowing parts", .touches = lights_glowing_model},
    {"the tangents of normal maps", .touches_rays = smooths_tangents},
    {"the blur of rough glass", .touches_rays = blurs_through_glass},
    {"the shadows of glass that absorbs", .touches_rays = absorbs_shadow_rays},
};

_Static_assert(COUNT_OF(CHANGES) <= 8 * sizeof(shading_changes), "each change has a bit");

static void add_changes(const stage *stage, const witness *seen, shading_changes *changes) {
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++)
        if (!(*changes >> i & 1) &&
            (CHANGES[i].touches ? CHANGES[i].touches(stage) : CHANGES[i].touches_rays(stage, seen)))
            *changes |= (shading_changes)1 << i;
}

/* `tracer` and `seen` may both be NULL. */
static photic_status add_views(const photic_scene *scene, const photic_job *job, reference *tracer,
                               witness *seen, shading_changes *changes, photic_error *error) {
    *changes = 0;
    for (uint32_t view = 0; view < job->view_count; view++) {
        stage stage;
        TRY(stage_prepare(scene, &job->cameras[view], &job->settings, &stage, error));
        uint64_t samples = MAX(WITNESSED_SAMPLES / job->view_count, LEAST_WITNESSED_SAMPLES);
        if (tracer)
            TRY(reference_witness(tracer, &stage, samples, seen, error));
        add_changes(&stage, seen, changes);
    }
    return PHOTIC_OK;
}

photic_status shading_changes_find(const photic_scene *scene, const photic_job *job,
                                   shading_changes *changes, photic_error *error) {
    return add_views(scene, job, NULL, NULL, changes, error);
}

photic_status shading_changes_narrow(const photic_scene *scene, const photic_job *job,
                                     shading_changes *changes, photic_error *error) {
    if (job->posed_count || job->times)
        return PHOTIC_OK;
    reference *tracer = NULL;
    witness seen = {.materials =
                        memory_allocate_zeroed(scene->materials.count, sizeof *seen.materials)};
    photic_status status =
        seen.materials ? reference_create(scene, &tracer, error) : FAIL_MEMORY(error);
    if (status == PHOTIC_OK)
        status = add_views(scene, job, tracer, &seen, changes, error);
    reference_destroy(tracer);
    free((void *)seen.materials);
    return status;
}

const char *shading_latest(shading_changes changes) {
    for (size_t i = COUNT_OF(CHANGES); i-- > 0;)
        if (changes >> i & 1)
            return CHANGES[i].name;
    return "";
}

photic_status shading_check(shading_changes changes, const char *recorded, photic_error *error) {
    size_t known = 0; /* of the changes, to the release that wrote the file */
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++)
        known = strcmp(recorded, CHANGES[i].name) == 0 ? i + 1 : known;
    if (*recorded && !known)
        return FAIL_INPUT(error, "the checkpoint is from a later photic, which has changed %s",
                          recorded);
    char names[sizeof error->message] = "";
    size_t used = 0;
    for (size_t i = known; i < COUNT_OF(CHANGES) && used < sizeof names; i++)
        if (changes >> i & 1)
            used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                                     CHANGES[i].name);
    return used ? FAIL_INPUT(error, "since the checkpoint was made, photic has changed %s", names)
                : PHOTIC_OK;
}
