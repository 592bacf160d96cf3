/* The subject is what the shell hides: all of its content without any strays, or else what stands
 * on the ground, or else the whole inside. Whatever shows from outside is a knob or a dent. */
#include "studio/dome.h"

#include "scene/material.h"

enum {
    MOST_WALLS = 1 << 18, /* more of them make a detailed ball */
    LEAST_CONTENT = 4,    /* triangles */
    WITNESSES = MOST_PROBE_RAYS / (2 * SIDES)
};

/* The shell's size over a model's: at which the usual camera fits inside, and at which a wide one
 * does. The second serves only for a sky that faces inward. */
#define AMPLE 8
#define TIGHT 4
/* The same for a shell that faces outward and does not glow, like the skin of a solid. */
#define VAST 24
/* Shares: of the witnesses that must be hidden, of the shell's width that a landscape spans, and of
 * a model's upright area that may face one way. */
#define HIDDEN_MODEL 0.75
#define HIDDEN_FURNITURE 0.5 /* doors and windows show outside */
#define LANDSCAPE 0.6
#define LOPSIDED 0.5

/* Some of a shell's content. */
typedef struct part {
    const shell *shell;
    role roles;
    patch_effort effort;
    core core;
    box3 bounds;
    double solids, triangles, area;
    double volume; /* signed, about the shell's centre */
    vec3 front;    /* the sum of them */
} part;

static bool is_of_part(const void *user, const patch *patch) {
    const part *part = user;
    return shell_role(part->shell, patch) & part->roles && core_holds(&part->core, patch);
}

static patch_walk walk_over(const part *part) {
    return patch_walk_through(part->shell->scene, part->effort, (patch_filter){is_of_part, part});
}

static part measure_part(const shell *shell, role roles, patch_effort effort) {
    part found = {shell, roles, effort, .bounds = box3_empty()};
    found.core = core_of_walk(walk_over(&found), shell->bounds);
    vec3 center = box3_center(shell->bounds);
    for (patch_walk walk = walk_over(&found); patch_next(&walk);) {
        const patch *patch = &walk.patch;
        found.bounds = box3_join(found.bounds, patch_box(patch));
        *(patch->is_solid ? &found.solids : &found.triangles) += walk.count;
        found.area += walk.count * patch->area;
        found.volume += walk.count * vec3_dot(patch->front, vec3_sub(patch->center, center)) / 3;
        found.front = vec3_add_scaled(found.front, patch->front, walk.count);
    }
    return found;
}

static bool is_something(const part *part) {
    return part->solids > 0 || part->triangles >= LEAST_CONTENT;
}

/* What is large in a sample is large. */
static part find_part(const shell *shell, role roles) {
    part rough = measure_part(shell, roles, PATCH_LOOK);
    bool is_large =
        is_something(&rough) && TIGHT * box3_diagonal(rough.bounds) > box3_diagonal(shell->bounds);
    return is_large ? rough : measure_part(shell, roles, PATCH_CLOSE_LOOK);
}

/* Along each axis, from both sides of it. */
static void aim_from(const patch *patch, double margin, probe_ray *rays) {
    for (int i = 0; i < 2 * SIDES; i++) {
        vec3 direction = side_direction(i / 2);
        vec3 lift = patch->is_solid
                        ? vec3_scale(direction, patch->radius + margin)
                        : vec3_scale(patch->front, (i % 2 ? margin : -margin) / patch->area);
        rays[i] = (probe_ray){vec3_add(patch->center, lift), direction, .length = INFINITY};
    }
}

/* Of a few patches, spread evenly over the part, those with no way out but an open side. */
static double hidden_share(const part *part) {
    const shell *shell = part->shell;
    probe_ray rays[WITNESSES][2 * SIDES];
    size_t count = 0, hidden = 0;
    double sum = 0, margin = PROBE_MARGIN * box3_diagonal(shell->bounds);
    for (patch_walk walk = walk_over(part); patch_next(&walk);)
        for (sum += walk.patch.area * walk.count;
             count < WITNESSES && sum * WITNESSES > ((double)count + 0.5) * part->area;)
            aim_from(&walk.patch, margin, rays[count++]);
    probe_trace(shell->scene, false, (probe_ray *)rays, count * 2 * SIDES);
    for (size_t i = 0; i < count; i++) {
        bool escapes = false;
        for (int ray = 0; ray < 2 * SIDES; ray++)
            escapes |= !rays[i][ray].material && !shell->is_open[ray / 2];
        hidden += !escapes;
    }
    return (double)hidden / WITNESSES;
}

/* A solid may have a cavity, whose faces turn toward each other, or debris anywhere inside. A sky
 * has its model on its axis. */
