/* Runs the checks that hold a renderer against the reference. */
#include "verify/verify.h"

#include "scene/access.h"

static void begin_check(verifier *verifier, double share) {
    verifier->done += verifier->share;
    verifier->share = share;
}

/* Direct light has no fireflies, so a small bias shows there long before it does in the whole. */
static photic_status verify_noisy(verifier *verifier, photic_verdict *verdict,
                                  photic_error *error) {
    const photic_settings *settings = &verifier->stage.settings;
    if (settings->integrator == PHOTIC_PATH && settings->max_depth > DIRECT_DEPTH) {
        begin_check(verifier, 0.2);
        TRY(verify_regions(verifier, true, &verdict->direct, error));
    }
    begin_check(verifier, 1 - verifier->done - verifier->share);
    if (verdict->direct.wrong)
        return PHOTIC_OK;
    return verify_regions(verifier, false, &verdict->color, error);
}

static photic_status verify_picture(verifier *verifier, photic_verdict *verdict,
                                    photic_error *error) {
    photic_settings settings = *verifier->settings;
    if (verdict->statistical)
        settings.samples = 1; /* only the passes of this picture are looked at */
    photic_picture picture;
    TRY(photic_render(verifier->renderer, verifier->camera, &settings,
                      PHOTIC_PASS_BIT(PHOTIC_PASS_COUNT) - 1, &picture, error));
    begin_check(verifier, 0.1);
    photic_status status = verify_passes(verifier, &picture, &verdict->passes, error);
    if (status == PHOTIC_OK && !verdict->statistical) {
        begin_check(verifier, 0.9);
        status = verify_pixels(verifier, &picture, &verdict->color, error);
    }
    photic_picture_free(&picture);
    return status;
}

static photic_status run_checks(verifier *verifier, photic_verdict *verdict, photic_error *error) {
    const stage *stage = &verifier->stage;
    verdict->statistical = stage->settings.integrator != PHOTIC_PHONG ||
                           (stage->camera.aperture > 0 && stage->settings.samples > 1);
    TRY(reference_prepare(verifier->reference, stage, error));
    TRY(verify_picture(verifier, verdict, error));
    if (verdict->statistical)
        TRY(verify_noisy(verifier, verdict, error));
    begin_check(verifier, 0);
    TRY(verify_queries(verifier, &verdict->queries, error));
    TRY(verify_points(verifier, &verdict->points, error));
    verdict->passed = !(verdict->color.wrong || verdict->direct.wrong || verdict->passes.wrong ||
                        verdict->queries.wrong || verdict->points.wrong);
    return PHOTIC_OK;
}

static photic_status verify(photic_renderer *renderer, const photic_scene *scene,
                            const photic_camera *camera, const photic_settings *settings,
                            const photic_progress *progress, photic_verdict *verdict,
                            photic_error *error) {
    *verdict = (photic_verdict){0};
    /* What these two do to a picture depends on its noise, which the two sides do not share. */
    photic_settings plain = *settings;
    plain.denoise = plain.edges = false;
    plain.clamp = 0;
    verifier verifier = {.renderer = renderer, .camera = camera, .settings = &plain};
    if (progress)
        verifier.progress = *progress;
    TRY(stage_prepare(scene, camera, &plain, &verifier.stage, error));
    TRY(reference_create(scene, &verifier.reference, error));
    photic_status status = run_checks(&verifier, verdict, error);
    reference_destroy(verifier.reference);
    return status;
}

photic_status photic_verify(photic_renderer *renderer, const photic_scene *scene,
                            const photic_camera *camera, const photic_settings *settings,
                            const photic_progress *progress, photic_verdict *verdict,
                            photic_error *error) {
    REQUIRE(renderer && scene && camera && settings && verdict, error);
    return READING(scene, error,
                   verify(renderer, scene, camera, settings, progress, verdict, error));
}
