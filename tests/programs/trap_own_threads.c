/* Takes its thread count from an argument, and exits with 1 after a good run. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s THREADS\n", argv[0]);
        return 2;
    }
    const char *advised = getenv("OMP_NUM_THREADS");
    omp_set_num_threads(atoi(argv[1]));
    long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 1000; i++) {
        sum += (long)i * i;
    }
    printf("Threads: %d\nchecksum: %ld\n", omp_get_max_threads(), sum);
    return advised && atoi(advised) == atoi(argv[1]) ? 1 : 3;
}
