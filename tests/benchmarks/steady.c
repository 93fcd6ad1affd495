/* For sampler.py: a fixed chain of dependent operations on every thread. It uses no memory, so its
 * time varies little enough to show an overhead of one percent. */
#include <stdio.h>

int main(int argc, char **argv)
{
    double sum = 0;
#pragma omp parallel reduction(+ : sum)
    {
        double value = argc;
        for (long i = 0; i < 150000000; i++) {
            value = value * 0.999 + 1;
        }
        sum += value;
    }
    printf("%s: %g\n", argv[0], sum);
    return 0;
}
