// Every loop gets a remark with its line, without -g, on the terminal and in the YAML record.
// RUN: %specpar-cc -O2 -c -fno-caret-diagnostics -Rpass=spec-par -Rpass-missed=spec-par -Rpass-analysis=spec-par %s -o %t.o 2>&1 | FileCheck %s
// RUN: %specpar-cc -O2 -c -foptimization-record-file=%t.yaml -foptimization-record-passes=spec-par %s -o %t.o 2>&1 | count 0
// RUN: FileCheck %s --check-prefix=YAML < %t.yaml
// RUN: %specpar-cc -O0 -c -fno-caret-diagnostics -Rpass-missed=spec-par %s -o %t.o 2>&1 | FileCheck %s --check-prefix=O0
#include "Inputs/test.h"

void independent(uint64_t *out, int n) {
  // CHECK: remarks.c:[[#@LINE+8]]:3: remark: loop parallelised with scheme 'static'
  // CHECK: remarks.c:[[#@LINE+7]]:3: remark: memory of the store at line [[#@LINE+8]]: proven independent
  // O0: remarks.c:[[#@LINE+6]]:3: remark: loop not parallelised: {{.*}} build with -O1 or higher
  // YAML: --- !Passed
  // YAML-NEXT: Pass: spec-par
  // YAML-NEXT: Name: Parallelized
  // YAML: Line: [[#@LINE+2]],
  // YAML: Function: independent
  for (int i = 0; i < n; i++)
    out[i] = mix(i);
}

void device_register(volatile int *port, int n) {
  // CHECK: remarks.c:[[#@LINE+6]]:3: remark: loop not parallelised: the store at line [[#@LINE+7]] is volatile or atomic
  // YAML: --- !Missed
  // YAML-NEXT: Pass: spec-par
  // YAML-NEXT: Name: OrderedAccess
  // YAML: Line: [[#@LINE+2]],
  // YAML: Function: device_register
  for (int i = 0; i < n; i++)
    *port = i;
}

void elsewhere(int i);

void opaque(int n) {
  // CHECK: remarks.c:[[#@LINE+2]]:3: remark: loop not parallelised: {{.*}}elsewhere{{.*}} -flto would help
  // YAML: Name: OpaqueCall
  for (int i = 0; i < n; i++)
    elsewhere(i);
}
