; The original loop stays behind an inline gate, and resumes from the values in the context.
; RUN: %opt -passes=spec-par -S %s | FileCheck %s
; RUN: %opt -passes='spec-par<scheme=static>' -S %s \
; RUN:   | FileCheck %s --check-prefix=FORCED --implicit-check-not=specpar.gate

target triple = "x86_64-pc-linux-gnu"

define i64 @sum(ptr %in, i64 %n) {
entry:
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i64 [ 7, %entry ], [ %added, %loop ]
  %at = getelementptr inbounds i64, ptr %in, i64 %i
  %term = load i64, ptr %at
  %added = add i64 %total, %term
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  ret i64 %added
}

; A small call reaches the loop with no call into the runtime.
; CHECK-LABEL: define i64 @sum(
; CHECK-NOT:   call {{.*}}specpar
; CHECK:       br i1 %{{.*}}, label %specpar.gate, label %loop

; CHECK:       {{^}}loop:
; CHECK-NEXT:  %i = phi i64 {{.*}}[ [[I:%[0-9]+]], %specpar.resume ]
; CHECK-NEXT:  %total = phi i64 {{.*}}[ [[TOTAL:%[0-9]+]], %specpar.resume ]
; CHECK-NOT:   call
; CHECK:       br i1 %done, label %exit, label %loop

; CHECK:       {{^}}exit:
; CHECK-NEXT:  phi i64 {{.*}}[ [[RESULT:%[0-9]+]], %specpar.finished ]

; CHECK:       {{^}}specpar.dispatch:
; CHECK:       [[ANSWER:%[0-9]+]] = call i64 @__specpar_enter_v{{[0-9]+}}(ptr @specpar.site, ptr %specpar.context)
; CHECK:       label %specpar.finished, label %specpar.resume

; CHECK:       {{^}}specpar.resume:
; CHECK:       [[I]] = load i64
; CHECK:       [[TOTAL]] = load i64
; CHECK:       br i1 %{{.*}}, label %loop, label %[[STEPPING:[a-z0-9.]+]]

; CHECK:       {{^}}specpar.finished:
; CHECK:       [[RESULT]] = load i64

; A copy runs as many iterations as the runtime hands back, and then enters it again.
; CHECK:       {{^}}[[STEPPING]]:
; CHECK-NEXT:  %specpar.budget = phi i64 {{.*}}[ [[ANSWER]], %specpar.resume ]
; CHECK:       {{^}}specpar.tick:
; CHECK:       label %specpar.dispatch, label %[[STEPPING]]

; The body takes context, state, worker, first and last, and returns a status.
; CHECK:       define internal i32 @sum.specpar.{{[0-9]+}}(ptr {{[^,]*}}, ptr {{[^,]*}}, ptr {{[^,]*}}, i64 {{[^,]*}}, i64 {{[^,]*}})
; CHECK:       ret i32 0

; FORCED: call i64 @__specpar_enter_v
