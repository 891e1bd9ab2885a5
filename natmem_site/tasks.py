"""Imports every module that declares a job."""

from natmem_site.backups import schedule  # noqa: F401
