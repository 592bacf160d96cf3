/* photic info */
#include "setup.h"

#include <inttypes.h>

enum {
    MAX_LISTED_NAMES = 20
};

static json_t *name_list(const photic_scene *scene, photic_name_kind kind) {
    json_t *list = json_array();
    const char *name;
    for (size_t i = 0; (name = photic_scene_name(scene, kind, i)); i++)
        list = json_push(list, json_name(name));
    return list;
}

static photic_status print_json(const photic_scene *scene, const photic_scene_info *info,
                                const photic_memory *memory, photic_error *error) {
    // clang-format off
    json_t *report = json_pack(
        "{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:o, s:{s:I, s:I, s:I},"
        " s:{s:o, s:o, s:o, s:o, s:o}, s:o, s:f}",
        "triangles", (json_int_t)info->triangles,
        "spheres", (json_int_t)info->spheres,
        "capsules", (json_int_t)info->capsules,
        "stored_triangles", (json_int_t)info->stored_triangles,
        "stored_spheres", (json_int_t)info->stored_spheres,
        "stored_capsules", (json_int_t)info->stored_capsules,
        "objects", (json_int_t)info->objects,
        "instances", (json_int_t)info->instances,
        "materials", (json_int_t)info->materials,
        "textures", (json_int_t)info->textures,
        "lights", (json_int_t)info->lights,
        "cameras", (json_int_t)(info->has_camera ? info->views : 0),
        "bounds", json_matrix((const double *)info->bounds, 2, 3),
        "memory",
            "geometry", (json_int_t)memory->geometry,
            "textures", (json_int_t)info->texture_bytes,
            "total", (json_int_t)memory->total,
        "names",
            "objects", name_list(scene, PHOTIC_NAME_OBJECT),
            "materials", name_list(scene, PHOTIC_NAME_MATERIAL),
            "textures", name_list(scene, PHOTIC_NAME_TEXTURE),
            "cameras", name_list(scene, PHOTIC_NAME_CAMERA),
            "animations", name_list(scene, PHOTIC_NAME_ANIMATION),
        "files", name_list(scene, PHOTIC_NAME_INPUT_FILE),
        "duration", info->duration);
    // clang-format on
    return json_write(report, EXACT_DIGITS, "-", error);
}

static void print_count(const char *label, uint64_t count, uint64_t stored) {
    printf("%-11s%" PRIu64, label, count);
    if (stored != count)
        printf(" (%" PRIu64 " stored)", stored);
    putchar('\n');
}

/* Names come from files, and must not steer the terminal. */
static void print_names(const char *label, uint32_t count, const photic_scene *scene,
                        photic_name_kind kind) {
    print_count(label, count, count);
    size_t listed = 0;
    const char *name;
    for (size_t i = 0; (name = photic_scene_name(scene, kind, i)); i++) {
        if (!*name)
            continue;
        if (listed++ == MAX_LISTED_NAMES) {
            puts("  ... --json lists them all");
            return;
        }
        printf("  %-9zu", i);
        for (; *name; name++)
            putchar((unsigned char)*name < ' ' ? '?' : *name);
        putchar('\n');
    }
}

static uint32_t count_names(const photic_scene *scene, photic_name_kind kind) {
    uint32_t count = 0;
    while (photic_scene_name(scene, kind, count))
        count++;
    return count;
}

static void print_text(const photic_scene *scene, const photic_scene_info *info,
                       const photic_memory *memory) {
    const double *low = info->bounds[0], *high = info->bounds[1];
    print_count("triangles", info->triangles, info->stored_triangles);
    print_count("spheres", info->spheres, info->stored_spheres);
    print_count("capsules", info->capsules, info->stored_capsules);
    printf("bounds     %.9g,%.9g,%.9g to %.9g,%.9g,%.9g\n", low[0], low[1], low[2], high[0],
           high[1], high[2]);
    printf("size       %.6g x %.6g x %.6g\n", high[0] - low[0], high[1] - low[1], high[2] - low[2]);
    uint32_t cameras = count_names(scene, PHOTIC_NAME_CAMERA),
             animations = count_names(scene, PHOTIC_NAME_ANIMATION);
    print_count("lights", info->lights, info->lights);
    print_names("cameras", cameras || !info->has_camera ? cameras : info->views, scene,
                PHOTIC_NAME_CAMERA);
    if (animations)
        print_names("animations", animations, scene, PHOTIC_NAME_ANIMATION);
    if (info->is_animated)
        printf("duration   %.6g s\n", info->duration);
    print_count("instances", info->instances, info->instances);
    print_names("objects", info->objects, scene, PHOTIC_NAME_OBJECT);
    print_names("materials", info->materials, scene, PHOTIC_NAME_MATERIAL);
    print_names("textures", info->textures, scene, PHOTIC_NAME_TEXTURE);
    printf("memory     %s on the device: %s of geometry and trees, %s of textures\n",
           format_bytes(memory->total).text, format_bytes(memory->geometry).text,
           format_bytes(info->texture_bytes).text);
}

static photic_status describe(const invocation *call, scene_setup *setup, photic_error *error) {
    photic_scene_info info;
    photic_memory memory;
    RETURN_IF_FAILED(setup_load(call, setup, error));
    RETURN_IF_FAILED(photic_scene_describe(setup->scene, &info, error));
    RETURN_IF_FAILED(photic_scene_memory(setup->scene, call->options.layout, &memory, error));
    if (call->options.json)
        return print_json(setup->scene, &info, &memory, error);
    print_text(setup->scene, &info, &memory);
    return PHOTIC_OK;
}

photic_status run_info(invocation *call, photic_error *error) {
    scene_setup setup = {0};
    photic_status status = describe(call, &setup, error);
    setup_close(&setup);
    return status;
}
