#include "fuzz/targets.h"

#include "checkpoint/checkpoint.h"
#include "fuzz/zip.h"
#include "image/decode.h"
#include "image/read.h"
#include "load/assimp/reader.h"
#include "load/common/expansion.h"
#include "load/common/model.h"
#include "load/common/smooth_edges.h"
#include "load/scene_file/scene_file.h"
#include "support/testing.h"

#include <limits.h>

/* Inputs pretend to lie here, beside the files that the seeds name. */
#define COMPANIONS PHOTIC_SOURCE_DIR "/tests/fuzz/companions/"

static photic_status read_depicted(model_reader *read, model_source source, photic_error *error) {
    photic_scene *scene;
    TRY(photic_scene_create(&scene, error));
    photic_status status = read(&source, scene, error);
    if (status == PHOTIC_OK && source.depiction.smooth > 0)
        status = model_smooth_edges(scene, source.depiction.smooth, error);
    photic_scene_destroy(scene);
    return status;
}

static photic_status read_model(model_reader *read, const char *path, file_data file,
                                photic_error *error) {
    return read_depicted(read, (model_source){.path = path, .animation = "all", .file = file},
                         error);
}

/* With every option for a figure, and then with none. */
static photic_status read_twice(model_reader *read, const char *path, const char *column,
                                file_data file, photic_error *error) {
    file_data copy = {memory_duplicate(file.bytes, file.size + FILE_PADDING, 1), file.size};
    const photic_depiction all = {PHOTIC_STYLE_STICKS, PHOTIC_HIDE_WATER, true, column,
                                  .smooth = 30};
    read_depicted(read,
                  (model_source){.path = path, .animation = "all", .file = copy, .depiction = all},
                  NULL);
    free(copy.bytes);
    return read_model(read, path, file, error);
}

#define FIGURE_TARGET(format, reader, column)                                                      \
    static photic_status parse_##format(file_data file, photic_error *error) {                     \
        return read_twice(reader, COMPANIONS "input." #format, column, file, error);               \
    }

FIGURE_TARGET(obj, obj_read, NULL)
FIGURE_TARGET(gltf, gltf_read, NULL)
FIGURE_TARGET(ply, ply_read, "z")
FIGURE_TARGET(xyz, xyz_read, "z")
FIGURE_TARGET(pdb, pdb_read, "chain")
FIGURE_TARGET(pqr, pdb_read, "charge")
FIGURE_TARGET(cif, cif_read, "bfactor")

static photic_status parse_gzip(file_data file, photic_error *error) {
    file.bytes = memory_duplicate(file.bytes, file.size + FILE_PADDING, 1);
    photic_status status = expand_gzip("input.gz", &file, error);
    free(file.bytes);
    return status;
}

#define MODEL_TARGET(format)                                                                       \
    static photic_status parse_##format(file_data file, photic_error *error) {                     \
        return read_model(format##_read, COMPANIONS "input." #format, file, error);                \
    }

MODEL_TARGET(stl)
MODEL_TARGET(off)
MODEL_TARGET(threemf)

/* The XML of a package, beside a texture. */
static photic_status parse_3mf_model(file_data file, photic_error *error) {
    zip_part parts[] = {{"3D/3dmodel.model", file}, {.name = "leaf.png"}};
    TRY(file_read(COMPANIONS "leaf.png", &parts[1].content, error));
    file_data zip = zip_store(parts, COUNT_OF(parts));
    photic_status status = parse_threemf(zip, error);
    free(zip.bytes);
    free(parts[1].content.bytes);
    return status;
}

static photic_status parse_scene(file_data file, photic_error *error) {
    photic_scene *scene;
    TRY(photic_scene_create(&scene, error));
    photic_status status = scene_file_read(file.bytes, file.size, COMPANIONS "input.json",
                                           &(photic_load_options){0}, scene, error);
    photic_scene_destroy(scene);
    return status;
}

static void copy_companions_to_scratch(void) {
    static const char *const names[] = {"leaf.png", "normals.png", "heights.png"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[PATH_MAX];
        file_data file;
        snprintf(path, sizeof path, "%s%s", COMPANIONS, names[i]);
        assert_ok(file_read(path, &file, &test_error));
        scratch_write(names[i], file.bytes, file.size);
        free(file.bytes);
    }
}

