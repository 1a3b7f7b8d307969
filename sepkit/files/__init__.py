"""Enhance files on disk: one of any length, or many in parallel."""

from sepkit.files.batch import Outcome, enhance_files
from sepkit.files.plan import Job, plan_jobs
from sepkit.files.settings import Settings
from sepkit.files.single import enhance_file
from sepkit.files.span import Span

__all__ = ["Job", "Outcome", "Settings", "Span", "enhance_file", "enhance_files", "plan_jobs"]
