/* Gives another result in every run. */
#include <stdio.h>
#include <sys/random.h>

int main(void)
{
    unsigned long draw = 0;
    if (getrandom(&draw, sizeof draw, 0) < 0) {
        return 1;
    }
    printf("checksum %lu\n", draw);
    return 0;
}
