"""The Dictionary type, its file format, the learners and the shipped dictionaries."""

from sepkit.dictionaries.dictionary import Dictionary

__all__ = ["Dictionary"]
