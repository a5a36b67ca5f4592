/* Built at configuration, to learn whether nvcc, its host compiler and its headers work together.
 */
#include <cub/version.cuh>
#include <omp.h>
#include <vector>

__global__ void probe(int *threads)
{
    *threads = blockDim.x;
}

extern "C" void launch_probe(void)
{
    std::vector<int> threads(omp_get_max_threads());
    probe<<<1, 1>>>(threads.data());
}
