/* Builds a scene from arrays, a ring of spheres over a floor, and saves its picture.
 * Usage: render_arrays PICTURE */
#include <photic.h>

#include <math.h>
#include <stdio.h>

enum {
    SPHERES = 12
};

static photic_status add_ring(photic_scene *scene, photic_error *error) {
    double centers[SPHERES][3];
    double radii[SPHERES];
    float colors[SPHERES][3];
    for (int i = 0; i < SPHERES; i++) {
        double angle = 2 * acos(-1) * i / SPHERES;
        radii[i] = 0.45;
        centers[i][0] = 2 * cos(angle), centers[i][1] = radii[i], centers[i][2] = 2 * sin(angle);
        for (int channel = 0; channel < 3; channel++)
            colors[i][channel] = (float)(0.5 + 0.45 * cos(angle + 2.1 * channel));
    }
    photic_spheres spheres = {
        .count = SPHERES, .centers = centers[0], .radii = radii, .colors = colors[0]};
    photic_material glossy = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    glossy.roughness = 0.3F;

    uint32_t shape;
    uint32_t material;
    if (photic_scene_add_spheres(scene, &spheres, &shape, error) ||
        photic_scene_add_material(scene, &glossy, &material, error))
        return error->status;
    return photic_scene_add_instance(scene, shape, material, NULL, NULL, error);
}

static photic_status add_floor(photic_scene *scene, photic_error *error) {
    const double positions[] = {-3, 0, -3, -3, 0, 3, 3, 0, 3, 3, 0, -3};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    photic_mesh mesh = {
        .vertex_count = 4, .triangle_count = 2, .positions = positions, .indices = indices};
    uint32_t shape;
    if (photic_scene_add_mesh(scene, &mesh, &shape, error))
        return error->status;
    return photic_scene_add_instance(scene, shape, 0, NULL, NULL, error);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: render_arrays PICTURE\n");
        return 2;
    }
    photic_settings settings = photic_settings_defaults();
    settings.width = 480, settings.height = 320;

    photic_error error;
    photic_renderer *renderer = NULL;
    photic_scene *scene = NULL;
    photic_camera camera;
    photic_picture picture = {0};
    /* PHOTIC_OK is 0, so the chain stops at the first failure. */
    bool failed = photic_renderer_create(NULL, &renderer, &error) ||
                  photic_scene_create(&scene, &error) || add_ring(scene, &error) ||
                  add_floor(scene, &error) ||
                  photic_scene_camera(scene, &settings, 0, &camera, &error) ||
                  photic_renderer_set_scene(renderer, scene, 0, &error) ||
                  photic_render(renderer, &camera, &settings, 0, &picture, &error) ||
                  photic_picture_save(&picture, &settings, argv[1], &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);

    photic_picture_free(&picture);
    photic_renderer_destroy(renderer);
    photic_scene_destroy(scene);
    return failed;
}
