/* One thread a query goes down the tree, the better child first. A node's key is no greater than
 * that of any row in it, so a node that cannot beat the list is skipped, ties and all. So is one
 * whose rows all lie in the barred group (Prokopenko, Sao and Lebrun-Grandie, 2022). Each thread's
 * list is in shared memory, and a k above 32 takes one pass per 32. */
#include "cuda/tree/tree.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr uint32_t THREADS = 128, LONGEST_LIST = 32, DEEPEST = 32;

struct Job {
    Question question;
    RowSet queries;
    const uint32_t *rows; /* by column */
    uint32_t count, features, units, leaves;
    const float4 *points, *corners;
    const uint32_t *least_rows;
    const uint32_t *node_groups, *column_groups; /* if the question has groups */
    const uint32_t *least_ranks, *ranked_rows;   /* if it has costs */
    uint32_t done, wanted;                       /* answers of earlier passes, and of this one */
};

/* The query is in registers if it has UNITS float4s; with 0, it may have any number. */
template <fb_metric_id METRIC, uint32_t UNITS>
class Descent
{
  public:
    __device__ Descent(const Job &job, uint32_t query, Key *list)
        : job_(job), question_(job.question), query_(query), list_(list),
          values_(job.queries.values + size_t(query) * job.features),
          answers_(job.question.answers + size_t(query) * job.question.k + job.done),
          barred_(job.question.groups ? job.question.barred[query] : 0),
          own_cost_(job.question.own_cost(query)), start_(job.done ? answers_[-1] + 1 : 0)
    {
#pragma unroll
        for (uint32_t f = 0; f != 4 * UNITS; f++)
            held_[f] = f < job.features ? values_[f] : 0;
        for (uint32_t i = 0; i < job.wanted; i++)
            list[i * THREADS] = NO_KEY;
        read_bound();
    }

    __device__ void run()
    {
        uint32_t nodes[DEEPEST], waiting = 0;
        Key keys[DEEPEST];
        for (uint32_t node = 1; node != 0;) {
            while (node != 0 && node < job_.leaves) {
                const Key left = node_key(2 * node), right = node_key(2 * node + 1);
                const uint32_t better = 2 * node + (right < left);
                if (is_wanted(max(left, right))) {
                    nodes[waiting] = better ^ 1;
                    keys[waiting++] = max(left, right);
                }
                node = is_wanted(min(left, right)) ? better : 0;
            }
            if (node != 0)
                take_leaf(node - job_.leaves);
            for (node = 0; node == 0 && waiting > 0;) {
                waiting--;
                node = is_wanted(keys[waiting]) ? nodes[waiting] : 0;
            }
        }
        for (uint32_t i = 0; i < job_.wanted; i++)
            answers_[i] = list_[i * THREADS];
        if (floor_ <= key_distance(worst_) && floor_ < INFINITY)
            answers_[0] = make_key(floor_, FB_NO_ROW);
    }

  private:
    /* The formula, to the point nearest to the query between `low` and `high`. */
    template <bool BOX>
    __device__ __forceinline__ float measure(const float4 *low, const float4 *high) const
    {
        float sum = 0;
#pragma unroll
        for (uint32_t unit = 0; unit < (UNITS ? UNITS : job_.units); unit++) {
            const float4 a = low[unit], b = BOX ? high[unit] : a;
            const float least[] = {a.x, a.y, a.z, a.w}, most[] = {b.x, b.y, b.z, b.w};
#pragma unroll
            for (uint32_t i = 0; i < 4; i++) {
                const uint32_t f = 4 * unit + i;
                const float own = UNITS ? held_[f] : f < job_.features ? values_[f] : 0;
                const float other = BOX ? fminf(fmaxf(own, least[i]), most[i]) : least[i];
                sum = fb_add(METRIC, sum, {own, 0}, {other, 0});
            }
        }
        return sum;
    }

    __device__ __forceinline__ Key node_key(uint32_t node) const
    {
        const uint32_t row = job_.least_rows[node];
        if (row == FB_NO_ROW || (job_.node_groups && job_.node_groups[node] == barred_))
            return NO_KEY;
        const float4 *low = job_.corners + 2 * size_t(node) * job_.units;
        const float distance = measure<true>(low, low + job_.units);
        if (!question_.costs)
            return make_key(distance, row);
        const uint32_t rank = job_.least_ranks[node];
        const float cost = fmaxf(question_.costs[job_.ranked_rows[rank]], own_cost_);
        return make_key(fmaxf(distance, cost), question_.ranks ? rank : row);
    }

