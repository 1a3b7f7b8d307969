"""The checks of the coding exercises, one module a lesson (see `sepkit.course.checks`)."""
