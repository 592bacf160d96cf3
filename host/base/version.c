#include "photic.h"

const char *photic_version(void) {
    return PHOTIC_VERSION;
}
