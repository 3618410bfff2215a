"""The benchmark harness: fetch, build, profile, rebuild, measure, print."""
