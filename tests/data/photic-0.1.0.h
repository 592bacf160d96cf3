/* The declarations of release 0.1.0's photic.h. Never edit them. */
typedef enum photic_status {
    PHOTIC_OK,
    PHOTIC_ERROR_INPUT,
    PHOTIC_ERROR_DEVICE,
    PHOTIC_ERROR_SYSTEM,
    PHOTIC_CANCELLED
} photic_status;
typedef struct photic_error {
    photic_status status;
    char message[1024];
} photic_error;
typedef struct photic_notices {
    void (*function)(void *user, const char *message);
    void *user;
} photic_notices;
typedef enum photic_projection {
    PHOTIC_FOV_Y,
    PHOTIC_FOV_X,
    PHOTIC_INTRINSICS,
    PHOTIC_ORTHOGRAPHIC
} photic_projection;
typedef struct photic_camera {
    double eye[3], target[3], up[3];
    photic_projection projection;
    double fov;
    double intrinsics[4];
    uint32_t intrinsics_size[2];
    double height;
    double aperture;
    double focus;
} photic_camera;
typedef enum photic_integrator {
    PHOTIC_PHONG,
    PHOTIC_AO,
    PHOTIC_PATH
} photic_integrator;
typedef enum photic_tonemap {
    PHOTIC_TONEMAP_NONE,
    PHOTIC_TONEMAP_SRGB,
    PHOTIC_TONEMAP_NEUTRAL
} photic_tonemap;
enum {
    PHOTIC_MAX_SAMPLES = 1 << 20,
    PHOTIC_MAX_DEPTH = 1 << 10
};
typedef struct photic_settings {
    uint32_t width, height;
    photic_integrator integrator;
    uint32_t samples;
    uint32_t max_depth;
    uint32_t seed;
    double ao_distance;
    double clamp;
    double up[3];
    double exposure;
    photic_tonemap tonemap;
    bool shadows, transparent, floor, denoise;
} photic_settings;
typedef enum photic_wrap {
    PHOTIC_REPEAT,
    PHOTIC_CLAMP,
    PHOTIC_MIRROR
} photic_wrap;
typedef struct photic_texture {
    int32_t image;
    uint32_t uv_set;
    uint32_t channel;
    photic_wrap wrap[2];
    bool nearest;
    float transform[6];
} photic_texture;
typedef enum photic_map {
    PHOTIC_MAP_COLOR,
    PHOTIC_MAP_EMISSION,
    PHOTIC_MAP_SPECULAR_COLOR,
    PHOTIC_MAP_NORMAL,
    PHOTIC_MAP_ALPHA,
    PHOTIC_MAP_METALLIC,
    PHOTIC_MAP_ROUGHNESS,
    PHOTIC_MAP_SPECULAR_WEIGHT,
    PHOTIC_MAP_TRANSMISSION_WEIGHT,
    PHOTIC_MAP_OCCLUSION,
    PHOTIC_MAP_COUNT
} photic_map;
typedef enum photic_material_type {
    PHOTIC_MATERIAL_PHONG,
    PHOTIC_MATERIAL_PBR,
    PHOTIC_MATERIAL_UNLIT
} photic_material_type;
typedef enum photic_alpha_mode {
    PHOTIC_OPAQUE,
    PHOTIC_MASK,
    PHOTIC_BLEND
} photic_alpha_mode;
typedef struct photic_material {
    photic_material_type type;
    float color[3];
    float emission[3];
    bool one_sided;
    bool hide_back;
    float ior;
    photic_alpha_mode alpha_mode;
    float alpha, alpha_cutoff;
    float normal_scale, occlusion_strength;
    float ambient[3], specular[3], shininess, reflection[3], transmission[3];
    float metallic, roughness, specular_weight, specular_color[3], transmission_weight;
    float absorption[3];
    bool thin_walled;
    photic_texture maps[PHOTIC_MAP_COUNT];
} photic_material;
typedef enum photic_light_type {
    PHOTIC_LIGHT_POINT,
    PHOTIC_LIGHT_SPOT,
    PHOTIC_LIGHT_DIRECTIONAL
} photic_light_type;
typedef enum photic_falloff {
    PHOTIC_FALLOFF_INVERSE_SQUARE,
    PHOTIC_FALLOFF_NONE,
    PHOTIC_FALLOFF_CUSTOM
} photic_falloff;
typedef struct photic_light {
    photic_light_type type;
    double position[3];
    double direction[3];
    double color[3];
    double ambient;
    photic_falloff falloff;
    double falloff_scale, falloff_offset, falloff_max;
    bool has_beam;
    double beam_direction[3], beam_bias;
    double inner, outer;
} photic_light;
PHOTIC_API photic_camera photic_camera_defaults(void);
PHOTIC_API photic_settings photic_settings_defaults(void);
PHOTIC_API uint32_t photic_settings_samples(const photic_settings *settings);
PHOTIC_API photic_material photic_material_defaults(photic_material_type type);
PHOTIC_API photic_light photic_light_defaults(photic_light_type type);
typedef struct photic_scene photic_scene;
typedef struct photic_load_options {
    double radius;
    const char *environment;
    photic_notices notices;
} photic_load_options;
PHOTIC_API photic_status photic_scene_load(const char *path, const photic_load_options *options,
                                           photic_scene **scene, photic_error *error);
