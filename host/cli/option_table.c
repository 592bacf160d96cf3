#include "options.h"

#include <float.h>

const char PROGRAM_SUMMARY[] = "a fast ray tracer for any OpenCL device";
const char EXIT_STATUSES[] = "0 done, 1 a comparison failed, 2 bad usage or input, 3 the device or "
                             "the system failed, 130 interrupted.";
const char PASS_NAMES[] = "depth|distance|position|normal|albedo|uv|object|primitive|part|flow";
const char DEVICE_NAMES[] = "auto|gpu|cpu|reference|all";

const command_spec COMMANDS[COMMAND_COUNT] = {
    [COMMAND_RENDER] =
        {"render", "[SCENE] [-o FILE]", "Render a scene or a model",
         "SCENE is a scene file (.json) or a model: OBJ, PLY, STL, glTF, GLB, XYZ, "
         "PDB, mmCIF, 3MF and more. Without one, the built-in Cornell box is rendered. Options "
         "override the scene file, and the last of a repeated option wins.",
         0, 1},
    [COMMAND_DEVELOP] =
        {"develop", "CHECKPOINT [-o FILE]", "Save the pictures in a checkpoint",
         "Writes each view that has samples, finished or not. It reads the "
         "checkpoints of every release, and needs no scene and no device. The "
         "exposure and the tone map are the last render's, unless that was by 0.1.0.",
         1, 1},
    [COMMAND_VERIFY] = {"verify", "[SCENE]", "Check a device against the CPU reference",
                        "Renders on the device and on the double-precision reference, and fails if "
                        "they disagree. Without SCENE, it runs built-in scenes that cover every "
                        "feature.",
                        0, 1},
    [COMMAND_COMPARE] = {"compare", "A B", "Measure how two pictures differ",
                         "Prints error figures, and fails when too many pixels differ. Against an "
                         "8-bit picture, a linear one is tone-mapped first.",
                         2, 2},
    [COMMAND_INFO] = {"info", "SCENE", "Show what a scene holds",
                      "Lists counts, bounds, materials, textures and the device memory needed.", 1,
                      1},
    [COMMAND_DEVICES] = {"devices", "", "List the OpenCL devices",
                         "Shows each device's number for --device, its limits, and which one is "
                         "the default.",
                         0, 0},
    [COMMAND_TRACE] = {"trace", "SCENE --rays IN.npy -o OUT.npy", "Cast your own rays at a scene",
                       "Writes a record for each ray's nearest hit: t, object, primitive and the "
                       "geometric normal. The hit is at origin + t * direction. A miss has an "
                       "infinite t and object -1.",
                       1, 1},
    [COMMAND_VIEW] = {"view", "[SCENE]", "Orbit a scene in a window",
                      "Drag to orbit, drag with the right button to pan, and scroll to zoom. The "
                      "picture refines while the camera is still. Keys: 1, 2 and 3 choose phong, "
                      "ao and path; F frames the scene; R resets the camera; S saves the picture "
                      "under a new name; C prints the camera as options; Q quits.",
                      0, 1},
};

enum {
    RENDER = 1 << COMMAND_RENDER,
    DEVELOP = 1 << COMMAND_DEVELOP,
    VERIFY = 1 << COMMAND_VERIFY,
    COMPARE = 1 << COMMAND_COMPARE,
    INFO = 1 << COMMAND_INFO,
    DEVICES = 1 << COMMAND_DEVICES,
    TRACE = 1 << COMMAND_TRACE,
    VIEW = 1 << COMMAND_VIEW,
    PICTURES = RENDER | VERIFY | VIEW,
    ALL = (1 << COMMAND_COUNT) - 1
};

#define FIELD(field) offsetof(options, field), sizeof(((options *)0)->field)
#define SWITCH(field) NULL, VALUE_ON, FIELD(field), 0, 0
#define TEXT(placeholder, field) placeholder, VALUE_TEXT, FIELD(field), 0, 0
#define CHOICE(names, field) names, VALUE_CHOICE, FIELD(field), 0, 0
#define INTEGER(field, least, most) "N", VALUE_INTEGER, FIELD(field), least, most
#define NUMBER(placeholder, field, least, most) placeholder, VALUE_NUMBER, FIELD(field), least, most
#define POSITIVE(placeholder, field) placeholder, VALUE_POSITIVE, FIELD(field), 0, DBL_MAX
#define VECTOR(field) "X,Y,Z", VALUE_TRIPLE, FIELD(field), -DBL_MAX, DBL_MAX

