"""Imports every module that declares a job."""

from natmem_site.operating import sign_ins  # noqa: F401
from operations.backups import schedule  # noqa: F401
from operations.postgres import pgvector  # noqa: F401