PHOTIC_API const char *photic_builtin_name(size_t index);
PHOTIC_API photic_status photic_scene_load_builtin(const char *name,
                                                   const photic_load_options *options,
                                                   photic_scene **scene, photic_error *error);
PHOTIC_API photic_status photic_scene_create(photic_scene **scene, photic_error *error);
PHOTIC_API void photic_scene_destroy(photic_scene *scene);
typedef struct photic_mesh {
    size_t vertex_count, triangle_count;
    const double *positions;
    const uint32_t *indices;
    const float *normals;
    const float *uvs;
    const float *colors;
} photic_mesh;
typedef struct photic_spheres {
    size_t count;
    const double *centers;
    const double *radii;
    const float *colors;
} photic_spheres;
PHOTIC_API photic_status photic_scene_add_image(photic_scene *scene, uint32_t width,
                                                uint32_t height, const uint8_t *rgba,
                                                uint32_t *image, photic_error *error);
PHOTIC_API photic_status photic_scene_add_material(photic_scene *scene,
                                                   const photic_material *material, uint32_t *index,
                                                   photic_error *error);
PHOTIC_API photic_status photic_scene_add_mesh(photic_scene *scene, const photic_mesh *mesh,
                                               uint32_t *shape, photic_error *error);
PHOTIC_API photic_status photic_scene_add_spheres(photic_scene *scene,
                                                  const photic_spheres *spheres, uint32_t *shape,
                                                  photic_error *error);
PHOTIC_API photic_status photic_scene_add_instance(photic_scene *scene, uint32_t shape,
                                                   uint32_t material, const double *matrix,
                                                   uint32_t *object, photic_error *error);
PHOTIC_API photic_status photic_scene_add_light(photic_scene *scene, const photic_light *light,
                                                photic_error *error);
PHOTIC_API photic_status photic_scene_set_background(photic_scene *scene, const float color[3],
                                                     photic_error *error);
PHOTIC_API photic_status photic_scene_set_ambient(photic_scene *scene, const float color[3],
                                                  photic_error *error);
PHOTIC_API photic_status photic_scene_set_environment(photic_scene *scene, const char *path,
                                                      double strength, double rotation,
                                                      photic_error *error);
typedef struct photic_scene_info {
    uint64_t triangles, spheres;
    uint64_t stored_triangles, stored_spheres;
    uint64_t texture_bytes;
    uint32_t objects, instances, materials, textures, lights;
    uint32_t views;
    bool has_camera;
    bool lists_lights;
    double bounds[2][3];
} photic_scene_info;
PHOTIC_API photic_status photic_scene_describe(const photic_scene *scene, photic_scene_info *info,
                                               photic_error *error);
typedef enum photic_name_kind {
    PHOTIC_NAME_OBJECT,
    PHOTIC_NAME_MATERIAL,
    PHOTIC_NAME_TEXTURE,
    PHOTIC_NAME_INPUT_FILE
} photic_name_kind;
PHOTIC_API const char *photic_scene_name(const photic_scene *scene, photic_name_kind kind,
                                         size_t index);
PHOTIC_API photic_settings photic_scene_settings(const photic_scene *scene);
PHOTIC_API photic_status photic_scene_camera(const photic_scene *scene,
                                             const photic_settings *settings, uint32_t view,
                                             photic_camera *camera, photic_error *error);
PHOTIC_API photic_status photic_scene_camera_from(const photic_scene *scene,
                                                  const photic_settings *settings, uint32_t view,
                                                  const double eye[3], photic_camera *camera,
                                                  photic_error *error);
