"""Worker processes that do not outlive a parent that is killed outright."""

import os
import threading
import time


def end_with_parent(parent: int) -> None:
    """In a worker: exit as soon as the process with the id `parent` has gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # elsewhere, an orphan is not given another parent
        threading.Thread(target=watch, daemon=True).start()
