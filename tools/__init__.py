"""Development tools: the demo, benchmarks and checks. The plugin does not need them."""
