"""Times the work of a peer that runs inside Python, without Python's own start and end."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from threading import Lock, Timer
from typing import NoReturn


def measure(work: Callable[[], object]) -> NoReturn:
    """Writes the work's wall and CPU seconds to the file `cost`, and ends the process.

    Work that outlasts `$PATIENCE` seconds is cut short, and also leaves the file `stopped`.
    """
    ending = Lock()

    def end(stopped: bool) -> NoReturn:
        with ending:
            Path("cost").write_text(f"{time.perf_counter() - wall} {time.process_time() - cpu}")
            if stopped:
                Path("stopped").touch()
            os._exit(0)

    wall, cpu = time.perf_counter(), time.process_time()
    if patience := os.environ.get("PATIENCE"):
        alarm = Timer(float(patience), end, [True])
        alarm.daemon = True
        alarm.start()
    work()
    end(False)
