; An unknown option or scheme is an error that lists the choices, even where there is no loop.
; RUN: not %opt -passes='spec-par<fast>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=OPTION
; RUN: not %opt -passes='spec-par<scheme=trace;fast>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=OPTION
; OPTION: error: spec-par: unknown option 'fast'; the options are {{.*}}scheme=NAME

; RUN: not %opt -passes='spec-par<scheme=magic>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=SCHEME
; RUN: not %opt -passes='print<spec-par<scheme=magic>>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=SCHEME
; RUN: not %clang -O2 -fpass-plugin=%plugin -mllvm -spec-par-options=scheme=magic -c %s -o %t.o 2>&1 \
; RUN:   | FileCheck %s --check-prefix=SCHEME
; SCHEME: error: spec-par: unknown scheme 'magic'; the schemes are static, ranges, wavefront, inspect, trace

; RUN: not %opt -passes=spec-parallel -disable-output %s 2>&1 | FileCheck %s --check-prefix=PASS-NAME
; PASS-NAME: unknown pass name 'spec-parallel'

define void @nothing() {
  ret void
}
