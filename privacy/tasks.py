"""Imports every module that declares a job."""

import privacy.requests.erasure
import privacy.retention.enforcing
import privacy.scrub  # noqa: F401
