// Makes the host claim to be another LLVM.
// RUN: clang -shared -fPIC %s -o %t.so
// RUN: not env LD_PRELOAD=%t.so clang -fpass-plugin=%plugin -c %s -o %t.o \
// RUN:   2>&1 | FileCheck %s --implicit-check-not="Stack dump"
// CHECK: error: this plugin is for LLVM [[#]], but was loaded into LLVM 99

void LLVMGetVersion(unsigned *Major, unsigned *Minor, unsigned *Patch) {
  *Major = 99;
}
