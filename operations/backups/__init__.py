"""Backups and restore. docs/backups.md describes the file and the promises."""
