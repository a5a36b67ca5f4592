/* One XML file of a workbook, read element by element through libxml2. */
#ifndef FB_DATA_FORMATS_CONTAINERS_XLSX_PART_H
#define FB_DATA_FORMATS_CONTAINERS_XLSX_PART_H

#include "data/table/raw_table.h"

typedef struct fb_xml_part fb_xml_part;

/* Called at the start of each element, with its name without a prefix. */
typedef fb_status (*fb_xml_visit)(void *state, fb_xml_part *part, const char *element,
                                  fb_error *error);

fb_status fb_xml_walk(const char *archive, const char *member, fb_xml_visit visit, void *state,
                      fb_error *error);

/* The element's attribute of that name, whatever its prefix; "" if it has none. It is valid until
 * the next call. */
const char *fb_xml_attribute(fb_xml_part *part, const char *name);

/* Has the element's text appended to `text`, by the time of the next visit or the walk's end. */
void fb_xml_collect(fb_xml_part *part, fb_text *text);

/* Passes over what the element holds. */
void fb_xml_skip(fb_xml_part *part);

/* How much of the XML has been read. */
size_t fb_xml_bytes(const fb_xml_part *part);

#endif
