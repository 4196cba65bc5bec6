! A module's work array, an exact sum and the place of the first maximum, through array descriptors.
! RUN: %same --threads=2,3 --specpar-scheme=inspect %s | FileCheck %s
! CHECK-DAG: threads=2 function=smooth {{.*}} calls=2 parallel_calls=2
module kernels
  implicit none
  real(8) :: work(32)
contains
  subroutine smooth(a, total, place) bind(c)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(out) :: total
    integer, intent(out) :: place
    real(8) :: s, best
    integer :: i, j, m
    m = size(a, 1)
    total = 0
    best = -1
    place = 0
    do i = 1, size(a, 2)
      do j = 1, m
        work(j) = a(j, i) / (1 + a(j, i)**2)
      end do
      s = 0
      do j = 1, m
        a(j, i) = work(j) + work(m + 1 - j) / 3
        s = s + a(j, i)
      end do
      total = total + s
      place = merge(i, place, s > best)
      best = merge(s, best, s > best)
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8) :: a(32, 900), total
  integer :: i, place
  a = reshape([(mod(i * 37, 101) / 7d0, i = 1, size(a))], shape(a))
  call smooth(a, total, place)
  print '(z16, i6)', total, place
  call smooth(a(1:31:2, 900:1:-1), total, place)
  print '(z16, i6)', total, place
  print '(4z17)', work, a(:, 1), a(:, 450), a(:, 900)
end program
