"""A job that never ends by itself, and has to be killed outright."""

import os
import signal

signal.signal(signal.SIGTERM, signal.SIG_IGN)
print("PID", os.getpid(), flush=True)
signal.pause()
