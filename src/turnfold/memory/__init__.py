"""What is remembered of the log: `talk` for what people said, `work` for what tools did."""