PHOTIC_API photic_status photic_scene_frame(const photic_scene *scene,
                                            const photic_settings *settings, bool turntable,
                                            photic_camera *camera, photic_error *error);
PHOTIC_API photic_status photic_camera_orbit(photic_camera *camera, const photic_settings *settings,
                                             double degrees, photic_error *error);
typedef struct photic_view_matrices {
    double intrinsics[3][3];
    double world_to_camera[4][4], camera_to_world[4][4];
} photic_view_matrices;
PHOTIC_API photic_status photic_camera_matrices(const photic_camera *camera,
                                                const photic_settings *settings,
                                                photic_view_matrices *matrices,
                                                photic_error *error);
typedef struct photic_device_info {
    char name[256], platform[128], driver[128];
    bool is_gpu, is_cpu;
    bool shares_memory;
    bool is_default;
    uint32_t compute_units, clock_mhz;
    uint64_t memory, max_allocation;
} photic_device_info;
PHOTIC_API photic_status photic_devices(photic_device_info *devices, size_t capacity, size_t *count,
                                        photic_error *error);
PHOTIC_API const char *photic_device_advice(const photic_device_info *devices, size_t count);
PHOTIC_API void photic_prepare_drivers(void);
typedef enum photic_layout {
    PHOTIC_LAYOUT_AUTO,
    PHOTIC_LAYOUT_GPU,
    PHOTIC_LAYOUT_CPU
} photic_layout;
typedef enum photic_pass {
    PHOTIC_PASS_DEPTH,
    PHOTIC_PASS_DISTANCE,
    PHOTIC_PASS_POSITION,
    PHOTIC_PASS_NORMAL,
    PHOTIC_PASS_ALBEDO,
    PHOTIC_PASS_UV,
    PHOTIC_PASS_OBJECT,
    PHOTIC_PASS_PRIMITIVE,
    PHOTIC_PASS_COUNT
} photic_pass;
typedef struct photic_ray_counts {
    uint64_t camera, secondary, shadow;
} photic_ray_counts;
typedef struct photic_link {
    photic_status (*send)(void *user, const void *bytes, size_t size, photic_error *error);
    photic_status (*receive)(void *user, void *bytes, size_t size, photic_error *error);
    void *user;
} photic_link;
typedef struct photic_renderer_options {
    const char *device;
    photic_layout layout;
    photic_notices notices;
    uint32_t local_rank;
    const photic_link *links;
    size_t link_count;
} photic_renderer_options;
typedef struct photic_renderer photic_renderer;
PHOTIC_API photic_status photic_renderer_create(const photic_renderer_options *options,
                                                photic_renderer **renderer, photic_error *error);
PHOTIC_API photic_status photic_renderer_set_scene(photic_renderer *renderer,
                                                   const photic_scene *scene, double expected_rays,
                                                   photic_error *error);
PHOTIC_API void photic_renderer_destroy(photic_renderer *renderer);
PHOTIC_API photic_status photic_renderer_serve(photic_renderer *renderer, const photic_link *link,
                                               photic_error *error);
typedef struct photic_stats {
    char device[512];
    photic_ray_counts rays;
    double build_seconds, compile_seconds, upload_seconds, render_seconds, denoise_seconds;
} photic_stats;
PHOTIC_API photic_stats photic_renderer_stats(const photic_renderer *renderer);
typedef struct photic_memory {
    uint64_t geometry;
    uint64_t total;
} photic_memory;
PHOTIC_API photic_status photic_scene_memory(const photic_scene *scene, photic_layout layout,
                                             photic_memory *memory, photic_error *error);
typedef struct photic_picture {
    uint32_t width, height;
    uint32_t samples;
    float *color;
    void *passes[PHOTIC_PASS_COUNT];
} photic_picture;
PHOTIC_API void photic_picture_free(photic_picture *picture);
#define PHOTIC_PASS_BIT(pass) (1U << (pass))
PHOTIC_API photic_status photic_render(photic_renderer *renderer, const photic_camera *camera,
                                       const photic_settings *settings, uint32_t passes,
                                       photic_picture *picture, photic_error *error);
typedef struct photic_progress {
    bool (*function)(void *user, double done);
    void *user;
} photic_progress;
typedef struct photic_job {
    const photic_camera *cameras;
    uint32_t view_count;
    photic_settings settings;
    photic_status (*deliver)(void *user, uint32_t view, photic_picture *picture,
                             photic_error *error);
    void *user;
    uint32_t passes;
    photic_progress progress;
    double time_limit;
    const char *checkpoint;
    double checkpoint_interval;
} photic_job;
PHOTIC_API double photic_job_rays(const photic_scene *scene, const photic_job *job);
PHOTIC_API photic_status photic_render_job(photic_renderer *renderer, const photic_job *job,
                                           photic_error *error);
