#include "schedule/renderer.h"

#include "scene/access.h"
#include "schedule/remote.h"
#include "schedule/selection.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static photic_status check_layout(photic_layout layout, photic_error *error) {
    if ((unsigned)layout > PHOTIC_LAYOUT_GPU4)
        return FAIL_INPUT(error, "there is no layout %d", (int)layout);
    return PHOTIC_OK;
}

photic_status photic_renderer_create(const photic_renderer_options *options,
                                     photic_renderer **renderer, photic_error *error) {
    if (!renderer)
        return FAIL_INPUT(error, "there is nowhere to put the renderer");
    *renderer = NULL;
    photic_renderer_options own = options ? *options : (photic_renderer_options){0};
    own.device = own.device ? own.device : "auto";
    TRY(selection_check(own.device, error));
    TRY(check_layout(own.layout, error));
    for (size_t i = 0; i < own.link_count; i++)
        TRY(link_check(own.links ? &own.links[i] : NULL, error));

    photic_renderer *created = memory_allocate_zeroed(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY(error);
    sem_init(&created->finished_units, 0, 0);
    sem_init(&created->startup.chosen, 0, 0);
    own.device = text_duplicate(own.device);
    own.links = memory_duplicate(own.links, own.link_count, sizeof *own.links);
    created->options = own;
    created->process = getpid();
    photic_status status =
        own.device && own.links ? startup_begin(created, error) : FAIL_MEMORY(error);
    if (status == PHOTIC_OK)
        *renderer = created;
    else
        photic_renderer_destroy(created);
    return status;
}

void photic_renderer_destroy(photic_renderer *renderer) {
    if (!renderer || renderer_is_stranded(renderer))
        return;
    startup_finish(renderer, NULL);
    renderer_drop_scene(renderer);
    for (size_t i = 0; i < renderer->member_count; i++)
        worker_close(&renderer->members[i].worker);
    denoiser_destroy(renderer->denoiser);
    sem_destroy(&renderer->finished_units);
    sem_destroy(&renderer->startup.chosen);
    free(renderer->members);
    free((void *)renderer->options.device);
    free((void *)renderer->options.links);
    free(renderer);
}

photic_status renderer_prepare_view(photic_renderer *renderer, const photic_camera *camera,
                                    const photic_settings *settings, view *view,
                                    photic_error *error) {
    TRY(view_prepare(renderer->scene, camera, settings, view, error));
    if (settings->denoise && !renderer->denoiser)
        TRY(denoiser_create(&renderer->denoiser, error));
    return PHOTIC_OK;
}

/* "A + 3 x B": like members are named once. */
static void name_members(const photic_renderer *renderer, char *text, size_t size) {
    for (size_t i = 0; i < renderer->member_count; i++) {
        const char *name = renderer->members[i].worker.info.name;
        size_t before = 0;
        size_t alike = 0;
        for (size_t k = 0; k < renderer->member_count; k++) {
            const member *other = &renderer->members[k];
            bool is_alike = !other->failed && strcmp(other->worker.info.name, name) == 0;
            alike += is_alike;
            before += is_alike && k < i;
        }
        if (before > 0 || renderer->members[i].failed)
            continue;
        size_t used = strlen(text);
        if (alike > 1)
            snprintf(text + used, size - used, "%s%zu x %s", used ? " + " : "", alike, name);
        else
            snprintf(text + used, size - used, "%s%s", used ? " + " : "", name);
    }
}

photic_stats photic_renderer_stats(const photic_renderer *renderer) {
    if (!renderer || renderer->startup.thread.running)
        return (photic_stats){0};
    photic_stats stats = {.rays = renderer->rays,
                          .build_seconds = renderer->build_seconds,
                          .upload_seconds = renderer->upload_seconds,
                          .denoise_seconds = renderer->denoise_seconds};
    name_members(renderer, stats.device, sizeof stats.device);
    /* Members work side by side, so the busiest one stands for all. */
    for (size_t i = 0; i < renderer->member_count; i++) {
        stats.compile_seconds = fmax(stats.compile_seconds, renderer->members[i].compile_seconds);
        stats.render_seconds = fmax(stats.render_seconds, renderer->members[i].render_seconds);
    }
    return stats;
}

photic_status photic_scene_memory(const photic_scene *scene, photic_layout layout,
                                  photic_memory *memory, photic_error *error) {
    if (!scene || !memory)
        return FAIL_INPUT(error, "measuring needs a scene and a place for the result");
    TRY(check_layout(layout, error));
    flat_scene *flat;
    layout = layout == PHOTIC_LAYOUT_AUTO ? PHOTIC_LAYOUT_GPU : layout;
    TRY(READING(scene, error, flat_scene_create(scene, layout, 1, &flat, error)));
    flat_scene_size size = flat_scene_measure(flat);
    flat_scene_destroy(flat);
    *memory = (photic_memory){size.geometry, size.total};
    return PHOTIC_OK;
}
