/* What the checks share: progress, and judging answers one by one. */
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
                           size_t count, bool *flags, photic_check *check, photic_error *error) {
    uint64_t excused = 0, wrong = 0;
    size_t first_wrong = count;
    for (size_t first = 0; first < count; first += ITEMS_BETWEEN_REPORTS) {
        TRY(verifier_progress(verifier, (double)first / (double)count, error));
        size_t end = MIN(count, first + ITEMS_BETWEEN_REPORTS);
#pragma omp parallel for schedule(dynamic, 16) reduction(min : first_wrong)
        for (size_t item = first; item < end; item++) {
            uint64_t so_far;
#pragma omp atomic read
            so_far = wrong;
            size_t rounds =
                so_far < PHOTIC_MOST_FAULTS ? rounds_needed(verifier, judge, answers, item) : 0;
            if (flags)
                flags[item] = rounds > 0;
            if (rounds < COUNT_OF(TRIAL_ROUNDS)) {
                if (rounds > 0) {
#pragma omp atomic
                    excused++;
                }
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
