/* Runs the checks that hold a renderer against the reference. */
#include "verify/verify.h"

/* Most differences are explained by the first few trials, so the many are seldom paid for. */
static const uint32_t TRIAL_ROUNDS[] = {0, 5, 50, 1000};

enum {
    ITEMS_BETWEEN_REPORTS = 16384
};

photic_status verifier_progress(const verifier *verifier, double done, photic_error *error) {
    const photic_progress *progress = &verifier->progress;
    if (!progress->function ||
        progress->function(progress->user, verifier->done + verifier->share * done))
        return PHOTIC_OK;
    return FAIL(error, PHOTIC_CANCELLED, "interrupted");
}

/* The first round of trials that explains an item, or the number of rounds. */
static size_t rounds_needed(const verifier *verifier, item_judge *judge, const void *answers,
                            size_t item) {
    size_t round = 0;
    while (round < COUNT_OF(TRIAL_ROUNDS) &&
           !judge(verifier, answers, item, TRIAL_ROUNDS[round], NULL))
        round++;
    return round;
}

photic_status verify_items(const verifier *verifier, item_judge *judge, const void *answers,
                           size_t count, photic_check *check, photic_error *error) {
    uint64_t excused = 0, wrong = 0;
    size_t first_wrong = count;
    for (size_t first = 0; first < count; first += ITEMS_BETWEEN_REPORTS) {
        TRY(verifier_progress(verifier, (double)first / (double)count, error));
        size_t end = MIN(count, first + ITEMS_BETWEEN_REPORTS);
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : excused) reduction(min : first_wrong)
        for (size_t item = first; item < end; item++) {
            uint64_t so_far;
#pragma omp atomic read
            so_far = wrong;
            size_t rounds =
                so_far < PHOTIC_MOST_FAULTS ? rounds_needed(verifier, judge, answers, item) : 0;
            if (rounds < COUNT_OF(TRIAL_ROUNDS)) {
                excused += rounds > 0;
                continue;
            }
            first_wrong = MIN(first_wrong, item);
#pragma omp atomic
            wrong++;
        }
    }
    *check = (photic_check){count, excused, MIN(wrong, PHOTIC_MOST_FAULTS), ""};
    if (wrong)
        judge(verifier, answers, first_wrong, TRIAL_ROUNDS[COUNT_OF(TRIAL_ROUNDS) - 1], check);
    return PHOTIC_OK;
}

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
    verdict->passed = !(verdict->color.wrong || verdict->direct.wrong || verdict->passes.wrong ||
                        verdict->queries.wrong);
    return PHOTIC_OK;
}

photic_status photic_verify(photic_renderer *renderer, const photic_scene *scene,
                            const photic_camera *camera, const photic_settings *settings,
                            const photic_progress *progress, photic_verdict *verdict,
                            photic_error *error) {
    REQUIRE(renderer && scene && camera && settings && verdict, error);
    *verdict = (photic_verdict){0};
    /* What these two do to a picture depends on its noise, which the two sides do not share. */
    photic_settings plain = *settings;
    plain.denoise = false;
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
