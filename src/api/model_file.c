#include "api/model_file.h"

#include "api/libopf.h"
#include "api/param_text.h"
#include "core/file.h"
#include "core/little_endian.h"
#include "core/memory.h"
#include "core/sha256.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* As in PNG, the odd bytes show up a transfer that changed line ends or dropped the high bit. */
static const char magic[] = "\x89"
                            "FBM\r\n\x1a\n";

enum { MAGIC_SIZE = sizeof magic - 1, FORMAT_VERSION = 1, LONGEST_PIPED_MODEL = 1 << 30 };

/* The words that follow the magic number. */
typedef struct {
    uint32_t version, rows, features;
    uint32_t method_length, params_length, encoding_length;
} file_header;

enum {
    HEADER_WORDS = sizeof(file_header) / FB_WORD,
    HEADER_SIZE = MAGIC_SIZE + sizeof(file_header)
};

enum { MOST_ARRAYS = 2 + FB_CODEC_ARRAYS };

/* Lists the model's arrays in the file's order, and returns how many there are. */
static size_t list_arrays(const fb_model *model, fb_word_array arrays[MOST_ARRAYS])
{
    const fb_trained *trained = &model->trained;
    const fb_model_codec *file = &trained->learner->predictor->file;
    arrays[0] =
        (fb_word_array){(void *)trained->rows.values, trained->rows.rows * trained->rows.features};
    arrays[1] = (fb_word_array){(void *)trained->labels, trained->rows.rows};
    return 2 + (file->list_arrays ? file->list_arrays(trained, arrays + 2) : 0);
}

/* Writes to a stream or to memory. With neither, it only counts. */
typedef struct {
    FILE *stream;
    uint8_t *memory;
    size_t length;
    fb_sha256 hash;
} hashing_writer;

static void write_bytes(hashing_writer *writer, const void *bytes, size_t length)
{
    fb_sha256_add(&writer->hash, bytes, length);
    if (writer->stream)
        fwrite(bytes, 1, length, writer->stream);
    if (writer->memory)
        memcpy(writer->memory + writer->length, bytes, length);
    writer->length += length;
}

static void write_words(hashing_writer *writer, const void *words, size_t count)
{
    if (!writer->stream && !writer->memory) {
        writer->length += count * FB_WORD;
        return;
    }
    uint32_t block[1 << 13];
    for (size_t done = 0; done < count; done += FB_COUNT(block)) {
        const size_t part = fb_min_size(count - done, FB_COUNT(block));
        fb_copy_words(block, (const char *)words + done * FB_WORD, part);
        write_bytes(writer, block, part * FB_WORD);
    }
}

static fb_status write_parts(const fb_model *model, const fb_text *params, const fb_text *encoding,
                             hashing_writer *writer, fb_error *error)
{
    const fb_matrix rows = model->trained.rows;
    const char *method = model->trained.method->info.name;
    if (params->failed || encoding->failed)
        return FB_OUT_OF_MEMORY(error);
    if (rows.features > UINT32_MAX || encoding->length > UINT32_MAX)
        return FB_FAIL(error, FB_INVALID, "the model has too many columns to be saved");
    const file_header header = {FORMAT_VERSION, rows.rows,      rows.features,
                                strlen(method), params->length, encoding->length};
    writer->hash = fb_sha256_start();
    write_bytes(writer, magic, MAGIC_SIZE);
    write_words(writer, &header, HEADER_WORDS);
    write_bytes(writer, method, header.method_length);
    write_bytes(writer, fb_text_string(params), header.params_length);
    write_bytes(writer, fb_text_string(encoding), header.encoding_length);
    fb_word_array arrays[MOST_ARRAYS];
    for (size_t i = 0, count = list_arrays(model, arrays); i < count; i++)
        write_words(writer, arrays[i].words, arrays[i].count);

    uint8_t digest[FB_SHA256_SIZE];
    fb_sha256_finish(&writer->hash, digest);
    write_bytes(writer, digest, sizeof digest);
    return FB_OK;
}

static fb_status write_model(const fb_model *model, hashing_writer *writer, fb_error *error)
{
    FB_TRY(fb_model_check_params(model, error));
    fb_text params = {0}, encoding = {0};
    fb_params_write_text(model->trained.method, &model->trained.params, &params);
    fb_encoding_serialize(model->encoding, &encoding);
    const fb_status status = write_parts(model, &params, &encoding, writer, error);
    fb_text_free(&params);
    fb_text_free(&encoding);
    return status;
}

fb_status fb_model_write(const fb_model *model, const char *path, fb_error *error)
{
    fb_output output;
    FB_TRY(fb_output_open(&output, path, error));
    const fb_status status = write_model(model, &(hashing_writer){.stream = output.stream}, error);
    if (status == FB_OK)
        return fb_output_commit(&output, error);
    fb_output_discard(&output);
    return status;
}

fb_status fb_model_serialize(const fb_model *model, void *bytes, size_t *length, fb_error *error)
{
    hashing_writer writer = {.memory = bytes};
    FB_TRY(write_model(model, &writer, error));
    *length = writer.length;
    return FB_OK;
}

