#ifndef FB_DATA_IO_CHECKSUM_H
#define FB_DATA_IO_CHECKSUM_H

#include "data/dataset.h"

enum { FB_CHECKSUM_SIZE = 65 };

/* SHA-256, in hexadecimal, of the shape, the values' bits, the labels and the class names. The
 * file's format and compression do not enter into it. */
void fb_dataset_checksum(const fb_dataset *dataset, char checksum[FB_CHECKSUM_SIZE]);

#endif
