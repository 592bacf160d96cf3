/* The workers that a renderer has, and the scene that is on them. */
#ifndef PHOTIC_SCHEDULE_RENDERER_H
#define PHOTIC_SCHEDULE_RENDERER_H

#include "film/denoise.h"
#include "schedule/async_unit.h"
#include "schedule/pace.h"

/* A worker, and what its renderer knows of it. */
typedef struct member {
    worker worker;
    async_unit async;
    pace pace;
    bool failed;
    double compile_seconds, render_seconds;
} member;

/* The devices are chosen and opened on a thread, while the scene loads and the tree builds. */
typedef struct startup {
    thread thread;
    sem_t chosen; /* posted once the members, or the reason that there are none, are known */
    photic_status choice_status, open_status;
    photic_error error;
} startup;

struct photic_renderer {
    photic_renderer_options options; /* with its own copies of the text and the links */
    pid_t process;                   /* that made it */
    startup startup;
    member *members; /* the local ones first */
    size_t member_count;
    sem_t finished_units;

    _Atomic bool is_claimed; /* by a call that is under way */
    const photic_scene *scene;
    uint64_t revision; /* of the scene as every member has it, or 0 if none has */
    bool has_worlds;   /* the members still have those of a job that has ended */
    uint64_t posed_jobs;
    uint64_t swaps; /* of the scene for another, which may come to lie at an old address */
    double expected_rays;
    flat_scene *flat[PHOTIC_LAYOUT_GPU4 + 1];
    denoiser *denoiser;

    uint64_t work; /* samples that films have gained, over all pixels */
    photic_ray_counts rays;
    double build_seconds, upload_seconds, denoise_seconds;
};

/* Whether this is a child of fork(), and the renderer needs threads or drivers of the parent. It
 * can then not even be released. */
bool renderer_is_stranded(const photic_renderer *renderer);
/* Takes the renderer for one call, or fails if another is under way. */
photic_status renderer_claim(photic_renderer *renderer, photic_error *error);
/* The same, and starts to read its scene, with which it brings the members up to date. */
photic_status renderer_enter(photic_renderer *renderer, photic_error *error);
/* These undo those two, and pass `status` on. */
photic_status renderer_unclaim(photic_renderer *renderer, photic_status status);
photic_status renderer_leave(photic_renderer *renderer, photic_status status);
/* Brings the members up to date. The renderer must be entered. */
photic_status renderer_catch_up(photic_renderer *renderer, photic_error *error);
void renderer_drop_scene(photic_renderer *renderer);
/* Waits for units that are no longer wanted, and may still read the scene or a job. */
void renderer_join_units(photic_renderer *renderer);

/* Checks a view, and that the renderer can do all that its settings ask. */
photic_status renderer_prepare_view(photic_renderer *renderer, const photic_camera *camera,
                                    const photic_settings *settings, view *view,
                                    photic_error *error);

/* Goes on without a member that failed, with a notice. When it is the last local one or another
 * process, its failure is returned instead. */
photic_status renderer_lose(photic_renderer *renderer, member *member, photic_status status,
                            const photic_error *cause, photic_error *error);
/* The launcher of a renderer whose one worker is a device, or NULL. */
static inline launcher *renderer_lone_launcher(const photic_renderer *renderer) {
    return renderer->member_count == 1 ? renderer->members[0].worker.launcher : NULL;
}
/* Gives back the device memory that a long render took. */
void renderer_trim(photic_renderer *renderer);
/* The first working member of this process, no longer busy. */
member *renderer_local_member(photic_renderer *renderer);

photic_status startup_begin(photic_renderer *renderer, photic_error *error);
/* Waits until `members` is filled in. Only their kind and their info may then be read. */
photic_status startup_await_choice(photic_renderer *renderer, photic_error *error);
/* Waits until the devices are open. */
photic_status startup_finish(photic_renderer *renderer, photic_error *error);

#endif