typedef struct photic_film photic_film;
PHOTIC_API photic_status photic_film_create(photic_renderer *renderer, const photic_camera *camera,
                                            const photic_settings *settings, uint32_t passes,
                                            photic_film **film, photic_error *error);
PHOTIC_API photic_status photic_film_add_samples(photic_film *film, uint32_t count,
                                                 const photic_progress *progress,
                                                 photic_error *error);
PHOTIC_API photic_status photic_film_picture(photic_film *film, photic_picture *picture,
                                             photic_error *error);
PHOTIC_API void photic_film_destroy(photic_film *film);
typedef struct photic_ray {
    float origin[3], direction[3], t_min, t_max;
} photic_ray;
typedef struct photic_ray64 {
    double origin[3], direction[3], t_min, t_max;
} photic_ray64;
typedef struct photic_hit {
    float t;
    int32_t object, primitive;
    float normal[3];
} photic_hit;
PHOTIC_API photic_status photic_trace(photic_renderer *renderer, const photic_ray *rays,
                                      size_t count, photic_hit *hits, photic_error *error);
PHOTIC_API photic_status photic_trace64(photic_renderer *renderer, const photic_ray64 *rays,
                                        size_t count, photic_hit *hits, photic_error *error);
PHOTIC_API photic_status photic_trace_any(photic_renderer *renderer, const photic_ray *rays,
                                          size_t count, uint8_t *blocked, photic_error *error);
PHOTIC_API photic_status photic_trace_any64(photic_renderer *renderer, const photic_ray64 *rays,
                                            size_t count, uint8_t *blocked, photic_error *error);
PHOTIC_API photic_status photic_picture_save(const photic_picture *picture,
                                             const photic_settings *settings, const char *path,
                                             photic_error *error);
PHOTIC_API photic_status photic_pass_save(const photic_picture *picture, photic_pass pass,
                                          const char *path, photic_error *error);
PHOTIC_API photic_status photic_file_save(const void *bytes, size_t size, const char *path,
                                          photic_error *error);
PHOTIC_API photic_status photic_picture_check(const photic_settings *settings, const char *path,
                                              photic_error *error);
PHOTIC_API photic_status photic_pass_check(const photic_settings *settings, const char *path,
                                           photic_error *error);
PHOTIC_API photic_status photic_file_check(const char *path, photic_error *error);
PHOTIC_API photic_status photic_picture_load(const char *path, photic_picture *picture,
                                             photic_error *error);
PHOTIC_API photic_status photic_picture_tonemap(const photic_picture *picture,
                                                const photic_settings *settings, uint8_t *rgba,
                                                photic_error *error);
typedef struct photic_difference {
    uint32_t width, height;
    double max, mean, rmse;
    uint64_t outliers;
} photic_difference;
PHOTIC_API photic_status photic_compare(const char *first, const char *second,
                                        const photic_settings *settings, double tolerance,
                                        const char *heat_map, photic_difference *difference,
                                        photic_error *error);
typedef struct photic_rays {
    size_t count;
    photic_ray *rays;
    photic_ray64 *rays64;
} photic_rays;
PHOTIC_API photic_status photic_rays_load(const char *path, photic_rays *rays, photic_error *error);
PHOTIC_API photic_status photic_hits_save(const photic_hit *hits, size_t count, const char *path,
                                          photic_error *error);
PHOTIC_API photic_status photic_blocked_save(const uint8_t *blocked, size_t count, const char *path,
                                             photic_error *error);
typedef struct photic_check {
    uint64_t compared;
    uint64_t excused;
    uint64_t wrong;
    char fault[256];
} photic_check;
#define PHOTIC_MOST_FAULTS 20
typedef struct photic_verdict {
    bool passed;
    bool statistical;
    photic_check color, passes, queries;
    photic_check direct;
} photic_verdict;
PHOTIC_API photic_status photic_verify(photic_renderer *renderer, const photic_scene *scene,
                                       const photic_camera *camera, const photic_settings *settings,
                                       const photic_progress *progress, photic_verdict *verdict,
                                       photic_error *error);
PHOTIC_API const char *photic_verify_scene_name(size_t index);
PHOTIC_API photic_status photic_verify_scene_load(size_t index, photic_scene **scene,
                                                  photic_error *error);
