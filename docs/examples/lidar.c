/* One sweep of a spinning lidar at a point in a scene, with y up. It prints a line for each return:
 * x, y, z and the object's number.
 * Usage: lidar SCENE X Y Z */
#include <photic.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BEAMS = 16, /* two degrees apart */
    STEPS = 360,
    RAYS = BEAMS * STEPS
};

static photic_ray64 rays[RAYS];
static photic_hit hits[RAYS];

static void aim(double x, double y, double z) {
    const double degree = acos(-1) / 180;
    for (int step = 0; step < STEPS; step++)
        for (int beam = 0; beam < BEAMS; beam++) {
            double turn = 360 * degree * step / STEPS;
            double tilt = (2 * beam - (BEAMS - 1)) * degree;
            rays[step * BEAMS + beam] = (photic_ray64){
                .origin = {x, y, z},
                .direction = {cos(tilt) * sin(turn), sin(tilt), cos(tilt) * cos(turn)},
                .t_max = INFINITY};
        }
}

static void print_returns(void) {
    for (int i = 0; i < RAYS; i++) {
        if (hits[i].object < 0)
            continue;
        for (int axis = 0; axis < 3; axis++)
            printf("%.5f ", rays[i].origin[axis] + hits[i].t * rays[i].direction[axis]);
        printf("%d\n", hits[i].object);
    }
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fprintf(stderr, "usage: lidar SCENE X Y Z\n");
        return 2;
    }
    aim(strtod(argv[2], NULL), strtod(argv[3], NULL), strtod(argv[4], NULL));

    photic_error error;
    photic_renderer *renderer = NULL;
    photic_scene *scene = NULL;
    /* PHOTIC_OK is 0, so the chain stops at the first failure. */
    bool failed = photic_renderer_create(NULL, &renderer, &error) ||
                  photic_scene_load(argv[1], NULL, &scene, &error) ||
                  photic_renderer_set_scene(renderer, scene, RAYS, &error) ||
                  photic_trace64(renderer, rays, RAYS, hits, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        print_returns();

    photic_renderer_destroy(renderer);
    photic_scene_destroy(scene);
    return failed;
}
