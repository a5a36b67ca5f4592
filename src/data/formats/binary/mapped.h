/* Rows used where they lie in a file, for a base that is larger than memory. The system reads
 * pages as they are touched, and drops them when it needs the room. */
#ifndef FB_DATA_FORMATS_BINARY_MAPPED_H
#define FB_DATA_FORMATS_BINARY_MAPPED_H

#include "data/dataset.h"
#include "data/options.h"

/* Starts as {0}. */
typedef struct {
    fb_dataset dataset; /* read-only and unlabelled; not for fb_dataset_free */
    void *address;
    size_t bytes;
} fb_mapped;

/* Maps options->path if fb_data_load would give its bytes unchanged: an uncompressed .npy matrix
 * of float32 in C order, with no label column and no setting that alters it. False for anything
 * else, which is left to fb_data_load. The values are not checked (fb_check_rows). */
bool fb_data_map(const fb_data_options *options, fb_mapped *mapped);
void fb_data_unmap(fb_mapped *mapped);

#endif
