"""Prints a function with a switch whose cases all look alike, or, given the JSON of its address
map on stdin, a profile for it."""

import json
import sys

CASES = 5000

if sys.argv[1] == "function":
    print("@sink = global i32 0\ndefine void @f(i32 %x) {\n  switch i32 %x, label %exit [")
    print(*(f"    i32 {case}, label %case{case}" for case in range(CASES)), "  ]", sep="\n")
    for case in range(CASES):
        print(f"case{case}:\n  store volatile i32 {case}, ptr @sink\n  ret void")
    print("exit:\n  ret void\n}")
else:
    blocks = json.load(sys.stdin)[0]["BBAddrMap"][0]["Function"]["BB Ranges"][0]["BB Entries"]
    print("v1\nf f")
    print("g", *(f"{block['ID']}:{0 if block['ID'] % 3 else 9}" for block in blocks))
    print("h", *(f"{block['ID']}:{block['Hash']:x}" for block in blocks))
