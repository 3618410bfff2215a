#!/bin/bash
# Usage: make-mill.sh RELEASE
#
# Makes the fixtures mill-RELEASE* with the `stalemate` on PATH, on x86-64. Run it
# once for a release that changes a format, and never for an older one again.
set -euo pipefail
inputs=$(cd "$(dirname "$0")" && pwd) name=mill-$1 work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$inputs/mill.c" .

build() {
  stalemate flags "${mode[@]}" --compile -o compile.rsp
  stalemate flags "${mode[@]}" --link -o link.rsp
  clang -O2 @compile.rsp @link.rsp mill.c "$@"
}

mode=(--count)
build -o counting
LLVM_PROFILE_FILE=$name.profraw ./counting
llvm-profdata merge "$name.profraw" -o "$name.profdata"
llvm-objcopy --only-keep-debug --strip-debug --discard-all counting "$name-counting.debug"
stalemate convert --binary counting "$name.profraw" -o "$name-counted.prof"

# This stands in for the C library, whose samples would dwarf the program's.
cat > start.s <<'END'
.globl _start, memcpy
_start: mov (%rsp), %edi; call main; mov %eax, %edi; mov $60, %eax; syscall
memcpy: mov %rdi, %rax; ret
END
mode=(--pgo --profile "$name-counted.prof")
build -static -nostdlib start.s -o "$name.bin"
valgrind -q --tool=callgrind --dump-instr=yes --collect-jumps=yes --callgrind-out-file=exact "./$name.bin"
sed "s|$work|/srv|g" exact > "$name.callgrind"
stalemate convert --binary "$name.bin" "$name.callgrind" -o "$name.prof"

stalemate record --bursts --save-samples bursts --duration 1 -- "./$name.bin" forever
sed "s|$work|/srv|g" bursts | awk '!/0x.*\/0x/ || ++bursts <= 1' > "$name.bursts"

install -m 644 "$name"* "$inputs"