/* The version is checked first, because a later format may have another checksum. */
static fb_status read_header(const uint8_t *bytes, size_t length, file_header *header,
                             fb_error *error)
{
    if (length < HEADER_SIZE + FB_SHA256_SIZE)
        return FB_FAIL(error, FB_INVALID, "the model is truncated; copy it again, or train anew");
    fb_copy_words(header, bytes + MAGIC_SIZE, HEADER_WORDS);
    if (header->version != FORMAT_VERSION)
        return FB_FAIL(error, FB_INVALID,
                       "the model has format version %" PRIu32 ", and forestbench " FB_VERSION
                       " reads version %d; upgrade, or train anew",
                       header->version, FORMAT_VERSION);
    fb_sha256 hash = fb_sha256_start();
    uint8_t digest[FB_SHA256_SIZE];
    fb_sha256_add(&hash, bytes, length - sizeof digest);
    fb_sha256_finish(&hash, digest);
    if (memcmp(digest, bytes + length - sizeof digest, sizeof digest) != 0)
        return FB_FAIL(error, FB_INVALID,
                       "the checksum does not match, so the model is damaged or truncated; copy "
                       "it again, or train anew");
    return FB_OK;
}

static fb_status read_method(const char *text, const file_header *header, const fb_method **method,
                             fb_params *params, fb_error *error)
{
    char *name = strndup(text, header->method_length);
    char *settings = strndup(text + header->method_length, header->params_length);
    fb_status status = name && settings ? FB_OK : FB_OUT_OF_MEMORY(error);
    if (status == FB_OK)
        status = fb_method_find(name, method, error);
    *params = fb_params_default();
    if (status == FB_OK)
        status = fb_params_read_saved(*method, params, settings, error);
    free(name);
    free(settings);
    return status;
}

static fb_status refuse_sizes(fb_error *error)
{
    return FB_FAIL(error, FB_INVALID, "the model's header does not agree with its length");
}

/* May leave a model to free when it fails. */
static fb_status parse_own_format(const uint8_t *bytes, size_t length, fb_model **model,
                                  fb_error *error)
{
    file_header header;
    FB_TRY(read_header(bytes, length, &header, error));
    const uint8_t *body = bytes + HEADER_SIZE;
    const size_t body_size = length - HEADER_SIZE - FB_SHA256_SIZE;
    const uint64_t encoding_start = (uint64_t)header.method_length + header.params_length;
    const uint64_t arrays_start = encoding_start + header.encoding_length;
    if (arrays_start > body_size || header.rows == 0)
        return refuse_sizes(error);

    const fb_method *method;
    fb_params params;
    FB_TRY(read_method((const char *)body, &header, &method, &params, error));
    const fb_learner *learner = fb_method_learner(method, &params);
    FB_TRY(fb_learner_check_predicts(learner, error));
    const fb_model_codec *file = &learner->predictor->file;
    const size_t row_size = ((size_t)header.features + 1 + file->words_per_row) * FB_WORD;
    size_t rows_size;
    if (__builtin_mul_overflow(header.rows, row_size, &rows_size) || rows_size > body_size ||
        rows_size + file->further_words * FB_WORD != body_size - arrays_start)
        return refuse_sizes(error);

    FB_TRY(fb_model_new(method, &params, header.rows, header.features, model, error));
    FB_TRY(fb_encoding_parse(body + encoding_start, header.encoding_length, &(*model)->encoding,
                             error));
    const uint8_t *words = body + arrays_start;
    fb_word_array arrays[MOST_ARRAYS];
    for (size_t i = 0, count = list_arrays(*model, arrays); i < count; i++) {
        fb_copy_words(arrays[i].words, words, arrays[i].count);
        words += arrays[i].count * FB_WORD;
    }
    return fb_model_complete(*model, error);
}

fb_status fb_model_parse(const void *bytes, size_t length, fb_model **model, fb_error *error)
{
    *model = NULL;
    fb_status status;
    if (length >= MAGIC_SIZE && memcmp(bytes, magic, MAGIC_SIZE) == 0)
        status = parse_own_format(bytes, length, model, error);
    else if (fb_libopf_model_recognised(bytes, length))
        status = fb_libopf_model_parse(bytes, length, model, error);
    else
        status = FB_FAIL(error, FB_INVALID,
                         "this is no model: expected a file from `forestbench train`, or the "
                         "classifier.opf of LibOPF's opf_train");
    if (status != FB_OK) {
        fb_model_free(*model);
        *model = NULL;
    }
    return status;
}

fb_status fb_model_read(const char *path, fb_model **model, fb_error *error)
{
    *model = NULL;
    struct stat info;
    const bool regular = stat(path, &info) == 0 && S_ISREG(info.st_mode);
    fb_text contents = {0};
    fb_status status =
        fb_file_read(path, regular ? SIZE_MAX : LONGEST_PIPED_MODEL, &contents, error);
    if (status == FB_OK) {
        status = fb_model_parse(fb_text_string(&contents), contents.length, model, error);
        if (status != FB_OK)
            fb_error_prefix(error, "%s", path);
    }
    fb_text_free(&contents);
    return status;
}
