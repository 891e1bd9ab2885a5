"""Imports every module that declares a job."""

import memories.documents.scans
import memories.index.embedding
import memories.learning
import memories.recall.embedding  # noqa: F401
