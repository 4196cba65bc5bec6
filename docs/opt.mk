# Builds a program through opt instead of the driver: clang, opt, llc, link.
#
#   make -f docs/opt.mk SPECPAR_LIB=build/lib VPATH=test/workloads/regular nbody

SPECPAR_LIB ?= build/lib
LDLIBS ?= -lm

# Cancels make's own rule, which goes straight from source to program.
%: %.c

# -O2 without its passes gives unoptimised IR that still has alias information and may be optimised.
%.bc: %.c
	clang-22 -O2 -Xclang -disable-llvm-passes -gline-tables-only -emit-llvm $(CFLAGS) -c $< -o $@

%.parallel.bc: %.bc
	opt-22 -load-pass-plugin="$(SPECPAR_LIB)/SpecPar.so" -passes='spec-par,default<O3>' \
	  -pass-remarks=spec-par $< -o $@

%.parallel.o: %.parallel.bc
	llc-22 -O3 -relocation-model=pic -filetype=obj $< -o $@

%: %.parallel.o
	clang-22 $< -L"$(SPECPAR_LIB)" -Xlinker -rpath="$$(realpath "$(SPECPAR_LIB)")" -lspecpar \
	  $(LDLIBS) -o $@
