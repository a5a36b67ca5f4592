/* Our SHA-256 against nettle's, with and without the processor's instructions. */
#include "support/support.h"

#include "core/hash.h"
#include "core/sha256.h"

static void compare(const uint8_t *bytes, size_t length, size_t cut, bool accelerated)
{
    uint8_t ours[FB_SHA256_SIZE], expected[SHA256_DIGEST_SIZE];
    struct sha256_ctx reference;
    sha256_init(&reference);
    sha256_update(&reference, length, bytes);
    fb_hash_finish(&nettle_sha256, &reference, expected);

    fb_sha256 hash = fb_sha256_start();
    hash.accelerated &= accelerated;
    fb_sha256_add(&hash, bytes, cut);
    fb_sha256_add(&hash, bytes + cut, length - cut);
    fb_sha256_finish(&hash, ours);
    assert_memory_equal(ours, expected, sizeof ours);
}

static void every_length_and_cut_agrees_with_nettle(void **state)
{
    (void)state;
    uint8_t bytes[300];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(i * i * 167 + i / 3);
    for (size_t length = 0; length <= sizeof bytes; length++) {
        for (size_t cut = 0; cut <= length; cut += 7) {
            compare(bytes, length, cut, false);
            compare(bytes, length, cut, true);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_length_and_cut_agrees_with_nettle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
