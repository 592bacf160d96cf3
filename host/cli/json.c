#include "report.h"

#include <math.h>
#include <string.h>

photic_status json_write(json_t *value, int digits, const char *path, photic_error *error) {
    char *text = value ? json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(digits)) : NULL;
    json_decref(value);
    if (!text)
        return OUT_OF_MEMORY(error);
    size_t length = strlen(text);
    text[length++] = '\n';
    photic_status status = PHOTIC_OK;
    if (strcmp(path, "-") == 0)
        fwrite(text, 1, length, stdout);
    else
        status = photic_file_save(text, length, path, error);
    free(text);
    return status;
}

json_t *json_name(const char *text) {
    json_t *name = json_string(text);
    char *ascii = name ? NULL : strdup(text);
    if (!ascii)
        return name;
    for (char *c = ascii; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    name = json_string(ascii);
    free(ascii);
    return name;
}

json_t *json_push(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

json_t *json_numbers(const double *numbers, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = json_push(list, isfinite(numbers[i]) ? json_real(numbers[i]) : json_null());
    return list;
}

json_t *json_matrix(const double *numbers, size_t rows, size_t columns) {
    json_t *list = json_array();
    for (size_t row = 0; row < rows; row++)
        list = json_push(list, json_numbers(numbers + row * columns, columns));
    return list;
}
