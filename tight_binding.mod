!mod$ v1 sum:cafb6236b1388c73
!need$ b86a2090de1a6bef i iso_fortran_env
module tight_binding
use,intrinsic::iso_fortran_env,only:dp=>real64
use,intrinsic::iso_fortran_env,only:int64
contains
subroutine build_hamiltonian(k,onsite,h)
real(8),intent(in)::k
real(8),intent(in)::onsite(:)
real(8),intent(out)::h(:,:)
end
pure subroutine rotate(x,y,c,s)
real(8),intent(inout)::x(:)
real(8),intent(inout)::y(:)
real(8),intent(in)::c
real(8),intent(in)::s
end
subroutine jacobi(a,eigenvalues)
real(8),intent(inout)::a(:,:)
real(8),intent(out)::eigenvalues(:)
end
subroutine solve_bands(onsite,bands,energy,work)
real(8),intent(in)::onsite(:)
real(8),intent(out)::bands(:,:)
real(8),intent(out)::energy
real(8),intent(out)::work(1_8:size(onsite,dim=1,kind=8),1_8:size(onsite,dim=1,kind=8))
end
function hash(values) result(h)
real(8),intent(in)::values(:,:)
integer(8)::h
end
end
