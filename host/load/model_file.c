/* Reads a model file with the reader for its extension. */
#include "load/common/color_map.h"
#include "load/common/expansion.h"
#include "load/common/folder_cache.h"
#include "load/common/model.h"
#include "load/common/smooth_edges.h"
#include "scene/check.h"
#include "studio/body.h"
#include "studio/sight.h"
#include "studio/tether.h"

#include <sys/stat.h>

static const struct {
    const char *extensions;
    model_reader *read;
} READERS[] = {
    {".obj", obj_read},
    {".ply", ply_read},
    {".stl", stl_read},
    {".gltf .glb .vrm", gltf_read},
    {".3mf", threemf_read},
    {".off", off_read},
    {".xyz .extxyz .txyz .arc .xyzrgb .xyzn .pts .csv .tsv .asc .txt", xyz_read},
    {".pdb .ent .pqr", pdb_read},
    {".cif .mmcif", cif_read},
    /* Left to guess from the content, Assimp tries its least sound readers on any file. */
    {".3d .3ds .ac .ac3d .acc .amf .ase .ask .assbin .b3d .blend .bsp .cob .dae .dxf .enff .fbx "
     ".hmp .ifc .ifczip .iqm .irr .irrmesh .lwo .lws .lxo .m3d .md2 .md3 .md5mesh .mdc .mdl .mesh "
     ".ms3d .ndo .nff .ogex .pk3 .pmx .prj .q3o .q3s .raw .scn .sib .smd .step .stp .ter .uc .vta "
     ".x .x3d .x3db .xgl .xml .zae .zgl",
     assimp_read}};

static const char CHEMICAL_EXTENSIONS[] =
    ".bcif .cml .crd .cube .dcd .dump .gro .lammpstrj .mae .mmtf .mol .mol2 .pdbqt .prmtop .psf "
    ".sdf .tpr .traj .trr .vasp .xsf .xtc";

static model_reader *reader_for(const char *path) {
    text_span extension = model_extension(path);
    /* The archive numbers an entry's assemblies: .pdb1, .pdb2 and so on. */
    if (span_starts_with(extension, ".pdb") && is_digit(span_end(extension)[-1]))
        return pdb_read;
    for (size_t i = 0; i < COUNT_OF(READERS); i++)
        if (span_find_listed(extension, READERS[i].extensions) >= 0)
            return READERS[i].read;

    return NULL;
}

/* That the file is missing or a folder is the likelier mistake, and is said first. */
static photic_status refuse_format(const char *path, photic_error *error) {
    input_file input;
    TRY(input_open(&input, path, error));
    TRY(input_close(&input, error));
    if (span_find_listed(model_extension(path), CHEMICAL_EXTENSIONS) >= 0 ||
        span_find_listed(span_of(path + path_folder_length(path)), "POSCAR CONTCAR") >= 0)
        return FAIL_INPUT(error, "%s: unsupported format: " OTHER_CHEMICAL_FORMATS, path);
    return FAIL_INPUT(error,
                      "%s: unsupported format: a model is known by its extension, such as .obj, "
                      ".ply, .stl, .glb or .fbx, and a scene file by .json",
                      path);
}

static photic_status read_model(model_source *source, photic_scene *scene, photic_error *error) {
    model_reader *read = reader_for(source->path);
    if (!read)
        return refuse_format(source->path, error);
    bool streamed = false;
    if (read == stl_read)
        TRY(stl_stream(source, scene, &streamed, error));
    if (streamed)
        return PHOTIC_OK;
    TRY(file_read(source->path, &source->file, error));
    /* A binary STL file may start with any bytes. */
    photic_status status = read != stl_read || path_has_extension(source->path, ".gz")
                               ? expand_gzip(source->path, &source->file, error)
                               : PHOTIC_OK;
    if (status == PHOTIC_OK)
        status = source->file.size ? read(source, scene, error)
                                   : FAIL_INPUT(error, "%s: the file is empty", source->path);
    free(source->file.bytes);
    return status;
}

static photic_status check_allowed_folders(const photic_load_options *options,
                                           photic_error *error) {
    for (size_t i = 0; i < options->allowed_folder_count; i++) {
        struct stat status;
        REQUIRE(options->allowed_folders && options->allowed_folders[i], error);
        if (stat(options->allowed_folders[i], &status) != 0 || !S_ISDIR(status.st_mode))
            return FAIL_INPUT(error, "%s: cannot be allowed, since it is not a folder",
                              options->allowed_folders[i]);
    }
    return PHOTIC_OK;
}

static photic_status check_depiction(const photic_depiction *depiction, photic_error *error) {
    TRY(check_range("smooth", depiction->smooth, 0, 180, error));
    TRY(check_index("style", depiction->style, PHOTIC_STYLE_STICKS + 1, error));
    return check_index("hide", depiction->hide, PHOTIC_HIDE_WATER + 1, error);
}

/* What is the same for every format. */
static photic_status finish_depiction(const model_source *source, photic_scene *scene,
                                      photic_error *error) {
    const photic_depiction *depiction = &source->depiction;
    if (depiction->color_by && !source->colored)
        notify(source->notices, "%s: has no %s to colour by, so it keeps its own colours",
               source->path, depiction->color_by);
    if ((depiction->color_range[0] != 0 || depiction->color_range[1] != 0) &&
        !color_map_column(source))
        notify(source->notices,
               "%s: the colour range changes nothing, since no column is named to colour by",
               source->path);
    return depiction->smooth > 0 ? model_smooth_edges(scene, depiction->smooth, error) : PHOTIC_OK;
}

photic_status model_load(const char *path, const photic_load_options *options, photic_scene *scene,
                         photic_error *error) {
    TRY(check_allowed_folders(options, error));
    TRY(check_depiction(&options->depiction, error));
    folder_cache folders = {0};
    model_source source = {.path = path,
                           .radius = options->radius,
                           .notices = &options->notices,
                           .depiction = options->depiction,
                           .animation = options->animation ? options->animation
                                        : options->animate || options->time != 0 ? ""
                                                                                 : NULL,
                           .camera = options->camera,
                           .variant = options->variant,
                           .allowed = options->allowed_folders,
                           .allowed_count = options->allowed_folder_count,
                           .folders = &folders};
    TRY(scene_add_input_file(scene, path, error));
    photic_status status = read_model(&source, scene, error);
    folder_cache_release(&folders);
    TRY(status);
    if (scene->instances.count == 0)
        return FAIL_INPUT(error, "%s: there are no faces or points to show", path);
    if (source.variant && !source.has_variant)
        return FAIL_INPUT(error, "%s: there is no variant \"%s\"; it has none", path,
                          source.variant);
    TRY(finish_depiction(&source, scene, error));
    TRY(tether_strays(scene, path, &options->notices, error));
    /* A model gives one picture, and its lights are not a statement that there are no others. */
    scene->cameras.count = MIN(scene->cameras.count, 1);
    scene->lights_given = false;
    if (!options->camera)
        studio_drop_leftover_camera(scene, path, &options->notices);
    return body_follow_animation(scene, error);
}
