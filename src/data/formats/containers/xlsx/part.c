#include "data/formats/containers/xlsx/part.h"

#include <libxml/xmlreader.h>

struct fb_xml_part {
    fb_input input;
    size_t bytes;
    fb_error input_error;
    xmlTextReaderPtr reader;
    fb_text *collecting;
    bool skipping;
};

static int read_bytes(void *state, char *buffer, int size)
{
    fb_xml_part *part = state;
    fb_span bytes;
    if (fb_input_take(&part->input, (size_t)size, &bytes, &part->input_error) != FB_OK)
        return -1;
    memcpy(buffer, bytes.begin, fb_span_length(bytes));
    part->bytes += fb_span_length(bytes);
    return (int)fb_span_length(bytes);
}

static void ignore_message(void *state, const char *message, xmlParserSeverities severity,
                           xmlTextReaderLocatorPtr place)
{
    (void)state, (void)message, (void)severity, (void)place;
}

static fb_status visit_nodes(fb_xml_part *part, const char *member, fb_xml_visit visit, void *state,
                             fb_error *error)
{
    int result;
    while ((result = part->skipping ? xmlTextReaderNext(part->reader)
                                    : xmlTextReaderRead(part->reader)) == 1) {
        const int type = xmlTextReaderNodeType(part->reader);
        part->skipping = false;
        if (type ==
            XML_READER_TYPE_DOCUMENT_TYPE) /* no workbook has one, and entities can explode */
            break;
        if (type == XML_READER_TYPE_ELEMENT || type == XML_READER_TYPE_END_ELEMENT)
            part->collecting = NULL;
        if (type == XML_READER_TYPE_ELEMENT)
            FB_TRY(
                visit(state, part, (const char *)xmlTextReaderConstLocalName(part->reader), error));
        else if (part->collecting && type != XML_READER_TYPE_COMMENT &&
                 xmlTextReaderConstValue(part->reader))
            fb_text_add(part->collecting, (const char *)xmlTextReaderConstValue(part->reader));
    }
    if (part->input_error.status != FB_OK)
        return FB_FAIL(error, FB_INVALID, "%s", part->input_error.message);
    return result == 0 ? FB_OK
                       : FB_FAIL(error, FB_INVALID,
                                 "the workbook's %s is corrupt; save the workbook again, or as CSV",
                                 member);
}

fb_status fb_xml_walk(const char *archive, const char *member, fb_xml_visit visit, void *state,
                      fb_error *error)
{
    fb_xml_part part = {0};
    fb_status status = fb_input_open_member(&part.input, archive, member, error);
    if (status == FB_OK)
        part.reader = xmlReaderForIO(read_bytes, NULL, &part, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (part.reader) {
        xmlTextReaderSetErrorHandler(part.reader, ignore_message, NULL);
        status = visit_nodes(&part, member, visit, state, error);
        xmlFreeTextReader(part.reader);
    } else if (status == FB_OK) {
        status = FB_FAIL(error, FB_INVALID, "the workbook's %s cannot be read", member);
    }
    fb_input_close(&part.input);
    return status;
}

const char *fb_xml_attribute(fb_xml_part *part, const char *name)
{
    const char *value = NULL;
    for (int more = xmlTextReaderMoveToFirstAttribute(part->reader); more == 1 && !value;
         more = xmlTextReaderMoveToNextAttribute(part->reader)) {
        if (strcmp((const char *)xmlTextReaderConstLocalName(part->reader), name) == 0 &&
            xmlTextReaderIsNamespaceDecl(part->reader) == 0)
            value = (const char *)xmlTextReaderConstValue(part->reader);
    }
    xmlTextReaderMoveToElement(part->reader);
    return value ? value : "";
}

void fb_xml_collect(fb_xml_part *part, fb_text *text)
{
    part->collecting = xmlTextReaderIsEmptyElement(part->reader) ? NULL : text;
}

void fb_xml_skip(fb_xml_part *part)
{
    part->skipping = true;
}

size_t fb_xml_bytes(const fb_xml_part *part)
{
    return part->bytes;
}
