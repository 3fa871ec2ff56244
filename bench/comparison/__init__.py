"""Runs tailgp and its peers on the same data. docs/performance.md describes the method."""
