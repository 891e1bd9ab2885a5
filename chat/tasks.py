"""Imports every module that declares a job."""

from chat import temporary, titles  # noqa: F401
