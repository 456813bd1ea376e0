"""Keeps personal values and secrets from models, logs and later sessions."""

from turnfold.privacy.credentials import for_log, strike_secrets
from turnfold.privacy.masks import Masker, StreamRestorer
from turnfold.privacy.request import MaskedRequest, mask_request

__all__ = ["MaskedRequest", "Masker", "StreamRestorer", "for_log", "mask_request", "strike_secrets"]
