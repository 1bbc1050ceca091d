"""The benchmarks. bench/run starts one."""