/* A library is read only through a model that uses its materials. */
static photic_status parse_mtl(file_data file, photic_error *error) {
    static bool prepared;
    if (!prepared)
        copy_companions_to_scratch();
    prepared = true;
    remove(scratch_path("input.mtl"));
    scratch_write("input.mtl", file.bytes, file.size);
    char model[256] = "mtllib input.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                      "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\nusemtl c\nf 1 2 3\n";
    return read_model(obj_read, scratch_path("input.obj"), (file_data){model, strlen(model)},
                      error);
}

/* Each form takes its own way through the decoders. The file has no padding, as within a model. */
static photic_status parse_picture(file_data file, photic_error *error) {
    void *bytes = memory_duplicate(file.bytes, file.size, 1);
    assert_non_null(bytes);
    stored_image image;
    photic_status status =
        stored_image_decode(bytes, file.size, "input", file.size % FORM_SIZE, &image, error);
    free(image.pixels);
    free(bytes);
    return status;
}

static photic_status read_answer(model_source *source, photic_scene *scene, photic_error *error) {
    return assimp_read_answer(source, &source->file, scene, error);
}

/* What the helper program sends back for a model. */
static photic_status parse_assimp_answer(file_data file, photic_error *error) {
    return read_model(read_answer, COMPANIONS "input.dae", file, error);
}

/* An array may be a picture or rays. */
static photic_status parse_npy(file_data file, photic_error *error) {
    stored_image image = {0};
    photic_status status = npy_decode(&file, &image, error);
    free(image.pixels);
    photic_rays rays;
    remove(scratch_path("input.npy"));
    if (photic_rays_load(scratch_write("input.npy", file.bytes, file.size), &rays, NULL) ==
        PHOTIC_OK)
        free(rays.rays ? (void *)rays.rays : (void *)rays.rays64);
    return status;
}

static photic_status check_checkpoint(file_data file, checkpoint_header expected,
                                      photic_error *error) {
    FILE *stream = fmemopen(file.bytes, MAX(file.size, 1), "rb");
    assert_non_null(stream);
    photic_status status = checkpoint_check(stream, &expected, error);
    fclose(stream);
    return status;
}

/* The second reading has the header's checksum mended, or no change to it would get further. The
 * size is the job's own in real use, so it is kept small here. */
static photic_status parse_checkpoint(file_data file, photic_error *error) {
    checkpoint_header header = {0};
    memcpy(&header, file.bytes, MIN(file.size, sizeof header));
    header.width = MAX(header.width % 64, 1);
    header.height = MAX(header.height % 64, 1);
    photic_status status = check_checkpoint(file, header, error);
    if (file.size >= sizeof header) {
        header.checksum = hash_bytes(0, &header, offsetof(checkpoint_header, checksum));
        memcpy(file.bytes, &header, sizeof header);
        check_checkpoint(file, header, NULL);
    }
    return status;
}

const fuzz_target fuzz_targets[] = {{"obj", parse_obj},
                                    {"mtl", parse_mtl},
                                    {"ply", parse_ply},
                                    {"stl", parse_stl},
                                    {"xyz", parse_xyz},
                                    {"pdb", parse_pdb},
                                    {"pqr", parse_pqr},
                                    {"cif", parse_cif},
                                    {"gzip", parse_gzip},
                                    {"off", parse_off},
                                    {"3mf", parse_threemf},
                                    {"3mf_model", parse_3mf_model},
                                    {"gltf", parse_gltf},
                                    {"scene", parse_scene},
                                    {"npy", parse_npy},
                                    {"pfm", parse_picture},
                                    {"png", parse_picture},
                                    {"jpeg", parse_picture},
                                    {"bmp", parse_picture},
                                    {"tga", parse_picture},
                                    {"gif", parse_picture},
                                    {"radiance", parse_picture},
#ifdef PHOTIC_HAS_EXR
                                    {"exr", parse_picture},
#endif
#ifdef PHOTIC_WEBP_LIBRARY
                                    {"webp", parse_picture},
#endif
#ifdef PHOTIC_TIFF_LIBRARY
                                    {"tiff", parse_picture},
#endif
                                    {"assimp_answer", parse_assimp_answer},
                                    {"checkpoint", parse_checkpoint},
                                    {NULL, NULL}};

photic_status fuzz_run(const fuzz_target *target, const void *bytes, size_t size,
                       photic_error *error) {
    file_data file = {calloc(size + FILE_PADDING, 1), size};
    assert_non_null(file.bytes);
    memcpy(file.bytes, bytes, size);
    *error = (photic_error){0};
    photic_status status = target->parse(file, error);
    free(file.bytes);
    if (status != PHOTIC_OK && (error->status != status || !error->message[0]))
        abort();
    return status;
}
