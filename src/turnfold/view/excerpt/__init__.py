"""Shortens one oversized text in a way that suits its content."""

from turnfold.view.excerpt.fitting import excerpt, excerpt_arguments, sought_in

__all__ = ["excerpt", "excerpt_arguments", "sought_in"]
