"""Threads, signals and a lack of memory: nothing may hurt the interpreter.

A kernel that waits for the host is launched with `memory`. Without host addresses, its wait would be a deadlock.
"""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import gcnsim
import numpy as np
import pytest


def once_set(flags, action):
    """Runs the action on another thread when the kernel has started. That needs the GIL to be free."""

    def wait():
        while not flags[0]:
            time.sleep(0.005)
        action()

    threading.Thread(target=wait, daemon=True).start()


def test_other_threads_run_during_a_launch(module):
    flags = np.zeros(2, np.uint32)
    once_set(flags, lambda: flags.fill(1))
    assert module.kernel("wait_for_host")(flags, 0, groups=1, check=False, max_steps=0, memory={}).status == "ok"


@pytest.mark.parametrize("waiter", [0, 1], ids=["on the calling thread", "on another thread"])
def test_ctrl_c(module, waiter):
    flags, kernel = np.zeros(2, np.uint32), module.kernel("wait_for_host")
    once_set(flags, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        kernel(flags, waiter, groups=2, threads=2, check=False, max_steps=0, memory={})
    flags[1] = 1
    assert kernel(flags, waiter, groups=2, check=False).status == "ok"


def test_ctrl_c_in_a_bare_wave():
    wave = gcnsim.Wave("global_store_dword v0, v1, s[0:1]\nagain: s_add_u32 s2, s2, 1\ns_branch again", check=False)
    flags = np.zeros(1, np.uint32)
    wave["s[0:1]"], wave["v1"] = wave.map(flags), 1
    once_set(flags, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        wave.run(max_steps=0)


def test_a_signal_handler_runs_and_cannot_deadlock(module):
    flags, kernel, errors = np.zeros(2, np.uint32), module.kernel("wait_for_host"), []

    def handle(number, frame):
        with pytest.raises(gcnsim.InputError) as failure:
            kernel(flags, 0, groups=1)
        errors.append(str(failure.value))
        flags[1] = 1

    earlier = signal.signal(signal.SIGUSR1, handle)
    once_set(flags, lambda: os.kill(os.getpid(), signal.SIGUSR1))
    kernel(flags, 0, groups=1, check=False, max_steps=0, memory={})
    signal.signal(signal.SIGUSR1, earlier)
    assert "already running" in errors[0]


def test_threads_share_a_kernel(saxpy):
    def add_up(number):
        x, y = np.full(256, number, np.float32), np.zeros(256, np.float32)
        for _ in range(20):
            saxpy(x, y, 1.0, 256, grid=256)
        return set(y.tolist())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_up, range(4))) == [{0}, {20}, {40}, {60}]


def test_signals_stay_the_interpreters(python):
    done = python("""
        import array, os, signal, threading, time
        import gcnsim

        children = []
        signal.signal(signal.SIGCHLD, lambda *_: children.append(1))
        gcnsim.compile("define void @f() { ret void }", "llvm")
        print("SIGCHLD", bool(children), flush=True)

        flag = array.array("I", [0])
        wave = gcnsim.Wave("global_store_dword v0, v1, s[0:1]\\nagain: s_branch again", check=False)
        wave["s[0:1]"], wave["v1"] = wave.map(flag), 1
        threading.Thread(target=wave.run, kwargs={"max_steps": 0}).start()
        while not flag[0]:
            time.sleep(0.005)
        os.kill(os.getpid(), signal.SIGTERM)
    """)
    assert (done.returncode, done.stdout) == (-signal.SIGTERM, "SIGCHLD True\n")


def test_a_lack_of_memory_raises(python, kernels):
    done = python(f"""
        import resource
        import gcnsim

        module = gcnsim.load({str(kernels / "squares.s")!r})
        spec = "zeros:u32:" + "1" * (64 << 20)
        with open("/proc/self/statm") as file:
            size = int(file.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + (16 << 20), -1))
        for attempt in range(2):
            try:
                module.kernel()(spec, grid=64)
            except (MemoryError, gcnsim.InputError) as error:
                print(type(error).__name__)
        print(module.copy().kernel()("zeros:u32:64", grid=64, threads=1).status)
    """)
    assert (done.returncode, done.stdout.split()) == (0, ["MemoryError", "InputError", "ok"]), done.stderr


def test_arrays_are_given_back(saxpy):
    memory = bytearray(256)
    for count in (64, 65):
        try:
            saxpy(memory, memory, 1.0, count, grid=count)
        except gcnsim.KernelError:
            assert count == 65
        memory.clear()  # This fails while anything has borrowed it.
        memory += bytes(256)