const option_spec OPTIONS[] = {
    {"Files", "output", 'o', TEXT("FILE", output), RENDER | DEVELOP | VIEW,
     "The picture (NAME.render.png): .png, .jpg, .bmp or .tga in 8 bits; .hdr, .pfm, .exr or .npy "
     "in linear floats. #### in a name takes the view's number"},
    {"Files", "output-dir", 0, TEXT("FOLDER", output_folder), RENDER,
     "Render each of any number of files to FOLDER/NAME.EXT.png. A bad one is reported, and the "
     "rest go on"},
    {"Files", "pass", 0, "NAME[=FILE]", VALUE_PASS, FIELD(passes), 0, 0, RENDER,
     "Also write depth, distance, position, normal, albedo, uv, object, primitive, part or flow. "
     "Without FILE it is a layer of an EXR picture, or else PICTURE.NAME.npy"},
    {"Files", "cameras", 0, TEXT("FILE", cameras), RENDER,
     "Write each view's camera matrices as JSON; - is standard output"},
    {"Files", "allow", 0, "FOLDER", VALUE_LIST, FIELD(allowed), 0, 0, PICTURES | INFO | TRACE,
     "A model may also read files below this folder, and not only below its own; may be repeated"},
    {"Files", "rays", 0, TEXT("FILE", rays), TRACE,
     "Float32 or float64 rays: N x 6 (origin, direction) or N x 8 (then the least and most t)"},
    {"Files", "output", 'o', TEXT("FILE", output), TRACE, "The .npy file to write"},
    {"Files", "any", 0, SWITCH(any), TRACE, "Write N booleans instead: whether each ray hits"},
    {"Files", "diff", 0, TEXT("FILE", diff), COMPARE, "Write a heat map of the error"},
    {"Files", "stats", 0, TEXT("FILE", stats), RENDER | TRACE,
     "Write the device, ray counts and timings as JSON; - is standard output"},

    {"Comparison", "against", 0, TEXT("SCENE2", against), VERIFY,
     "Have the reference render this scene instead, with SCENE's camera and settings"},
    {"Comparison", "tolerance", 0, NUMBER("LEVELS", tolerance, 0, DBL_MAX), COMPARE,
     "How far a channel may be off, in levels of 255 (1)"},
    {"Comparison", "outliers", 0, NUMBER("PERCENT", outliers, 0, 100), COMPARE,
     "The share of pixels that may be off by more (0.1)"},

    {"Picture", "size", 0, "WxH", VALUE_SIZE, offsetof(options, settings.width),
     2 * sizeof(uint32_t), 1, UINT32_MAX, PICTURES, "Width and height in pixels (1024x768)"},
    {"Picture", "integrator", 0, CHOICE("phong|ao|path", settings.integrator), PICTURES,
     "Blinn-Phong, the same with ambient occlusion, or path tracing (phong)"},
    {"Picture", "samples", 0, INTEGER(settings.samples, 1, PHOTIC_MAX_SAMPLES), PICTURES,
     "Samples a pixel (4 for phong, else 64)"},
    {"Picture", "max-depth", 0, INTEGER(settings.max_depth, 1, PHOTIC_MAX_DEPTH), PICTURES,
     "Surfaces hit along a path (5, or 16 for path; 16 more with glass)"},
    {"Picture", "seed", 0, INTEGER(settings.seed, 0, UINT32_MAX), PICTURES,
     "Another number gives other noise (0)"},
    {"Picture", "ao-distance", 0, POSITIVE("D", settings.ao_distance), PICTURES,
     "How far ambient occlusion reaches (a fifth of the scene's size)"},
    {"Picture", "clamp", 0, NUMBER("MAX", settings.clamp, 0, FLT_MAX), PICTURES,
     "The most that one indirect path may add; removes fireflies and some light (0, no limit)"},
    {"Picture", "no-shadows", 0, NULL, VALUE_OFF, FIELD(settings.shadows), 0, 0, PICTURES,
     "Lights cast no shadows under phong and ao"},
    {"Picture", "denoise", 0, SWITCH(settings.denoise), RENDER | DEVELOP,
     "Remove noise with Open Image Denoise"},
    {"Picture", "edges", 0, SWITCH(settings.edges), RENDER | DEVELOP | VIEW,
     "Draw dark lines on silhouettes, creases and steps"},
    {"Picture", "tonemap", 0, CHOICE("none|srgb|neutral", settings.tonemap),
     PICTURES | DEVELOP | COMPARE,
     "How linear values become 8 bits; neutral keeps highlights from clipping (srgb)"},
    {"Picture", "exposure", 0, NUMBER("STOPS", settings.exposure, -100, 100),
     PICTURES | DEVELOP | COMPARE, "Brighten or darken before tone mapping (0)"},

    {"Camera", "camera", 0, TEXT("N|NAME|auto", chosen_camera), PICTURES,
     "One of the file's cameras, as 'photic info' lists them, or automatic framing"},
    {"Camera", "eye", 0, VECTOR(camera.eye), PICTURES, "Where the camera is"},
    {"Camera", "target", 0, VECTOR(camera.target), PICTURES, "What it looks at"},
    {"Camera", "up", 0, VECTOR(settings.up), PICTURES,
     "Which way is up, for the camera, sky, floor and turntable (0,1,0; 0,0,1 for STL)"},
    {"Camera", "fov", 0, POSITIVE("DEGREES", camera.fov), PICTURES,
     "The vertical angle of view (45, or at most 30 in an automatic view)"},
    {"Camera", "orthographic", 0, POSITIVE("HEIGHT", camera.height), PICTURES,
     "Parallel rays, in a view this high in scene units"},
    {"Camera", "projection", 0, CHOICE("perspective|fisheye|equirectangular", camera.lens),
     PICTURES, "The kind of lens. A fisheye is equidistant, with a --fov of up to 360 (180)"},
    {"Camera", "aperture", 0, NUMBER("RADIUS", camera.aperture, 0, DBL_MAX), PICTURES,
     "The lens's radius, for depth of field (0)"},
    {"Camera", "focus", 0, POSITIVE("DISTANCE", camera.focus), PICTURES,
     "The depth that is sharp (the target's)"},
    {"Camera", "turntable", 0, INTEGER(turntable, 1, 1000000), RENDER,
     "Render N views around the up axis"},

    {"Scene", "background", 0, "R,G,B", VALUE_TRIPLE, FIELD(background), 0, FLT_MAX, PICTURES,
     "A linear colour behind the scene"},
    {"Scene", "backdrop", 0, "R,G,B", VALUE_TRIPLE, FIELD(settings.backdrop), 0, FLT_MAX, PICTURES,
     "A linear colour that the camera sees behind the scene and through glass. The sky still "
     "lights it"},
    {"Scene", "variant", 0, TEXT("N|NAME", variant), PICTURES | INFO | TRACE,
     "One of a glTF model's material variants"},
    {"Scene", "environment", 0, TEXT("FILE", environment), PICTURES,
     "An equirectangular sky, such as an HDR or EXR picture. It lights the scene only under path"},
    {"Scene", "transparent", 0, SWITCH(settings.transparent), PICTURES,
     "Alpha in place of the background, in .png, .tga, .exr or .npy"},
    {"Scene", "floor", 0, SWITCH(settings.floor), PICTURES,
     "A ground that shows only the shadows falling on it"},
    {"Scene", "radius", 0, POSITIVE("R", radius), PICTURES | INFO | TRACE,
     "The size of a point cloud's spheres (from their spacing)"},
    {"Scene", "style", 0, CHOICE("spheres|sticks", depiction.style), PICTURES | INFO | TRACE,
     "Draw a molecule as atoms that fill the space, or as balls and sticks (spheres)"},
    {"Scene", "assembly", 0, SWITCH(depiction.assembly), PICTURES | INFO | TRACE,
     "Build a molecule's first biological assembly, such as the whole shell of a virus"},
    {"Scene", "hide", 0, CHOICE("nothing|water", depiction.hide), PICTURES | INFO | TRACE,
     "Leave this out of a molecule (nothing)"},
    {"Scene", "color-by", 0, TEXT("WHAT", depiction.color_by), PICTURES | INFO | TRACE,
     "Colour a molecule by element or chain, or points and atoms by a column's name or number"},
    {"Scene", "color-range", 0, "LOW,HIGH", VALUE_PAIR, FIELD(depiction.color_range), -DBL_MAX,
     DBL_MAX, PICTURES | INFO | TRACE,
     "The values at the ends of the colour map (the column's least and largest)"},
    {"Scene", "smooth", 0, NUMBER("DEGREES", depiction.smooth, 0, 180), PICTURES | INFO | TRACE,
     "Round off edges flatter than this, on meshes without normals (0)"},

    {"Animation", "time", 0, NUMBER("SECONDS", time, 0, 1e9), PICTURES | INFO | TRACE,
     "Pose an animated glTF model; with --fps, the first frame's time"},
    {"Animation", "animation", 0, TEXT("N|NAME|all", animation), PICTURES | INFO | TRACE,
     "Which of the model's animations, as 'photic info' lists them (0)"},
    {"Animation", "fps", 0, POSITIVE("N", fps), RENDER,
     "Render the whole animation, with N views a second"},

    {"Running", "device", 0, "DEVICE", VALUE_DEVICE, FIELD(device), 0, 0, PICTURES | TRACE,
     "auto, gpu, cpu, reference, all, or numbers from 'photic devices' such as 0,2 (auto)"},
    {"Running", "layout", 0, CHOICE("auto|gpu|cpu|gpu4", layout), PICTURES | INFO | TRACE,
     "Force the tree layout made for one kind of device (auto)"},
    {"Running", "time-limit", 0, POSITIVE("SECONDS", time_limit), RENDER,
     "Stop this long after starting, if --samples is not reached sooner, and save the picture"},
    {"Running", "checkpoint", 0, TEXT("FILE", checkpoint), RENDER,
     "Save progress in FILE, and continue from it if it exists"},
    {"Running", "checkpoint-interval", 0, POSITIVE("SECONDS", checkpoint_interval), RENDER,
     "How often to save it, or a rescue file (every 0.5 to 60 s, at under 1% of the time)"},
    {"Running", "json", 0, SWITCH(json), COMPARE | INFO | DEVICES, "Print JSON"},
    {"Running", "quiet", 'q', SWITCH(quiet), ALL, "Report errors only"},
    {"Running", "help", 'h', SWITCH(help), ALL, "Show this help"},
    {0},
};

_Static_assert(sizeof OPTIONS / sizeof *OPTIONS <= MAX_OPTIONS, "raise MAX_OPTIONS");
