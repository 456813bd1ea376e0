"""Erasure: which words go, how a message loses them, and every copy that has to follow."""
