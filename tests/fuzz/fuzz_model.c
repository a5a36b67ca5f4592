/* Any model file, ours or LibOPF's, is refused with a message or gives classes that exist. Each
 * input is also tried with a good checksum, or nothing behind that check would ever be reached. */
#include "api/model_file.h"
#include "core/hash.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static void predict(fb_model *model)
{
    const fb_matrix query = {model->values, 1, model->trained.rows.features};
    int32_t class_number;
    float cost, margin;
    fb_predictions predictions = {&class_number, &cost, &margin, NULL};
    fb_context context = {0};
    fb_error error;
    if (!fb_trained_can(&model->trained, FB_HAS_FOREST)) {
        /* A forest's time depends on its parameters, and not on the size of the file. */
        fuzz_require(fb_model_choose(model, "knn-mpi", &error) == FB_OK);
        predictions.costs = predictions.margins = NULL;
    }
    if (fb_model_restore(model, &context, &error) == FB_OK &&
        fb_model_predict(model, query, predictions, &context, &error) == FB_OK)
        fuzz_require(class_number >= 0 && (size_t)class_number < fb_model_classes(model));
    fb_context_close(&context);
}

static void try_model(const uint8_t *data, size_t size)
{
    fb_model *model;
    fb_error error = {0};
    if (fb_model_parse(data, size, &model, &error) != FB_OK) {
        fuzz_require(error.status == FB_INVALID && *error.message);
        return;
    }
    if (!model->trained.method->info.gpu)
        predict(model);
    fb_model_free(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_model(data, size);
    if (size <= SHA256_DIGEST_SIZE)
        return 0;
    const size_t body = size - SHA256_DIGEST_SIZE;
    uint8_t *signed_copy = malloc(size);
    fuzz_require(signed_copy);
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, body, memcpy(signed_copy, data, body));
    fb_hash_finish(&nettle_sha256, &hash, signed_copy + body);
    try_model(signed_copy, size);
    free(signed_copy);
    return 0;
}
