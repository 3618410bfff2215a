"""The harness's tests. From bench/, run `python3 -B -m unittest`."""
