! Regions and barriers as Fortran writes them.
program constructs
  implicit none
  integer :: i, round, total
  real, allocatable :: a(:), b(:)
  allocate (a(1000), b(1000))
  total = 0
  do round = 1, 3
    !$omp parallel & ! @barriers
    !$omp private(i)
    !$omp do ! @static
    do i = 1, size(a)
      a(i) = i
    end do
    !$omp end do
    !$omp do
    do i = 1, size(a)
      b(i) = i
    end do
    !$omp end do nowait
    !$omp barrier ! @explicit
    !$OMP DO SCHEDULE(DYNAMIC) ! @dynamic
    do i = 1, size(a)
      a(i) = a(i) + b(i)
    end do
    !$omp single ! @single
    total = total + 1
    !$omp end single
    !$omp atomic
    total = total + 1
    !$omp end parallel
  end do
  print *, total, sum(a)
end program
