/* Chooses how to make a kNN graph. */
#include "cuda/graph/graph.cuh"

#include "cuda/graph/axes.cuh"
#include "cuda/graph/mirrored.cuh"
#include "cuda/graph/ordered.cuh"

namespace fb
{
namespace
{

/* Below this, to order the rows costs about as much as it saves. */
constexpr size_t LEAST_ORDERED = 120000;

/* What a graph may take, so that the peak stays under three times the data, 400 bytes a row and
 * a gigabyte. The rows, their rounded copy and a tree's lists have had their part. */
size_t spare_bytes(const Index &index)
{
    const size_t allowed = index.rows.rows * (8 * index.features + 400) + 900000000;
    const size_t used =
        index.rows.rows * (2 * index.steps * STEP + index.list_length * sizeof(Key) + 24);
    return allowed - used;
}

bool may_order(const Index &index, uint32_t k)
{
    if (index.features > MOST_ORDERED_FEATURES || k > MOST_ORDERED_K)
        return false;
    return index.staging == Staging::CHOOSE ? index.count >= LEAST_ORDERED
                                            : index.staging != Staging::NONE;
}

bool answer_by_filter(Search &search, const Question &question, fb_share share)
{
    const Index &index = search.index;
    if (!may_order(index, question.k))
        return answer_symmetrically(search, question, share, spare_bytes(index));
    phase("order");
    const Buffer<float> covariance = find_covariance(index);
    /* With the variance spread evenly over many features, no axes stand out, and no box excludes.
     */
    const bool even =
        index.staging == Staging::CHOOSE &&
        effective_features(covariance, index.features) > fmax(24, 0.6 * double(index.features));
    if (even && answer_symmetrically(search, question, share, spare_bytes(index)))
        return true;
    /* The whole graph is a valid answer for any share. */
    return answer_in_order(search, question, covariance, spare_bytes(index));
}

} // namespace

void find_graph(Search &search, uint32_t k, fb_share share, Key *answers)
{
    const Index &index = search.index;
    const Question question = {k, true, answers};
    phase("search");
    for_each(index.rows.rows * k, [=] __device__(size_t i) { answers[i] = NO_KEY; });
    const bool filters = index.start == Start::GUESSED || index.start == Start::SURE;
    if (filters && answer_by_filter(search, question, share))
        return;
    const bool measures_all = index.start == Start::UNFILTERED && index.regions.rows.size() == 0;
    if (measures_all && share.count == 1 && answer_mirrored(search, question, spare_bytes(index)))
        return;
    /* Shares that deal out rows cannot complete one that deals out pairs, so any doubt means all.
     */
    const bool agreed = !filters || !may_order(index, k);
    const size_t first = agreed ? index.count * share.index / share.count : 0;
    const size_t end = agreed ? index.count * (share.index + 1) / share.count : index.count;
    answer(search, question, nullptr, index.columns().part(first, end - first));
}

} // namespace fb
