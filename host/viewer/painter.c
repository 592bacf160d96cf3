/* The viewer's rendering thread. Each shot gets a preview, sized to take a moment on this device,
 * and then, if the camera rests, ever more samples at full size. */
#include "viewer.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

static const double PREVIEW_SECONDS = 0.03;
static const double REST_SECONDS = 0.12; /* longer than the gaps within a drag */
static const double STEP_SECONDS = 0.2;  /* between refined frames */
static const double FEWEST_PREVIEW_PIXELS = 64 * 48;

struct painter {
    photic_renderer *renderer;
    pthread_t thread;
    double preview_pixels[PHOTIC_PATH + 1]; /* for each integrator */

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    atomic_bool interrupted; /* `wanted` or `quitting` is new; may be read without the lock */
    bool quitting;
    shot wanted;
    frame ready;
    photic_error failure;
};

void frame_release(frame *frame) {
    photic_picture_free(&frame->picture);
    free(frame->rgba);
    *frame = (struct frame){0};
}

/* Takes over the frame's picture. */
static photic_status publish(painter *painter, frame *made, photic_error *error) {
    made->rgba = calloc((size_t)made->picture.width * made->picture.height, 4);
    photic_status status =
        made->rgba ? photic_picture_tonemap(&made->picture, &made->shot.settings, made->rgba, error)
                   : OUT_OF_MEMORY(error);
    if (status == PHOTIC_OK) {
        pthread_mutex_lock(&painter->lock);
        frame unseen = painter->ready;
        painter->ready = *made;
        pthread_mutex_unlock(&painter->lock);
        *made = unseen;
    }
    frame_release(made);
    return status;
}

static photic_status preview(painter *painter, const shot *shot, photic_error *error) {
    photic_settings settings = shot->settings;
    double *pixels = &painter->preview_pixels[settings.integrator];
    double wanted = fmax(*pixels, FEWEST_PREVIEW_PIXELS);
    double scale = fmin(1, sqrt(wanted / settings.width / settings.height));
    settings.width = (uint32_t)ceil(settings.width * scale);
    settings.height = (uint32_t)ceil(settings.height * scale);
    settings.samples = 1;
    settings.edges = false; /* they take more rays than all the rest */
    frame made = {.shot = *shot, .is_preview = true};
    double start = seconds_now();
    RETURN_IF_FAILED(
        photic_render(painter->renderer, &shot->camera, &settings, 0, &made.picture, error));
    photic_status status = publish(painter, &made, error);
    double growth = fmin(PREVIEW_SECONDS / (seconds_now() - start), 4);
    *pixels = growth * settings.width * settings.height;
    return status;
}

static bool is_undisturbed(void *user, double done) {
    (void)done;
    return !((painter *)user)->interrupted;
}

static photic_status refine_film(painter *painter, const shot *shot, photic_film *film,
                                 photic_error *error) {
    const photic_progress progress = {is_undisturbed, painter};
    for (uint32_t done = 0, step = 1; done < shot->settings.samples && !painter->interrupted;) {
        double start = seconds_now();
        RETURN_IF_FAILED(photic_film_add_samples(film, step, &progress, error));
        step = (uint32_t)fmax(1, step * fmin(STEP_SECONDS / (seconds_now() - start), 4));
        frame made = {.shot = *shot};
        RETURN_IF_FAILED(photic_film_picture(film, &made.picture, error));
        done = made.picture.samples;
        RETURN_IF_FAILED(publish(painter, &made, error));
    }
    return PHOTIC_OK;
}

static bool camera_rests(painter *painter) {
    static const long nanoseconds = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += (long)(REST_SECONDS * (double)nanoseconds);
    until.tv_sec += until.tv_nsec / nanoseconds;
    until.tv_nsec %= nanoseconds;
    pthread_mutex_lock(&painter->lock);
    while (!painter->interrupted)
        if (pthread_cond_timedwait(&painter->changed, &painter->lock, &until) != 0)
            break;
    pthread_mutex_unlock(&painter->lock);
    return !painter->interrupted;
}

static photic_status paint(painter *painter, const shot *shot, photic_error *error) {
    RETURN_IF_FAILED(preview(painter, shot, error));
    if (!camera_rests(painter))
        return PHOTIC_OK;
    photic_film *film;
    RETURN_IF_FAILED(
        photic_film_create(painter->renderer, &shot->camera, &shot->settings, 0, &film, error));
    photic_status status = refine_film(painter, shot, film, error);
    photic_film_destroy(film);
    return status == PHOTIC_CANCELLED ? PHOTIC_OK : status;
}

/* False when it is time to quit. */
static bool await_shot(painter *painter, shot *shot) {
    pthread_mutex_lock(&painter->lock);
    while (!painter->interrupted)
        pthread_cond_wait(&painter->changed, &painter->lock);
    painter->interrupted = false;
    *shot = painter->wanted;
    bool quitting = painter->quitting;
    pthread_mutex_unlock(&painter->lock);
    return !quitting;
}

static void *run(void *user) {
    painter *painter = user;
    photic_error error;
    for (shot shot; await_shot(painter, &shot);) {
        error.status = paint(painter, &shot, &error);
        if (error.status != PHOTIC_OK) {
            pthread_mutex_lock(&painter->lock);
            painter->failure = error;
            pthread_mutex_unlock(&painter->lock);
            break;
        }
    }
    return NULL;
}

photic_status painter_create(photic_renderer *renderer, painter **painter, photic_error *error) {
    struct painter *made = malloc(sizeof *made);
    if (!made)
        return OUT_OF_MEMORY(error);
    *made = (struct painter){.renderer = renderer,

                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&made->thread, NULL, run, made) != 0) {
        free(made);
        set_error(error, PHOTIC_ERROR_SYSTEM, "cannot start a thread");
        return PHOTIC_ERROR_SYSTEM;
    }
    *painter = made;
    return PHOTIC_OK;
}

void painter_destroy(painter *painter) {
    if (!painter)
        return;
    pthread_mutex_lock(&painter->lock);
    painter->quitting = true;
    painter->interrupted = true;
    pthread_cond_signal(&painter->changed);
    pthread_mutex_unlock(&painter->lock);
    pthread_join(painter->thread, NULL);
    frame_release(&painter->ready);
    free(painter);
}

void painter_request(painter *painter, const shot *shot) {
    pthread_mutex_lock(&painter->lock);
    if (shot->number != painter->wanted.number) {
        painter->wanted = *shot;
        painter->interrupted = true;
        pthread_cond_signal(&painter->changed);
    }
    pthread_mutex_unlock(&painter->lock);
}

photic_status painter_collect(painter *painter, frame *frame, photic_error *error) {
    pthread_mutex_lock(&painter->lock);
    photic_status status = painter->failure.status;
    *frame = (struct frame){0};
    if (status == PHOTIC_OK) {
        *frame = painter->ready;
        painter->ready = (struct frame){0};
    } else {
        *error = painter->failure;
    }
    pthread_mutex_unlock(&painter->lock);
    return status;
}
