/* Finds the JSON and the binary chunk in a .gltf or .glb file, and parses the JSON. */
#include "load/gltf/gltf.h"

#include <string.h>

enum {
    GLB_HEADER_BYTES = 12,
    CHUNK_HEADER_BYTES = 8,
    LONG_PAYLOAD = 256
};

static photic_status split_glb(gltf_bytes file, gltf_bytes *text, gltf_bytes *binary,
                               photic_error *error) {
    if (file.size < GLB_HEADER_BYTES)
        return FAIL_INPUT(error, "byte %zu: the file ends inside its header", file.size);
    if (little_endian_word(file.data + 4) != 2)
        return FAIL_INPUT(error, "this is glTF version %u; only version 2 can be read",
                          little_endian_word(file.data + 4));
    size_t length = little_endian_word(file.data + 8);
    if (length > file.size)
        return FAIL_INPUT(error, "byte %zu: the file ends, but its header promises %zu bytes",
                          file.size, length);
    *text = (gltf_bytes){0};
    for (size_t at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= length;) {
        gltf_bytes chunk = {file.data + at + CHUNK_HEADER_BYTES,
                            little_endian_word(file.data + at)};
        if (chunk.size > length - at - CHUNK_HEADER_BYTES)
            return FAIL_INPUT(error, "byte %zu: a chunk of %zu bytes runs past the end", at,
                              chunk.size);
        uint32_t type = little_endian_word(file.data + at + 4);
        if (type == GLB_JSON_CHUNK && !text->data)
            *text = chunk;
        if (type == GLB_BINARY_CHUNK && !binary->data)
            *binary = chunk;
        at += CHUNK_HEADER_BYTES + chunk.size;
    }
    if (!text->data)
        return FAIL_INPUT(error, "byte %d: there is no JSON chunk", GLB_HEADER_BYTES);
    /* The padding should be spaces, but some exporters write zeros. */
    while (text->size && !text->data[text->size - 1])
        text->size--;
    return PHOTIC_OK;
}

/* The next long base64 text from `at` on that has no JSON escapes, or none. */
static gltf_bytes next_payload(const uint8_t *at, const uint8_t *end) {
    static const char start[] = ";base64,";
    while ((at = memmem(at, (size_t)(end - at), start, strlen(start)))) {
        at += strlen(start);
        const uint8_t *quote = memchr(at, '"', (size_t)(end - at));
        if (!quote)
            break;
        gltf_bytes payload = {at, (size_t)(quote - at)};
        if (payload.size >= LONG_PAYLOAD && !memchr(at, '\\', payload.size))
            return payload;
        at = quote;
    }
    return (gltf_bytes){0};
}

/* Parsing and copying a string takes longer than decoding its base64, so the parser gets a copy of
 * the text in which each long data URI's content is replaced by its number. */
static photic_status set_payloads_aside(gltf_reader *reader, gltf_bytes text, gltf_bytes *rest) {
    const uint8_t *at = text.data, *end = text.data + text.size;
    gltf_bytes payload = next_payload(at, end);
    *rest = text;
    if (!payload.data)
        return PHOTIC_OK;
    char *copy = gltf_keep(reader, malloc(text.size));
    if (!copy)
        return FAIL_MEMORY(reader->error);
    char *out = copy;
    for (; payload.data; payload = next_payload(at, end)) {
        out = mempcpy(out, at, (size_t)(payload.data - at));
        out += snprintf(out, LONG_PAYLOAD, "%c%zu", GLTF_PAYLOAD_MARK, reader->payloads.count);
        if (!ARRAY_PUSH(reader->payloads, payload))
            return FAIL_MEMORY(reader->error);
        at = payload.data + payload.size;
    }
    out = mempcpy(out, at, (size_t)(end - at));
    *rest = (gltf_bytes){(uint8_t *)copy, (size_t)(out - copy)};
    return PHOTIC_OK;
}

static photic_status parse_text(gltf_reader *reader, gltf_bytes text) {
    return json_document_parse(&reader->document, (const char *)text.data, text.size);
}

photic_status gltf_parse(gltf_reader *reader) {
    const file_data *file = &reader->source->file;
    gltf_bytes text = {(const uint8_t *)file->bytes, file->size}, rest;
    /* A player outlives the caller's bytes. */
    if (reader->source->animation &&
        !(text.data =
              gltf_keep(reader, memory_duplicate(file->bytes, file->size + FILE_PADDING, 1))))
        return FAIL_MEMORY(reader->error);
    reader->data_bytes = file->size;
    if (little_endian_word(text.data) == GLB_MAGIC &&
        split_glb(text, &text, &reader->binary_chunk, reader->error) != PHOTIC_OK) {
        error_prefix(reader->error, "%s", reader->source->path);
        return PHOTIC_ERROR_INPUT;
    }
    TRY(set_payloads_aside(reader, text, &rest));
    photic_status status = parse_text(reader, rest);
    /* Only the whole text gives a fault's true column. */
    return status == PHOTIC_ERROR_INPUT ? parse_text(reader, text) : status;
}
