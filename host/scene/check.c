#include "scene/check.h"

#include <inttypes.h>

photic_status check_range(const char *name, double value, double low, double high,
                          photic_error *error) {
    if (value >= low && value <= high)
        return PHOTIC_OK;
    if (!isfinite(value))
        return FAIL_INPUT(error, "%s is not a finite number", name);
    return FAIL_INPUT(error, "%s must be from %.10g to %.10g, not %.7g", name, low, high, value);
}

photic_status check_number(const char *name, double value, photic_error *error) {
    return check_range(name, value, -LIMIT_MAGNITUDE, LIMIT_MAGNITUDE, error);
}

photic_status check_amount(const char *name, double value, photic_error *error) {
    if (value < 0)
        return FAIL_INPUT(error, "%s must be 0 or more, not %.7g", name, value);
    return check_range(name, value, 0, LIMIT_MAGNITUDE, error);
}

photic_status check_positive(const char *name, double value, photic_error *error) {
    if (value <= 0)
        return FAIL_INPUT(error, "%s must be above 0, not %.7g", name, value);
    return check_amount(name, value, error);
}

photic_status check_color(const char *name, vec3 color, photic_error *error) {
    for (int channel = 0; channel < 3; channel++)
        TRY(check_amount(name, vec3_at(color, channel), error));
    return PHOTIC_OK;
}

photic_status check_point(const char *name, vec3 point, photic_error *error) {
    for (int axis = 0; axis < 3; axis++)
        TRY(check_number(name, vec3_at(point, axis), error));
    return PHOTIC_OK;
}

photic_status check_direction(const char *name, vec3 direction, photic_error *error) {
    TRY(check_point(name, direction, error));
    if (vec3_length(direction) == 0)
        return FAIL_INPUT(error, "%s must not be 0,0,0", name);
    return PHOTIC_OK;
}

photic_status check_index(const char *noun, size_t index, size_t count, photic_error *error) {
    if (index >= count)
        return FAIL_INPUT(error, "%s %zu is out of range: the count is %zu", noun, index, count);
    return PHOTIC_OK;
}

photic_status check_count(const char *things, uint64_t count, uint64_t limit, photic_error *error) {
    if (count > limit)
        return FAIL_INPUT(error, "too many %s: the limit is %" PRIu64, things, limit);
    return PHOTIC_OK;
}
