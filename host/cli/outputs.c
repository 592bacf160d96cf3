#include "outputs.h"

#include "file_guard.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char NUMBER_MARK[] = "####";
/* Pixels of a view, over all its passes, that may take longer to save than a signal allows. */
static const double SLOW_TO_SAVE = 4e6;

void path_append(file_path *path, const char *format, ...) {
    size_t used = strlen(path->text);
    va_list parts;
    va_start(parts, format);
    vsnprintf(path->text + used, sizeof path->text - used, format, parts);
    va_end(parts);
}

/* Starts a path with all of `path` but its extension. */
static file_path stem_of(const char *path) {
    file_path stem = {""};
    path_append(&stem, "%.*s", (int)(extension_of(path) - path), path);
    return stem;
}

file_path path_with_word(const char *path, const char *word) {
    file_path result = stem_of(path);
    path_append(&result, ".%s%s", word, extension_of(path));
    return result;
}

file_path picture_path(const options *given) {
    const char *scene = given->operands[0] ? file_name_of(given->operands[0]) : "cornell";
    if (given->output_folder) {
        file_path path = {""};
        path_append(&path, "%s%s%s.png", given->output_folder,
                    *file_name_of(given->output_folder) ? "/" : "", scene);
        return path;
    }
    file_path path = stem_of(given->output ? given->output : scene);
    path_append(&path, "%s", given->output ? extension_of(given->output) : ".render.png");
    return path;
}

/* Each run of four or more # in the file's name becomes the number, with as many digits. */
static file_path insert_number(const char *pattern, uint32_t view) {
    file_path path = {""};
    for (const char *from = file_name_of(pattern), *mark; (mark = strstr(from, NUMBER_MARK));) {
        int digits = (int)strspn(mark, "#");
        path_append(&path, "%.*s%0*" PRIu32, (int)(mark - pattern), pattern, digits, view);
        pattern = from = mark + digits;
    }
    path_append(&path, "%s", pattern);
    return path;
}

static file_path numbered(const output_plan *plan, const char *pattern, uint32_t view) {
    if (plan->setup->view_count > 1 && !strstr(file_name_of(pattern), NUMBER_MARK))
        return insert_number(path_with_word(pattern, NUMBER_MARK).text, view);
    return insert_number(pattern, view);
}

static file_path view_picture(const output_plan *plan, uint32_t view) {
    if (plan->is_pattern)
        return numbered(plan, plan->picture.text, view);
    return plan->setup->view_count > 1
               ? path_with_word(plan->picture.text, insert_number(NUMBER_MARK, view).text)
               : plan->picture;
}

file_path output_path(const output_plan *plan, uint32_t view, size_t file) {
    const pass_request *request = file ? &plan->pass_files.items[file - 1] : NULL;
    if (request && request->path)
        return numbered(plan, request->path, view);
    file_path picture = view_picture(plan, view);
    if (!request)
        return picture;
    int length;
    const char *name = choice_name(PASS_NAMES, request->pass, &length);
    file_path path = stem_of(picture.text);
    path_append(&path, ".%.*s.npy", length, name);
    return path;
}

photic_status output_save(const output_plan *plan, const photic_picture *picture, size_t file,
                          const char *path, photic_error *error) {
    if (file > 0)
        return photic_pass_save(picture, plan->pass_files.items[file - 1].pass, path, error);
    photic_picture layered = *picture;
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        if (!(plan->layers & PHOTIC_PASS_BIT(pass)))
            layered.passes[pass] = NULL;
    return photic_picture_save(&layered, &plan->setup->settings, path, error);
}

static photic_status check_clashes(const options *given, const output_plan *plan,
                                   photic_error *error) {
    file_guard guard = {0};
    file_guard_read_scene(&guard, plan->setup->scene);
    file_guard_write(&guard, given->stats);
    file_guard_write(&guard, given->cameras);
    file_guard_write(&guard, given->checkpoint);
    file_guard_write(&guard, *plan->rescue.text ? plan->rescue.text : NULL);
    for (uint32_t view = 0; view < plan->setup->view_count; view++)
        for (size_t file = 0; file <= plan->pass_files.count; file++)
            file_guard_write(&guard, output_path(plan, view, file).text);
    return file_guard_finish(&guard, error);
}

/* Later views share the first one's folder and format, so only a file in the way can stop them. */
static photic_status check_writable(const output_plan *plan, photic_error *error) {
    const photic_settings *settings = &plan->setup->settings;
    for (uint32_t view = 0; view < plan->setup->view_count; view++)
        for (size_t file = 0; file <= plan->pass_files.count; file++) {
            file_path path = output_path(plan, view, file);
            if (view == 0 || access(path.text, F_OK) == 0)
                RETURN_IF_FAILED(file ? photic_pass_check(settings, path.text, error)
                                      : photic_picture_check(settings, path.text, error));
        }
    return PHOTIC_OK;
}

/* One that is there already may hold hours of an earlier render. */
static void name_rescue_file(const options *given, output_plan *plan) {
    file_path picture = output_path(plan, 0, 0);
    path_append(&plan->rescue, "%s.rescue", picture.text);
    for (unsigned number = 2; access(plan->rescue.text, F_OK) == 0; number++) {
        if (!given->quiet)
            print_message("%s is left from an earlier render; --checkpoint continues it",
                          plan->rescue.text);
        *plan->rescue.text = 0;
        path_append(&plan->rescue, "%s.%u.rescue", picture.text, number);
    }
}

photic_status output_plan_create(const options *given, const scene_setup *setup, output_plan *plan,
                                 photic_error *error) {
    *plan = (output_plan){
        .setup = setup, .picture = picture_path(given), .is_pattern = given->output != NULL};
    bool holds_layers = strcasecmp(extension_of(plan->picture.text), ".exr") == 0;
    for (size_t i = 0; i < given->passes.count; i++) {
        pass_request request = given->passes.items[i];
        plan->passes |= PHOTIC_PASS_BIT(request.pass);
        if (holds_layers && !request.path)
            plan->layers |= PHOTIC_PASS_BIT(request.pass);
        else
            plan->pass_files.items[plan->pass_files.count++] = request;
    }
    double pixels = (double)setup->settings.width * setup->settings.height;
    if (!given->checkpoint && (given->checkpoint_interval > 0 ||
                               pixels * (double)(1 + given->passes.count) >= SLOW_TO_SAVE))
        name_rescue_file(given, plan);
    RETURN_IF_FAILED(check_clashes(given, plan, error));
    RETURN_IF_FAILED(check_writable(plan, error));
    return check_report_path(given->stats, error);
}
