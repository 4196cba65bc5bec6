; Code for a target that the runtime is not built for keeps its loop, and says why.
; RUN: %opt -passes=spec-par -pass-remarks-missed=spec-par -S %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=__specpar
; CHECK: loop not parallelised: SpecPar's runtime is not built for this target
; CHECK: define void @fill(

target triple = "wasm32-unknown-unknown"

define void @fill(ptr %out, i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i32, ptr %out, i32 %i
  store i32 %i, ptr %at
  %next = add nuw nsw i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret void
}
