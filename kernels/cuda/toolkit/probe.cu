/* Built at configuration, to learn whether nvcc, its host compiler and its headers work together.
 */
#include <cub/version.cuh>
#include <vector>

__global__ void probe(int *threads)
{
    *threads = blockDim.x;
}

extern "C" void launch_probe(void)
{
    std::vector<int> threads(1);
    probe<<<1, 1>>>(threads.data());
}
