/* An encoding that parses serialises to the same bytes, and is safe to read queries with. */
#include "data/encoding.h"
#include "data/sources/load.h"
#include "fuzz.h"

#include <string.h>

static void query(const fb_encoding *encoding, const char *text)
{
    fb_data_options options = fb_data_options_default();
    fb_dataset queries;
    fb_data_set(&options, "path", fuzz_file((const uint8_t *)text, strlen(text)), NULL);
    if (fb_data_load_queries(&options, encoding, &queries, NULL) == FB_OK)
        fuzz_require(queries.features == encoding->features);
    fb_dataset_free(&queries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fb_encoding *encoding;
    fb_error error;
    if (fb_encoding_parse(data, size, &encoding, &error) != FB_OK)
        return 0;
    fb_text bytes = {0};
    fb_encoding_serialize(encoding, &bytes);
    fuzz_require(bytes.length == size && memcmp(bytes.data, data, size) == 0);
    query(encoding, "x,c,y\n1,a,p\n?,?,q\n");
    query(encoding, "1,a\n");
    query(encoding, "p 1:2\n");
    fb_text_free(&bytes);
    fb_encoding_free(encoding);
    return 0;
}