    /* What only the bound excludes leaves a floor under the answer. */
    __device__ __forceinline__ bool is_wanted(Key key)
    {
        if (key >= worst_)
            return false;
        if (key_distance(key) <= bound_)
            return true;
        floor_ = fminf(floor_, key_distance(key));
        return false;
    }

    __device__ __forceinline__ void read_bound()
    {
        if (question_.bounds)
            bound_ = static_cast<volatile float *>(question_.bounds)[barred_];
    }

    __device__ __forceinline__ void take_leaf(uint32_t leaf)
    {
        const Key before = worst_;
        for (uint32_t c = leaf * LEAF_ROWS; c < min((leaf + 1) * LEAF_ROWS, job_.count); c++) {
            if (job_.column_groups && job_.column_groups[c] == barred_)
                continue;
            const float distance = measure<false>(job_.points + size_t(c) * job_.units, nullptr);
            if (distance > key_distance(worst_))
                continue;
            const Key key = question_.key(query_, job_.rows[c], distance);
            if (key >= worst_ || key < start_)
                continue;
            uint32_t place = job_.wanted - 1;
            for (; place > 0 && list_[(place - 1) * THREADS] > key; place--)
                list_[place * THREADS] = list_[(place - 1) * THREADS];
            list_[place * THREADS] = key;
            worst_ = list_[(job_.wanted - 1) * THREADS];
        }
        if (question_.bounds && worst_ != before && key_distance(worst_) < bound_) {
            lower_to(&question_.bounds[barred_], key_distance(worst_));
            read_bound();
        }
    }

    const Job &job_;
    const Question &question_;
    const uint32_t query_;
    Key *const list_;
    const float *const values_;
    Key *const answers_;
    const uint32_t barred_;
    const float own_cost_;
    const Key start_;
    float held_[UNITS ? 4 * UNITS : 1];
    Key worst_ = NO_KEY;
    float bound_ = INFINITY, floor_ = INFINITY;
};

template <fb_metric_id METRIC, uint32_t UNITS>
__global__ void __launch_bounds__(THREADS) descend_kernel(const Job job)
{
    extern __shared__ Key lists[];
    const size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x;
    if (i < job.queries.count)
        Descent<METRIC, UNITS>(job, job.queries.rows[i], lists + threadIdx.x).run();
}

void descend(const Index &index, const Job &job)
{
    with_metric<FB_BOUND_BOX>(index.metric, [&](auto metric) {
        const auto kernel = job.units == 1   ? descend_kernel<metric(), 1>
                            : job.units == 2 ? descend_kernel<metric(), 2>
                                             : descend_kernel<metric(), 0>;
        launch(kernel, divide_up(job.queries.count, THREADS), THREADS,
               job.wanted * THREADS * sizeof(Key), job);
    });
}

} // namespace

void search_tree(const Index &index, const Question &question, const Costs *costs, RowSet queries)
{
    constexpr size_t QUERY_OPERATIONS = 1 << 18; /* on the high side */
    const Tree &tree = index.tree;
    Job job = {};
    job.question = question;
    job.rows = index.kept.data();
    job.count = uint32_t(index.count);
    job.features = uint32_t(index.features);
    job.units = uint32_t(tree.units);
    job.leaves = uint32_t(tree.leaves);
    job.points = tree.points.data();
    job.corners = tree.corners.data();
    job.least_rows = tree.least_rows.data();
    Buffer<uint32_t> groups;
    if (question.groups) {
        groups = groups_by_node(index, question.groups);
        job.node_groups = groups.data();
        job.column_groups = groups.data() + 2 * tree.leaves;
    }
    if (costs) {
        job.least_ranks = costs->least_ranks.data();
        job.ranked_rows = costs->ranked_rows.data();
    }
    const size_t batch = launch_limit(queries.count, QUERY_OPERATIONS);
    for (size_t first = 0; first < queries.count; first += batch) {
        job.queries = queries.part(first, batch);
        for (job.done = 0; job.done < question.k; job.done += LONGEST_LIST) {
            job.wanted = std::min(question.k - job.done, LONGEST_LIST);
            descend(index, job);
        }
    }
}

} // namespace fb
