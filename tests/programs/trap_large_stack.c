/* Keeps 64 MB on the stack, eight times the usual limit. */
#include <stdio.h>

int main(void)
{
    volatile char grid[64 << 20];
    long sum = 0;
    for (long i = sizeof grid - 1; i >= 0; i -= 4096) {
        grid[i] = (char)(i % 7);
        sum += grid[i];
    }
    printf("sum = %ld\n", sum);
    return 0;
}
