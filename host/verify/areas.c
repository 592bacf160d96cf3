/* Rounding moves edges. Where it seems to have changed a whole patch of even surface, the device's
 * precision has failed, and the picture is wrong for anyone who looks at it. */
#include "verify/verify.h"

#include <stdio.h>

enum {
    SIDE = 4, /* pixels, of the smallest area */
    AREA = SIDE * SIDE
};

static size_t pixel_within(size_t first, size_t width, int index) {
    return first + index / SIDE * width + index % SIDE;
}

/* Whether some value is off the same way in every pixel, and by more than it truly varies there.
 * Fine detail, in which every pixel has an edge, is thus no area. */
static bool is_wrong_area(pixel_value values[AREA][MOST_PIXEL_VALUES], int count, int *which) {
    for (*which = 0; *which < count; ++*which) {
        answer_range truths = {INFINITY, -INFINITY}, errors = truths;
        double slight = 0;
        for (int i = 0; i < AREA; i++) {
            const pixel_value *value = &values[i][*which];
            range_include(&truths, value->truth);
            range_include(&errors,
                          value->device == value->truth ? 0 : value->device - value->truth);
            slight = fmax(slight, value->slight);
        }
        if (fmax(errors.low, -errors.high) > fmax(slight, truths.high - truths.low))
            return true;
    }
    return false;
}

static void find_areas(const verifier *verifier, pixel_reader *read, const void *answers,
                       const bool *differs, photic_check *check) {
    size_t width = verifier->settings->width, height = verifier->settings->height;
    for (size_t first = 0; first < width * height && check->wrong < PHOTIC_MOST_FAULTS; first++) {
        bool whole = first % width + SIDE <= width && first / width + SIDE <= height;
        for (int i = 0; whole && i < AREA; i++)
            whole = differs[pixel_within(first, width, i)];
        pixel_value values[AREA][MOST_PIXEL_VALUES];
        int count = 0, which;
        for (int i = 0; whole && i < AREA; i++)
            count = read(verifier, answers, pixel_within(first, width, i), values[i]);
        if (!is_wrong_area(values, count, &which))
            continue;
        const pixel_value *value = &values[0][which];
        if (check->wrong++ == 0)
            snprintf(check->fault, sizeof check->fault,
                     "an area from pixel (%zu, %zu) has %s %.6g, not %.6g", first % width,
                     first / width, value->name, value->device, value->truth);
        check->excused--;
    }
}

photic_status verify_picture_items(const verifier *verifier, item_judge *judge, pixel_reader *read,
                                   const void *answers, photic_check *check, photic_error *error) {
    size_t count = (size_t)verifier->settings->width * verifier->settings->height;
    bool *differs = memory_allocate(count, sizeof *differs);
    if (!differs)
        return FAIL_MEMORY(error);
    photic_status status = verify_items(verifier, judge, answers, count, differs, check, error);
    if (status == PHOTIC_OK && !check->wrong)
        find_areas(verifier, read, answers, differs, check);
    free(differs);
    return status;
}
