"""Imports every module that declares a job."""

from natmem_site.backups import schedule  # noqa: F401
from natmem_site.operating import sign_ins  # noqa: F401
from natmem_site.postgres import pgvector  # noqa: F401
