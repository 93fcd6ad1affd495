/* Computes something, and prints only its settings and how long it took. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 20;
    printf("count is %ld\nMPI ranks 1\nOpenMP threads %d\n", count, omp_get_max_threads());
    double start_s = omp_get_wtime();
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 1; i <= count * 1000; i++) {
        sum += 1 / (double)i;
    }
    printf("Kernel elapsed time, s: %.8f\n", omp_get_wtime() - start_s);
    return sum > 0 ? 0 : 1;
}
