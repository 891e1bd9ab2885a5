"""Imports every module that declares a job."""

from chat import attachments, temporary, titles  # noqa: F401
