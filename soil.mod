!mod$ v1 sum:8965eb40ed51a649
!need$ b86a2090de1a6bef i iso_fortran_env
module soil
use,intrinsic::iso_fortran_env,only:dp=>real64
use,intrinsic::iso_fortran_env,only:int64
integer(4),parameter::levels=48_4
real(8),allocatable::dz(:)
real(8),allocatable::lower(:)
real(8),allocatable::diag(:)
real(8),allocatable::upper(:)
real(8),allocatable::conductivity(:)
contains
subroutine init_soil()
end
subroutine solve_tridiagonal(x)
real(8),intent(inout)::x(:)
end
subroutine step_soil(t,moisture,air,dt)
real(8),intent(inout)::t(:,:)
real(8),intent(in)::moisture(:)
real(8),intent(in)::air
real(8),intent(in)::dt
end
function hash(values) result(h)
real(8),intent(in)::values(:,:)
integer(8)::h
end
end
