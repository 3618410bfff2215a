"""Checks the report on `new` against counts that it reads from the profile itself.

usage: check_json.py PROFILE < REPORT
"""

import json
import math
import sys

counts = {}
with open(sys.argv[1]) as profile:
    for words in map(str.split, profile):
        if words[0] == "f":
            name = words[1]
        elif words[0] == "g":
            counts[name] = sum(int(node.split(",")[0].split(":")[1]) for node in words[1:])

report = json.load(sys.stdin)
rows = {row["profile_symbol"]: row for row in report["functions"]}
assert {name: row["execution_count"] for name, row in rows.items()} == counts
assert report["execution_count"] == sum(counts.values())

gone, renamed = "_Z7removedIdET_S0_", "_Z7oldNamei"
for part, name in [("lost", gone), ("renamed", renamed)]:
    share = 100 * counts[name] / sum(counts.values())
    assert math.isclose(report["percent"][part], share, abs_tol=0.01), part
    assert rows[name]["status"] == part
assert rows[gone]["symbol"] is None and rows[renamed]["name"] == "newName(int)"
assert rows["_Z4samei"]["status"] == "unchanged"
assert rows["_ZN2ns6editedEi"]["status"] == "changed"

percent = report["percent"]
assert math.isclose(sum(percent.values()), 100, abs_tol=0.03)
assert math.isclose(report["matched_percent"], 100 - percent["lost"] - percent["inferred"],
                    abs_tol=0.02)
assert report["profile_again"] == (report["matched_percent"] < 80)
