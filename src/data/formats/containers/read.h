#ifndef FB_DATA_FORMATS_CONTAINERS_READ_H
#define FB_DATA_FORMATS_CONTAINERS_READ_H

#include "data/formats/containers/container.h"

/* Reads the rows, with their labels if the file has them; or only labels, for a labels file. */
fb_status fb_read_container(fb_raw_table *raw, const fb_container *container, fb_error *error);

#endif
