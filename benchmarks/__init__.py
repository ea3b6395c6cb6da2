"""Speed and memory, each against its baseline in the same run. See docs/performance.md."""
