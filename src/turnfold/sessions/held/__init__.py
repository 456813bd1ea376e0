"""Sessions as this process holds them, and how one call reads or changes one."""
