; A profile names functions that have nothing to lay out, and some whose names
; need care.

; RUN: rm -rf %t && split-file %s %t && cd %t
; DEFINE: %{compile} = %llc t.ll -basic-block-sections=t.prof -propeller-match-bbid \
; DEFINE:   -basic-block-address-map -pass-remarks=stalemate -pass-remarks-missed=stalemate \
; DEFINE:   -filetype=obj -o t.o
; RUN: %{compile} -mtriple=x86_64-linux 2>&1 | FileCheck %s --implicit-check-not=remark
; RUN: %{compile} -mtriple=aarch64-linux 2>&1 | FileCheck %s --implicit-check-not=remark
; RUN: %{compile} -mtriple=x86_64-linux -O0 2>&1 | FileCheck %s --implicit-check-not=remark

; CHECK: remark: {{.*}} bare: left alone: its body is not the compiler's to arrange
; CHECK: remark: {{.*}} nothing: left alone: it has no code
; CHECK: remark: {{.*}} body: matched 1 of 1 blocks
; CHECK: remark: {{.*}}escaped: matched 1 of 1 blocks
; CHECK: remark: {{.*}} two words: left alone: it is not in the profile
; CHECK: remark: {{.*}} : left alone: it is not in the profile

;--- t.ll
declare void @declared()

define available_externally void @elsewhere() {
  ret void
}

define void @bare() naked noinline {
  call void asm sideeffect "ret", ""()
  unreachable
}

define void @nothing() {
  unreachable
}

@alias = alias void (), ptr @body
define void @body() {
  call void @declared()
  ret void
}

define void @"\01escaped"() {
  ret void
}

define void @"two words"() {
  call void @0()
  ret void
}

define internal void @0() {
  ret void
}

;--- t.prof
v1
f declared
g 0:5
f elsewhere
c 0
f bare
g 0:5
f nothing
g 0:5
f alias
g 0:5
f escaped
g 0:5
