! RUN: rm -rf %t && mkdir -p %t/there && cd %t && cp %s there
! RUN: %specpar-fc -O2 --specpar-profile-generate %s -o record && ./record > record.out
! RUN: cd there && %specpar-fc -O2 --specpar-profile-use=../specpar-profile.json -Rpass=spec-par \
! RUN:   -Rpass-missed=spec-par fortran.f90 -o tuned 2>&1 \
! RUN:   | FileCheck %s --implicit-check-not=warning:
! RUN: ./tuned | cmp - ../record.out
program profiled
  implicit none
  integer, allocatable :: previous(:)
  real(8), allocatable :: a(:)
  integer :: i, n
  n = 20000 + command_argument_count()
  allocate (a(n), previous(n))
  ! CHECK: fortran.f90:[[#@LINE+1]]:{{.*}}loop parallelised{{.*}}probably parallel
  do i = 1, n
    a(i) = sin(real(i, 8))
    previous(i) = max(i - 1, 1)
  end do
  ! CHECK: fortran.f90:[[#@LINE+1]]:{{.*}}sequential: the load at line [[#@LINE+2]] depends on the store at line [[#@LINE+2]]
  do i = 1, n
    a(i) = cos(a(previous(i)))
  end do
  print *, a(n)
end program
