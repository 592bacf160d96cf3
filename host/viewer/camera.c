/* How the viewer's camera moves. */
#include "viewer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double DEGREES_ACROSS_HEIGHT = 180; /* for a drag from the top to the bottom */
static const double STEEPEST_RADIANS = 1.56;     /* just short of the pole */
static const double ZOOM_PER_STEP = 0.85;

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double distance_to_target(const photic_camera *camera) {
    const double *eye = camera->eye, *target = camera->target;
    return hypot(hypot(eye[0] - target[0], eye[1] - target[1]), eye[2] - target[2]);
}

static bool find_matrices(const shot *shot, const photic_camera *camera,
                          photic_view_matrices *matrices) {
    return photic_camera_matrices(camera, &shot->settings, matrices, NULL) == PHOTIC_OK;
}

static void accept(shot *shot, const photic_camera *camera) {
    photic_view_matrices unused;
    if (find_matrices(shot, camera, &unused)) {
        shot->camera = *camera;
        shot->number++;
    }
}

/* Takes the part along the unit vector `axis` out of `vector`, and gives the length that is left.
 */
static double remove_part(double vector[3], const double axis[3]) {
    double part = dot(vector, axis);
    for (int i = 0; i < 3; i++)
        vector[i] -= part * axis[i];
    return sqrt(dot(vector, vector));
}

/* Raises the eye toward the zenith, which also becomes the camera's up. */
static void tilt(photic_camera *camera, const photic_view_matrices *matrices, const double up[3],
                 double angle) {
    double zenith[3], back[3];
    for (int i = 0; i < 3; i++) {
        zenith[i] = up[i] / sqrt(dot(up, up));
        back[i] = -matrices->camera_to_world[i][2];
    }
    double rise = dot(back, zenith), run = remove_part(back, zenith);
    double elevation = fmax(-STEEPEST_RADIANS, fmin(atan2(rise, run) + angle, STEEPEST_RADIANS));
    if (run < cos(STEEPEST_RADIANS) / 2) {
        /* At a pole, leave by the bottom edge of the picture. */
        for (int i = 0; i < 3; i++)
            back[i] = rise * matrices->camera_to_world[i][1];
        run = remove_part(back, zenith);
    }
    double distance = distance_to_target(camera);
    for (int i = 0; i < 3; i++) {
        double offset = cos(elevation) * back[i] / run + sin(elevation) * zenith[i];
        camera->eye[i] = camera->target[i] + distance * offset;
        camera->up[i] = up[i];
    }
}

void shot_orbit(shot *shot, double right, double down) {
    photic_camera camera = shot->camera;
    photic_view_matrices matrices;
    if (!find_matrices(shot, &camera, &matrices))
        return;
    double degrees = DEGREES_ACROSS_HEIGHT / shot->settings.height;
    tilt(&camera, &matrices, shot->settings.up, down * degrees * M_PI / 180);
    if (photic_camera_orbit(&camera, &shot->settings, -right * degrees, NULL) != PHOTIC_OK)
        return;
    memcpy(camera.up, shot->settings.up, sizeof camera.up); /* undoes the turn's rounding */
    accept(shot, &camera);
}

void shot_pan(shot *shot, double right, double down) {
    photic_camera camera = shot->camera;
    photic_view_matrices matrices;
    if (!find_matrices(shot, &camera, &matrices))
        return;
    double depth = camera.projection == PHOTIC_ORTHOGRAPHIC ? 1 : distance_to_target(&camera);
    for (int i = 0; i < 3; i++) {
        double shift = matrices.camera_to_world[i][0] * right / matrices.intrinsics[0][0] +
                       matrices.camera_to_world[i][1] * down / matrices.intrinsics[1][1];
        camera.eye[i] -= depth * shift;
        camera.target[i] -= depth * shift;
    }
    accept(shot, &camera);
}

void shot_zoom(shot *shot, double steps) {
    photic_camera camera = shot->camera;
    double factor = pow(ZOOM_PER_STEP, steps);
    camera.near = 0; /* or it would cut what the user comes closer to see */
    if (camera.projection == PHOTIC_ORTHOGRAPHIC)
        camera.height *= factor;
    else
        for (int i = 0; i < 3; i++)
            camera.eye[i] = camera.target[i] + factor * (camera.eye[i] - camera.target[i]);
    accept(shot, &camera);
}

/* Twelve digits place a camera at survey coordinates to a hundredth of a millimetre. */
static void print_vector(const char *option, const double vector[3]) {
    printf("--%s %.12g,%.12g,%.12g ", option, vector[0], vector[1], vector[2]);
}

void shot_print(const shot *shot) {
    const photic_camera *camera = &shot->camera;
    const double *zenith = shot->settings.up;
    print_vector("eye", camera->eye);
    print_vector("target", camera->target);
    /* --up sets the zenith too, so a scene's own tilted camera keeps its up by saying nothing. */
    if (camera->up[0] == zenith[0] && camera->up[1] == zenith[1] && camera->up[2] == zenith[2])
        print_vector("up", zenith);
    if (camera->lens != PHOTIC_RECTILINEAR)
        printf("--projection %s ", camera->lens == PHOTIC_FISHEYE ? "fisheye" : "equirectangular");
    if (camera->projection == PHOTIC_FOV_Y)
        printf("--fov %.12g ", camera->fov);
    if (camera->projection == PHOTIC_ORTHOGRAPHIC)
        printf("--orthographic %.12g ", camera->height);
    printf("--size %ux%u\n", shot->settings.width, shot->settings.height);
    fflush(stdout);
}
