/* The rows are taken in parts. Each part searches itself and the parts before it, and offers its
 * rows to those earlier ones whose lists they would enter. The columns are shuffled, so a part
 * offers a row about k entries at most. */
#include "cuda/graph/mirrored.cuh"

#include "cuda/tiles/unfiltered.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr size_t PARTS = 16, LEAST_PART = 2048;

/* A row that was offered more than it can store goes to `left`, once, and wants nothing more. */
void accept_offers(Question question, RowSet columns, Offers offers, RowList::Target left)
{
    /* A warp a row. */
    for_each(32 * offers.columns, [=] __device__(size_t thread) {
        const size_t column = thread / 32, lane = thread % 32;
        const uint32_t count = offers.counts[column], k = question.k;
        Key *slots = offers.keys + column * offers.stride;
        Key *list = question.answers + size_t(columns.rows[column]) * k;
        __syncwarp();
        if (count > offers.capacity && lane == 0) {
            left.add(columns.rows[column]);
            list[k - 1] = 0;
        } else if (count > 0 && count <= offers.capacity) {
            for (size_t i = lane; i < k; i += 32)
                slots[count + i] = list[i];
            __syncwarp();
            write_least(slots, count + k, list, k);
        }
        offers.counts[column] = 0;
    });
}

} // namespace

bool answer_mirrored(Search &search, const Question &question, size_t most_bytes)
{
    const Index &index = search.index;
    const RowSet all = index.columns();
    const size_t part =
        round_up(std::max({all.count / PARTS + 1, LEAST_PART, 4 * size_t(question.k)}), TILE);
    const uint32_t capacity = 3 * question.k + 16, stride = capacity + question.k;
    const size_t bytes = all.count * stride * sizeof(Key);
    if (all.count < 2 * part || bytes > most_bytes || available_up_to(2 * bytes) < 2 * bytes)
        return false;
    phase("unfiltered");
    search.note(Route::MIRRORED);
    const Buffer<Key> keys(all.count * stride);
    Buffer<uint32_t> counts(all.count);
    counts.fill_bytes(0);
    const RowList left(all.count);
    for (size_t first = 0; first < all.count; first += part) {
        const Offers offers = {first, keys.data(), counts.data(), capacity, stride};
        search_and_offer(index, question, all.part(first, part), all.part(0, first + part), offers);
        accept_offers(question, all, offers, left.target());
    }
    answer(search, question, nullptr, left.read(index.values));
    return true;
}

} // namespace fb
