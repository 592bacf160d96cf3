/* The surface is sorted into cubic layers round its middle. Outer layers are peeled off for as long
 * as that costs a small share of the surface and gains a much closer view. */
#include "studio/strays.h"

enum {
    MIDDLE_POINTS = 31,
    CLOUD = 100, /* so many solids in one shape are points, whatever their size */
    OCTAVE = 4,  /* layers, over which the size halves */
    LAYERS = 128 * OCTAVE,
    /* The triangles round a vertex that has gone astray make a spike. Anything else that joins the
     * core to a far part makes that a part of it. */
    SPIKE_OCTAVES = 3,
    SPIKE_TRIANGLES = 16
};

/* Shares of the surface that may be left out: for each factor by which the view then comes closer,
 * and in all. */
#define SHARE_PER_GAIN 0.0025
#define MOST_SHARE 0.3
/* The radius of the largest speck, over its distance from the middle. */
#define SPECK 0.015
/* The length of a hair, over its width. */
#define HAIR 100
/* A glance may be wrong about a share by this factor. */
#define GLANCE_ERROR 3

/* A hair counts by its width alone, or else a spike would outweigh the model. */
static double weight_of(const patch *patch) {
    double longest = 0; /* squared */
    for (int i = 0; i < 3; i++) {
        vec3 edge = vec3_sub(patch->corners[(i + 1) % 3], patch->corners[i]);
        longest = MAX(longest, vec3_dot(edge, edge));
    }
    return longest > 2 * HAIR * patch->area ? 4 * patch->area * patch->area / longest : patch->area;
}

/* The median of a few points that are spread evenly over the surface. */
static vec3 find_middle(patch_walk start) {
    double total = 0, sum = 0, points[3][MIDDLE_POINTS], middle[3];
    for (patch_walk walk = start; patch_next(&walk);)
        total += weight_of(&walk.patch) * walk.count;
    size_t count = 0;
    for (patch_walk walk = start; patch_next(&walk);) {
        sum += weight_of(&walk.patch) * walk.count;
        for (; count < MIDDLE_POINTS && sum * MIDDLE_POINTS > ((double)count + 0.5) * total;
             count++)
            for (int axis = 0; axis < 3; axis++)
                points[axis][count] = vec3_at(walk.patch.center, axis);
    }
    if (count == 0)
        return box3_center(start.scene->bounds);
    for (int axis = 0; axis < 3; axis++) {
        qsort(points[axis], count, sizeof(double), compare_doubles);
        middle[axis] = points[axis][count / 2];
    }
    return vec3_from(middle);
}

/* Layer 0 is the outermost. A primitive belongs to the layer of its farthest point. */
typedef struct layer {
    double weight, count;
    double blot;    /* the weight of its triangles, or of its largest solid */
    double bridges; /* how many more triangles cross its outer side than the last layer's */
} layer;

static double layer_size(const core *whole, int index) {
    return whole->half_side * exp2(-(double)index / OCTAVE);
}

static int layer_at(const core *whole, double distance) {
    double index = OCTAVE * log2(whole->half_side / distance);
    return index < LAYERS - 1 ? (int)MAX(index, 0) : LAYERS - 1;
}

/* Gives the whole weight. */
static double fill_layers(const core *whole, patch_walk walk, layer *layers) {
    double total = 0;
    while (patch_next(&walk)) {
        const patch *patch = &walk.patch;
        double near = INFINITY, far = 0, weight = weight_of(patch);
        for (int i = 0; i < 3; i++) {
            double distance = core_remoteness(whole, patch->corners[i]) + patch->radius;
            near = MIN(near, distance), far = MAX(far, distance);
        }
        layer *own = &layers[layer_at(whole, far)];
        own->weight += weight * walk.count;
        own->count += walk.count;
        if (!patch->is_solid)
            own->blot += weight * walk.count;
        else if (walk.at.shape->count < CLOUD)
            own->blot = MAX(own->blot, weight);
        own[1].bridges += walk.count;
        layers[layer_at(whole, near) + 1].bridges -= walk.count;
        total += weight * walk.count;
    }
    return total;
}

/* After a glance, this errs toward finding strays. */
static core peel(const core *whole, patch_walk walk, bool is_glance) {
    layer layers[LAYERS + 1] = {0};
    double total = fill_layers(whole, walk, layers) * (is_glance ? GLANCE_ERROR : 1);
    core kept = *whole;
    double lost = 0, lost_before = 0, count = is_glance, bridges = 0;
    int edge = 0; /* the outermost layer of what is kept so far */
    for (int cut = 1; cut < LAYERS; cut++) {
        const layer *outer = &layers[cut - 1];
        lost += outer->weight, count += outer->count, bridges += layers[cut].bridges;
        double speck = SPECK * layer_size(whole, cut - 1);
        if (lost >= MOST_SHARE * total || (!is_glance && outer->blot > M_PI * speck * speck))
            break;
        /* A stray's nearer corners may lie in these empty layers, and must not count. */
        if (kept.strays && cut - 1 == edge && outer->count == 0)
            kept.half_side = layer_size(whole, edge = cut);
        bool is_severable = is_glance || bridges == 0 ||
                            (cut - edge >= SPIKE_OCTAVES * OCTAVE && bridges <= SPIKE_TRIANGLES);
        double gain = exp2((double)(cut - edge) / OCTAVE);
        if (gain >= 2 && is_severable && lost - lost_before <= SHARE_PER_GAIN * gain * total) {
            kept.strays = (uint64_t)count;
            kept.half_side = layer_size(whole, cut);
            lost_before = lost;
            edge = cut;
        }
    }
    return kept;
}

core core_round(vec3 middle, box3 box) {
    core cube = {.middle = middle};
    cube.half_side = fmax(core_remoteness(&cube, box.low), core_remoteness(&cube, box.high));
    return cube;
}

core core_of_walk(patch_walk walk, box3 bounds) {
    core whole = core_round(find_middle(walk), bounds);
    return peel(&whole, walk, false);
}

core core_of_scene(const photic_scene *scene, box3 bounds) {
    patch_walk glance = patch_walk_over(scene, PATCH_GLANCE);
    core whole = core_round(find_middle(glance), bounds);
    return peel(&whole, glance, true).strays
               ? peel(&whole, patch_walk_over(scene, PATCH_CLOSE_LOOK), false)
               : whole;
}

bool core_holds(const core *core, const patch *patch) {
    for (int i = 0; core->strays && i < 3; i++)
        if (core_remoteness(core, patch->corners[i]) > core->half_side)
            return false;
    return true;
}
