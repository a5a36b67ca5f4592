#include "data/encode/marks.h"

#include "core/memory.h"
#include "data/refit.h"

#include <math.h>

static bool depends_on_other_rows(const fb_raw_table *raw)
{
    bool found = raw->imputed_values > 0;
    for (size_t j = 0; j < raw->width; j++)
        found |= raw->columns[j].role == FB_COLUMN_CATEGORY && !raw->columns[j].declared;
    return found;
}

fb_status fb_mark_values(const fb_raw_table *raw, fb_dataset *dataset, fb_error *error)
{
    if (raw->model || !depends_on_other_rows(raw))
        return FB_OK;
    uint8_t *mark = dataset->marks = fb_alloc(dataset->rows, dataset->features);
    if (!mark)
        return FB_OUT_OF_MEMORY(error);
    const float *value = dataset->values;
    for (size_t i = 0; i < raw->rows; i++) {
        for (size_t j = 0; j < raw->width; j++) {
            const fb_encoded_column *column = &dataset->encoding->columns[j];
            const int missing = isnan(*fb_raw_table_cell(raw, i, j)) ? FB_MARK_MISSING : 0;
            const int category =
                missing | FB_MARK_CATEGORY | (raw->columns[j].declared ? FB_MARK_DECLARED : 0);
            if (column->role == FB_COLUMN_NUMBER) {
                *mark++ = (uint8_t)missing;
                value++;
            }
            for (size_t c = 0; c < column->categories.count; c++)
                *mark++ = (uint8_t)(category | (c > 0 ? FB_MARK_FURTHER : 0) |
                                    (*value++ != 0 ? FB_MARK_CHOSEN : 0));
        }
    }
    return FB_OK;
}
