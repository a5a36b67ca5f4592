/* Which of a file's arrays are the rows, and which the labels. */
#ifndef FB_DATA_FORMATS_CONTAINERS_CHOOSE_H
#define FB_DATA_FORMATS_CONTAINERS_CHOOSE_H

#include "data/formats/containers/container.h"

/* The one that `variable` names, the only matrix, or the one with a usual name. */
fb_status fb_choose_rows(const fb_raw_table *raw, const fb_container *container,
                         const fb_array **rows, fb_error *error);

/* The vector with an entry for each of `count` rows, preferring a usual name. `rows` is their
 * array, or NULL if it is in another file. Returns how many there are to choose from. */
size_t fb_choose_labels(const fb_container *container, const fb_array *rows, size_t count,
                        const fb_array **labels);

/* Where none fits: an array that is named as the labels of `rows` all the same, or NULL. */
const fb_array *fb_find_unfit_labels(const fb_container *container, const fb_array *rows);

/* NULL if there is none of that name. */
const fb_array *fb_find_array(const fb_container *container, const char *name);

/* Such as y, gnd or train_labels. */
bool fb_is_label_array(const fb_array *array);

/* Whether the array is one label for each of `count` rows, as a vector or as a scene's map. */
bool fb_array_labels(const fb_array *array, const fb_array *rows, size_t count);

/* "X (45 x 4), y (45 x 1)", cut short if need be. */
typedef struct {
    char text[400];
} fb_array_list;

fb_array_list fb_list_arrays(const fb_container *container);

#endif
