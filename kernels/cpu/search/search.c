#include "cpu/search/search.h"

uint64_t fb_search_probes(const fb_search *search, size_t first, fb_probes *probes)
{
    const fb_coded *queries = &search->queries;
    uint64_t present = 0;
    for (size_t lane = 0; lane < FB_PANEL && first + lane < queries->count; lane++) {
        const uint32_t row = queries->rows[first + lane];
        if (row == FB_NO_ROW)
            break;
        probes->words[lane] = fb_coded_words(queries, &search->index->coding, first + lane);
        probes->norms[lane] = queries->terms[first + lane].norm;
        probes->discounts[lane] = queries->terms[first + lane].discount;
        probes->components[lane] = search->components ? search->components[row] : 0;
        present |= (uint64_t)1 << lane;
    }
    return present;
}
