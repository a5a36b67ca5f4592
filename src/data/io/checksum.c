#include "data/io/checksum.h"

#include "core/hash.h"

#include <nettle/base16.h>
#include <string.h>

void fb_dataset_checksum(const fb_dataset *dataset, char checksum[FB_CHECKSUM_SIZE])
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    const uint64_t shape[] = {dataset->rows, dataset->features, dataset->classes};
    sha256_update(&hash, sizeof shape, (const uint8_t *)shape);
    sha256_update(&hash, dataset->rows * dataset->features * sizeof(float),
                  (const uint8_t *)dataset->values);
    if (dataset->labels)
        sha256_update(&hash, dataset->rows * sizeof(int32_t), (const uint8_t *)dataset->labels);
    for (size_t i = 0; dataset->class_names && i < dataset->classes; i++) {
        const char *name = dataset->class_names[i];
        sha256_update(&hash, strlen(name) + 1, (const uint8_t *)name);
    }
    uint8_t digest[SHA256_DIGEST_SIZE];
    fb_hash_finish(&nettle_sha256, &hash, digest);
    base16_encode_update(checksum, sizeof digest, digest);
    checksum[FB_CHECKSUM_SIZE - 1] = '\0';
}
