; Where the plugin is loaded but cannot run, it says so.

; RUN: echo v1 > %t.prof
; RUN: %llc %s -mtriple=x86_64-linux -basic-block-sections=%t.prof -enable-new-pm \
; RUN:   -stop-after=finalize-isel -o /dev/null 2>&1 | FileCheck %s --check-prefix=NEW-PM
; NEW-PM: warning: stalemate: not running: the new pass manager

; RUN: %llc %s -mtriple=x86_64-apple-macosx -basic-block-sections=%t.prof -o /dev/null 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TARGET -DTARGET=x86_64-apple-macosx
; RUN: %llc %s -mtriple=x86_64-windows-msvc -basic-block-sections=%t.prof -o /dev/null 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TARGET -DTARGET=x86_64-unknown-windows-msvc
; RUN: %llc %s -mtriple=i686-linux -basic-block-address-map -o /dev/null 2>&1 \
; RUN:   | FileCheck %s --check-prefix=TARGET -DTARGET=i686-unknown-linux
; TARGET: warning: stalemate: not running: only ELF {{.*}} the target is [[TARGET]]

; A build that asks for nothing hears nothing.
; RUN: %llc %s -mtriple=x86_64-apple-macosx -o /dev/null 2>&1 | count 0

define void @f() {
  ret void
}
