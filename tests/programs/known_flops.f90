! A stencil with 4 operations for each of 1024 x 64 points.
module grid
  implicit none
contains
  subroutine smooth(a, b, n, m)
    integer, intent(in) :: n, m
    real(8), intent(in) :: a(0:n + 1, 0:m + 1)
    real(8), intent(out) :: b(n, m)
    integer :: i, j
    !$omp parallel do private(i)
    do j = 1, m
      do i = 1, n
        b(i, j) = 0.3d0*(a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
      end do
    end do
  end subroutine
end module

program stencil
  use grid
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  allocate (a(0:1025, 0:65), b(1024, 64))
  a = 1.5d0
  call smooth(a, b, 1024, 64)
  print *, b(7, 9)
end program
