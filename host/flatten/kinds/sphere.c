#include "flatten/kinds.h"

static double area(const float numbers[MOST_NUMBERS]) {
    return 4 * M_PI * numbers[3] * numbers[3];
}

const primitive_kind sphere_kind = {.area = area};
