/* Loads one model with photic or with Assimp, and prints the seconds and the triangles. */
#include "base/clock.h"
#include "photic.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <string.h>

static int load_with_photic(const char *path, photic_style style) {
    const photic_load_options options = {.depiction.style = style};
    photic_scene *scene;
    photic_scene_info info;
    photic_error error;
    double start = clock_seconds();
    photic_status status = photic_scene_load(path, &options, &scene, &error);
    double seconds = clock_seconds() - start;
    if (status != PHOTIC_OK || photic_scene_describe(scene, &info, &error) != PHOTIC_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%.6f %llu\n", seconds, (unsigned long long)info.stored_triangles);
    photic_scene_destroy(scene);
    return 0;
}

/* Triangulation is the least that a renderer must ask for. Assimp decodes no textures. */
static int load_with_assimp(const char *path) {
    double start = clock_seconds();
    const struct aiScene *scene = aiImportFile(path, aiProcess_Triangulate);
    double seconds = clock_seconds() - start;
    if (!scene) {
        fprintf(stderr, "%s\n", aiGetErrorString());
        return 1;
    }
    unsigned long long triangles = 0;
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        triangles += scene->mMeshes[i]->mNumFaces;
    printf("%.6f %llu\n", seconds, triangles);
    aiReleaseImport(scene);
    return 0;
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: bench_load photic|sticks|assimp FILE\n");
        return 2;
    }
    if (strcmp(arguments[1], "assimp") == 0)
        return load_with_assimp(arguments[2]);
    bool sticks = strcmp(arguments[1], "sticks") == 0;
    return load_with_photic(arguments[2], sticks ? PHOTIC_STYLE_STICKS : PHOTIC_STYLE_SPHERES);
}
