"""How well text is read. `eval`, the benchmarks and training all score by this package."""
