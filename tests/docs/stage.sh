#!/bin/sh
# Usage: stage.sh WORK BIN
# Fills WORK with small programs under the names that the manual uses, and BIN with stand-ins for
# the tools that it names and a test cannot have.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)

script() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

cd "$2"
cp "$root/tests/docs/shorten.sh" ovadvise
# shellcheck disable=SC2016 # the stand-ins expand these
{
    script ssh 'shift; exec "$@"'
    script h5diff 'cmp "$3" "$4"'
    script armclang '[ "$1" != --version ] || exec echo "Arm Toolchain for Linux 22.1.0 clang version 22.1.0"
exec clang-19 "$@"'
    for tool in sbatch squeue scancel srun; do
        script $tool 'echo "a dry run called $0" >&2; exit 1'
    done
}

cd "$1"
mkdir -p build docs/examples include src maqao_experiment/shared/lprof_npsu_run_0
cp "$2/ovadvise" build/
cp -r "$root/kernels" .
# Fewer steps keep the walk-through's runs short.
sed 's/) : 1000;/) : 80;/' "$root/docs/examples/cooling.c" >docs/examples/cooling.c

cat >main.c <<'END'
#include <stdio.h>

int main(void)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 1; i < 1000000; i++) {
        sum += 1.0 / i;
    }
    printf("sum %.6f\n", sum);
    return 0;
}
END
for name in main.cpp old.c new.c kernel.c src/main.cc "$(printf 'two\nlines.c')"; do
    cp main.c "$name"
done
gcc -O2 -g -fopenmp main.c -o app
echo 1 | tee in.dat out.h5 >reference.h5

cat >solver.c <<'END'
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        puts("sum 14.392726");
    }
    return MPI_Finalize();
}
END
cat >src/solver.f90 <<'END'
program solver
  use mpi
  integer :: error
  call MPI_Init(error)
  print *, 'sum', 14.392726
  call MPI_Finalize(error)
end program
END

# shellcheck disable=SC2016 # make expands these
printf 'CFLAGS = -O2\napp src/app: main.c\n\t$(CC) $(CFLAGS) -fopenmp main.c -o $@\n' >Makefile
script configure 'echo ".DEFAULT_GOAL = src/app" >>Makefile'
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(app C)
add_executable(app main.c)
target_compile_options(app PRIVATE -fopenmp)
target_link_options(app PRIVATE -fopenmp)
END
echo '[{"directory": ".", "file": "kernel.c", "command": "cc -c kernel.c"}]' >compile_commands.json

printf '%%%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1.5\n2 2 2.5\n' >matrix.mtx
printf 'Name;Coverage (%%);Time (s)\nsolve;100;8\n' >functions.txt
cat >maqao_experiment/shared/lprof_npsu_run_0/lprof_functions.csv <<'END'
function_id;module;function_name;inc_time_p;inc_time_s;exc_time_p;exc_time_s;
1;app;solve;100;9;100;9;
END
