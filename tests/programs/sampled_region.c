/* Two threads that each spend 0.3 s of CPU time in one region. */
#include <stdio.h>
#include <time.h>

int main(void)
{
    double sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    for (struct timespec used = {0}; used.tv_sec == 0 && used.tv_nsec < 300000000;) {
        for (int i = 1; i < 200000; i++) {
            sum += 1.0 / i;
        }
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    printf("%g\n", sum);
    return 0;
}