static bool is_centerpiece(const part *part) {
    vec3 offset = vec3_sub(box3_center(part->bounds), box3_center(part->shell->bounds));
    int centered = 0;
    for (int axis = 0; axis < 3; axis++)
        centered += fabs(vec3_at(offset, axis)) <= box3_diagonal(part->bounds);
    return centered >= 2 && (part->solids > 0 || part->volume > vec3_dot(part->front, offset) / 3);
}

static bool is_model(const part *part) {
    const shell *shell = part->shell;
    double ratio = box3_diagonal(shell->bounds) / box3_diagonal(part->bounds);
    bool fits = shell->faces_inward ? ratio >= (shell_is_plainly_sky(shell) ? TIGHT : AMPLE)
                : shell->glows      ? ratio >= AMPLE
                                    : ratio >= VAST && is_centerpiece(part);
    return is_something(part) && fits && hidden_share(part) > HIDDEN_MODEL;
}

static bool is_landscape(const part *all) {
    const shell *shell = all->shell;
    vec3 own = vec3_sub(all->bounds.high, all->bounds.low);
    vec3 size = vec3_sub(shell->bounds.high, shell->bounds.low);
    bool spans = fabs(vec3_at(all->front, shell->ground_axis)) > all->area / 2;
    for (int axis = 0; axis < 3; axis++)
        spans &= axis == shell->ground_axis || vec3_at(own, axis) > LANDSCAPE * vec3_at(size, axis);
    return spans;
}

static dome round_model(const part *model) {
    double clearance = shell_clearance(model->shell, model->bounds);
    return (dome){clearance > 0 ? DOME_ROUND_MODEL : DOME_NONE, *model->shell, model->bounds,
                  clearance};
}

static dome judge(const shell *shell) {
    if (!shell_encloses(shell) || shell->contents == 0 ||
        (shell->faces_outward && shell->is_one_sided))
        return (dome){0};
    part all = find_part(shell, ROLE_CONTENT);
    if (is_model(&all))
        return round_model(&all);
    part upright = find_part(shell, ROLE_UPRIGHT);
    if (vec3_length(upright.front) <= LOPSIDED * upright.area && is_model(&upright))
        return round_model(&upright);
    /* The camera looks through single-sided walls from outside. */
    if (!is_something(&all) || shell->is_one_sided)
        return (dome){0};
    bool is_filled = (shell_is_plainly_sky(shell) && is_landscape(&all)) ||
                     (shell->faces_inward &&
                      hidden_share(is_something(&upright) ? &upright : &all) > HIDDEN_FURNITURE);
    return (dome){is_filled ? DOME_FILLED : DOME_NONE, *shell, all.bounds, 0};
}

/* Whether rays from outside mostly meet what a solid lacks: backs, or a glow. */
static bool looks_hollow(const photic_scene *scene, box3 bounds) {
    probe_ray view[VIEW_RAYS], rays[SIDES];
    for (int side = 0; side < SIDES; side++) {
        probe_aim_from_side(bounds, side, false, view);
        rays[side] = view[VIEW_RAYS / 2];
    }
    probe_trace(scene, false, rays, SIDES);
    int count = 0;
    for (int side = 0; side < SIDES; side++)
        count +=
            rays[side].material && (rays[side].is_back || material_looks_lit(rays[side].material));
    return count >= SIDES - 2;
}

/* A glance sees a fine shell well, but may miss a coarse one round a detailed model. */
static bool is_worth_a_close_look(const shell *glance, box3 bounds) {
    const photic_scene *scene = glance->scene;
    double size = box3_diagonal(bounds), seen = box3_diagonal(glance->bounds);
    double upright = box3_diagonal(glance->upright);
    if ((glance->walls > MOST_WALLS && glance->contents < glance->walls / 8) ||
        (scene->shapes.count == 1 && !scene->placed[SHAPE_TRIANGLES]))
        return false;
    if (seen <= size / AMPLE || (upright > 0 && upright <= size / AMPLE))
        return true;
    if (shell_encloses(glance) && (glance->faces_inward || glance->glows))
        return true;
    bool is_solid =
        glance->faces_outward && glance->walls > glance->contents / 8 && seen > 0.9 * size;
    return !is_solid && looks_hollow(scene, bounds);
}

dome dome_find(const photic_scene *scene, const core *whole, box3 bounds) {
    vec3 half = {whole->half_side, whole->half_side, whole->half_side};
    bounds = (box3){vec3_max(bounds.low, vec3_sub(whole->middle, half)),
                    vec3_min(bounds.high, vec3_add(whole->middle, half))};
    shell found = shell_measure(scene, whole, bounds, PATCH_GLANCE);
    if (kinds_total(scene->placed) < (uint64_t)2 * PATCH_GLANCE)
        return judge(&found);
    if (!is_worth_a_close_look(&found, bounds))
        return (dome){0};
    found = shell_measure(scene, whole, bounds, PATCH_CLOSE_LOOK);
    return judge(&found);
}
