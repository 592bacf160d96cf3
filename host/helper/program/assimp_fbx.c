/* Hidden FBX nodes. Assimp gives a node's properties as metadata, but drops those whose type it
 * does not know, and the two for visibility have types of their own. */
#include "helper/program/assimp.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

static const char BINARY_SIGNATURE[] = "Kaydara FBX Binary";

/* In a text file a property is `"name", "type", ...`. Blanks after the quote keep the length. */
static void retype_text(char *after_name, const char *name, const char *type) {
    char *at = after_name + strspn(after_name, "\", \t");
    size_t length = strlen(name);
    if (after_name[0] != '"' || strncmp(at, name, length) != 0 || at[length] != '"')
        return;
    memset(at, ' ', length + 1);
    *(char *)mempcpy(at, type, strlen(type)) = '"';
}

/* In a binary file it is four strings, each an 'S', a 32-bit length and the letters, and then the
 * value after a letter for its encoding. Assimp compares types up to their first zero. */
static void retype_binary(char *at, const char *end, const char *name, const char *type,
                          const char *encodings) {
    enum {
        PREFIX = 5,
        OTHER_STRINGS = 3
    };
    char *old_type = at + PREFIX;
    size_t length = strlen(name);
    if (little_endian_word(at + 1) != length)
        return;
    for (int i = 0; i < OTHER_STRINGS; i++) {
        if (*at != 'S' || PREFIX + (int64_t)little_endian_word(at + 1) >= end - at)
            return;
        at += PREFIX + little_endian_word(at + 1);
    }
    if (memcmp(old_type, name, length) == 0 && *at && strchr(encodings, *at))
        strncpy(old_type, type, length);
}

void fbx_expose_visibility(file_data *file) {
    static const struct {
        const char *name, *type, *encodings;
    } properties[] = {{"Visibility", "Number", "DF"}, {"Visibility Inheritance", "int", "I"}};
    bool is_binary = strncmp(file->bytes, BINARY_SIGNATURE, strlen(BINARY_SIGNATURE)) == 0;
    if (!is_binary && !strstr(file->bytes, "FBXHeaderExtension"))
        return;
    const char *end = file->bytes + file->size;
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        const char *name = properties[i].name;
        for (char *at = file->bytes; (at = memmem(at, (size_t)(end - at), name, strlen(name)));) {
            at += strlen(name);
            if (is_binary)
                retype_binary(at, end, name, properties[i].type, properties[i].encodings);
            else
                retype_text(at, name, properties[i].type);
        }
    }
}

double metadata_number(const struct aiMetadata *metadata, const char *key, double fallback) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        if (strcmp(metadata->mKeys[i].data, key) != 0 || !entry->mData)
            continue;
        if (entry->mType == AI_BOOL)
            return *(const bool *)entry->mData;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
    }
    return fallback;
}

bool fbx_is_hidden(const struct aiNode *node, bool parent_is_hidden) {
    return metadata_number(node->mMetaData, "Visibility", 1) == 0 ||
           metadata_number(node->mMetaData, "Show", 1) == 0 ||
           (parent_is_hidden && metadata_number(node->mMetaData, "Visibility Inheritance", 1) != 0);
}

#endif
