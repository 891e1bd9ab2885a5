"""Imports every module that declares a job."""

import memories.documents.tasks
import memories.index.vectors
import memories.learning  # noqa: F401
