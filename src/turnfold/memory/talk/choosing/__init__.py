"""Decides which items a fold shows, and at what length."""
