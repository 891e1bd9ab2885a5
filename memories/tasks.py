"""Imports every module that declares a job."""

import memories.actions
import memories.documents.scans
import memories.forming.upkeep
import memories.index.embedding
import memories.index.rereading
import memories.recall.embedding  # noqa: F401
