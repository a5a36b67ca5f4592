/* Decoding gives the same text wherever the file is cut into blocks. */
#include "support/support.h"

#include "core/parse/unicode.h"

#define BYTES(literal) ((fb_span){(literal), &(literal)[sizeof(literal) - 1]})

static fb_status decode_in_two(const char *encoding, fb_span bytes, size_t cut, fb_text *text)
{
    fb_decoder decoder;
    const char *middle = bytes.begin + cut;
    fb_status status = fb_decoder_open(&decoder, encoding, bytes, &test_error);
    if (status == FB_OK)
        status = fb_decode(&decoder, (fb_span){bytes.begin, middle}, false, text, &test_error);
    if (status == FB_OK)
        status = fb_decode(&decoder, (fb_span){middle, bytes.end}, true, text, &test_error);
    fb_decoder_close(&decoder);
    return status;
}

static void check_text(const char *encoding, fb_span bytes, const char *expected)
{
    for (size_t cut = 0; cut <= fb_span_length(bytes); cut++) {
        fb_text text = {0};
        assert_ok(decode_in_two(encoding, bytes, cut, &text));
        assert_string_equal(fb_text_string(&text), expected);
        fb_text_free(&text);
    }
}

static void the_default_reads_what_editors_save(void **state)
{
    (void)state;
    check_text("",
               BYTES("\xef\xbb\xbf"
                     "1,são\n2,日本\n"),
               "1,são\n2,日本\n");
    check_text("", BYTES("1,s\xe3o\n2,são\n3,\x81,\xe9"), "1,são\n2,são\n3,\xef\xbf\xbd,é");
    check_text("",
               BYTES("\x93"
                     "CAF\xc9\x94"),
               "“CAFÉ”");                                /* its end alone is valid UTF-8 */
    check_text("", BYTES("\xed\xa0\x80"), "í\xc2\xa0€"); /* a surrogate is not */
    check_text("", BYTES("\xff\xfes\0\xe3\0\x3d\xd8\0\xde"), "sã😀");
    check_text("auto", BYTES("\0s\0\xe3\0o"), "são");
}

static void a_named_encoding_is_obeyed(void **state)
{
    (void)state;
    check_text("cp1251", BYTES("1,\xe4\xe0\n"), "1,да\n");
    check_text("SHIFT_JIS", BYTES("\x93\xfa\x96\x7b"), "日本");
    check_text("utf-8", BYTES("\xef\xbb\xbfx"), "x");
}

static void faults_are_refused(void **state)
{
    (void)state;
    fb_text text = {0};
    assert_refused(decode_in_two("utf-8", BYTES("s\xe3o"), 0, &text), "not valid utf-8");
    assert_refused(decode_in_two("", BYTES("\xff\xfes\0o"), 0, &text), "truncated");
    assert_refused(decode_in_two("klingon", BYTES("x"), 0, &text), "iconv -l");
    fb_text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_reads_what_editors_save),
        cmocka_unit_test(a_named_encoding_is_obeyed),
        cmocka_unit_test(faults_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
