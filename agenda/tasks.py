"""Imports every module that declares a job."""

from agenda import notices  # noqa: F401
