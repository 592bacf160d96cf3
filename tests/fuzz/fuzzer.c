/* libFuzzer's entry points, for the target that FUZZ_TARGET names. */
#include "fuzz/targets.h"

#include "base/hash.h"
#include "base/memory.h"
#include "load/common/number.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const fuzz_target *target = fuzz_targets;
    while (strcmp(target->name, FUZZ_TARGET) != 0)
        target++;
    photic_error error;
    fuzz_run(target, data, size, &error);
    return 0;
}

/* Random bytes seldom leave JSON or a header valid, so a third of the changes put an awkward number
 * in the place of another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static const char *const numbers[] = {
        "0",   "1",      "2",     "3",          "4",          "7",          "16",
        "-1",  "255",    "65536", "2147483647", "4294967295", "4294967296", "9223372036854775807",
        "0.5", "1e-320", "1e29",  "1e39",       "-1e308"};
    uint64_t random = hash_mix(seed);
    size_t start = size ? (random >> 32) % size : 0;
    while (start < size && !is_digit((char)data[start]))
        start++;
    size_t end = start;
    while (end < size && (is_digit((char)data[end]) || data[end] == '.'))
        end++;
    const char *number = numbers[(random >> 8) % COUNT_OF(numbers)];
    size_t length = strlen(number), new_size = size - (end - start) + length;
    if (random % 3 || start == size || new_size > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    memmove(data + start + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[start + i] = (uint8_t)number[i];
    return new_size;
}
