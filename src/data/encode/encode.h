/* From a reader's raw table to features: rows are checked and dropped, an encoding is fitted unless
 * a model brings one, and the encoding is applied. */
#ifndef FB_DATA_ENCODE_ENCODE_H
#define FB_DATA_ENCODE_ENCODE_H

#include "data/table/raw_table.h"

/* Makes the data set, and for training rows its encoding. It takes the raw table's arrays. */
fb_status fb_raw_table_encode(fb_raw_table *raw, fb_dataset *dataset, fb_error *error);

#endif
