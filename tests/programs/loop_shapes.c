/* Loops whose shape and lines tests/binary/test_loops.c knows. Never run. */

void consume(int value);

void nest(int n, double *restrict a, const double *restrict b)
{
    for (int i = 0; i < n; i++) {
        consume(i);
        for (int j = 0; j < n; j++) {
            a[j] += 3 * b[j];
        }
    }
}

void shared(int n, double *a)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 1; j < n; j++) {
            a[i] = a[i] * a[j] + 1;
        }
        consume(i);
    }
}

void unrolled_inside(int n, double *a)
{
    for (int i = 0; i < n; i++) {
        consume(i);
        for (int k = 0; k < 3; k++) {
            a[k] = a[k] * a[k + 1] + a[k + 7];
        }
    }
}

/* Every way round the loop goes through the table. */
void interpret(const int *code, volatile int *state)
{
    while (1) {
        switch (*code++) {
        case 0:
            state[0] += 3;
            break;
        case 1:
            state[1] *= 5;
            break;
        case 2:
            state[2] -= state[1];
            break;
        case 3:
            state[3] ^= 9;
            break;
        case 4:
            state[4] = state[2];
            break;
        case 5:
            consume(state[5]);
            break;
        default:
            return;
        }
    }
}

void two_entries(int n, volatile int *state)
{
    if (n & 1) {
        goto middle;
    }
    while (*state < n) {
        consume(1);
    middle:
        consume(*state);
    }
}
