/* Data URIs and the names of files. Nothing is ever fetched from a network. */
#include "load/gltf/gltf.h"

#include "load/common/text.h"

#include <string.h>
#include <strings.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_remote(const char *uri) {
    return strstr(uri, "://") && !starts_with(uri, "file://");
}

/* The result ends with a zero byte that its size does not count. */
static photic_status decode_percents(gltf_reader *reader, const char *text, gltf_bytes *bytes) {
    char *out = gltf_keep(reader, malloc(strlen(text) + 1));
    if (!out)
        return FAIL_MEMORY(reader->error);
    *bytes = (gltf_bytes){(uint8_t *)out, text_decode_percents(text, out)};
    return PHOTIC_OK;
}

/* False at a character that is not base64. Line breaks and padding are skipped. */
static bool decode_base64(gltf_bytes text, uint8_t *out, size_t *size) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum {
        NO_DIGIT = 64
    };
    uint8_t digits[256];
    memset(digits, NO_DIGIT, sizeof digits);
    for (int i = 0; i < NO_DIGIT; i++)
        digits[(uint8_t)alphabet[i]] = (uint8_t)i;

    const uint8_t *in = text.data, *end = in + text.size, *start = out;
    for (; end - in >= 4; in += 4, out += 3) {
        uint32_t a = digits[in[0]], b = digits[in[1]], c = digits[in[2]], d = digits[in[3]];
        if ((a | b | c | d) & NO_DIGIT)
            break;
        uint32_t group = a << 18 | b << 12 | c << 6 | d;
        out[0] = (uint8_t)(group >> 16), out[1] = (uint8_t)(group >> 8), out[2] = (uint8_t)group;
    }
    for (uint32_t bits = 0, held = 0; in < end; in++) {
        if (*in == '=' || *in == '\n' || *in == '\r')
            continue;
        if (digits[*in] == NO_DIGIT)
            return false;
        bits = (bits & 0xFF) << 6 | digits[*in];
        held += 6;
        if (held >= 8) {
            held -= 8;
            *out++ = (uint8_t)(bits >> held);
        }
    }
    *size = (size_t)(out - start);
    return true;
}

static photic_status read_data_uri(gltf_reader *reader, json_item item, const char *uri,
                                   gltf_bytes *bytes) {
    static const char encoding[] = ";base64,";
    const char *content = strchr(uri, ',');
    if (!content)
        return ITEM_FAIL(item, "its data URI has no comma");
    content++;
    if ((size_t)(content - uri) < strlen(encoding) ||
        !starts_with(content - strlen(encoding), encoding))
        return decode_percents(reader, content, bytes);

    gltf_bytes text = {(const uint8_t *)content, strlen(content)};
    size_t payload = *content == GLTF_PAYLOAD_MARK ? strtoul(content + 1, NULL, 10) : SIZE_MAX;
    if (payload < reader->payloads.count)
        text = reader->payloads.items[payload];
    uint8_t *out = gltf_keep(reader, memory_allocate(text.size / 4 + 1, 3));
    if (!out)
        return FAIL_MEMORY(reader->error);
    if (!decode_base64(text, out, &bytes->size))
        return ITEM_FAIL(item, "its data URI is not valid base64");
    bytes->data = out;
    return PHOTIC_OK;
}

/* Exporters that do not encode names leave real percent signs in them, so the spelling as written
 * serves when the decoded one names no file. Sets `path` as `find` does. */
static photic_status find_file(gltf_reader *reader, __typeof__(path_find) *find, const char *uri,
                               const char **name, char **path) {
    gltf_bytes decoded;
    uri += starts_with(uri, "file://") ? strlen("file://") : 0;
    TRY(decode_percents(reader, uri, &decoded));
    *name = (const char *)decoded.data;
    TRY(find(reader->source, reader->source->path, *name, path, reader->error));
    if (*path || strcmp(*name, uri) == 0)
        return PHOTIC_OK;
    TRY(find(reader->source, reader->source->path, uri, path, reader->error));
    if (*path)
        *name = uri;
    return PHOTIC_OK;
}

photic_status gltf_uri_read(gltf_reader *reader, json_item item, gltf_bytes *bytes) {
    const char *uri = item_string(item, "uri", ""), *name;
    TRY(reader->document.status);
    if (starts_with(uri, "data:"))
        return read_data_uri(reader, item, uri, bytes);
    char *path;
    TRY(find_file(reader, path_find, uri, &name, &path));
    if (!path)
        return ITEM_FAIL(item, "%s: %s", name,
                         is_remote(uri) ? "nothing is fetched from a network"
                                        : "no such file" ALLOW_HINT);
    if (!gltf_keep(reader, path))
        return FAIL_MEMORY(reader->error);
    file_data file;
    TRY(file_read(path, &file, reader->error));
    if (!gltf_keep(reader, file.bytes))
        return FAIL_MEMORY(reader->error);
    reader->data_bytes += file.size;
    *bytes = (gltf_bytes){(uint8_t *)file.bytes, file.size};
    return scene_add_input_file(reader->scene, path, reader->error);
}

photic_status gltf_uri_request_texture(gltf_reader *reader, json_item item, const char *name,
                                       int32_t *ticket) {
    const char *uri = item_string(item, "uri", "");
    TRY(reader->document.status);
    if (starts_with(uri, "data:")) {
        gltf_bytes bytes;
        TRY(read_data_uri(reader, item, uri, &bytes));
        return textures_request_bytes(&reader->textures, bytes.data, bytes.size, name, ticket,
                                      reader->error);
    }
    char *path;
    TRY(find_file(reader, path_find_picture, uri, &name, &path));
    free(path);
    return textures_request_file(&reader->textures, reader->source, reader->source->path, name,
                                 ticket, reader->error);
}
