/* What the helper program does. The headers beside this one give each service's messages. */
#ifndef PHOTIC_HELPER_SERVICES_H
#define PHOTIC_HELPER_SERVICES_H

typedef enum helper_service {
    SERVICE_ASSIMP,
    SERVICE_DRACO,
    SERVICE_MESHOPT,
    SERVICE_DENOISE,
    SERVICE_TIFF,
    SERVICE_EXR,
    SERVICE_COUNT
} helper_service;

/* For messages, and as the program's first argument. */
static inline const char *service_name(helper_service service) {
    static const char *const names[SERVICE_COUNT] = {
        "Assimp", "Draco", "meshoptimizer", "Open Image Denoise", "libtiff", "OpenEXR"};
    return names[service];
}

#endif
