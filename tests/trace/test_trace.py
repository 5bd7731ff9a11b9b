"""BROOK_TRACE, as a strict JSON parser sees it. PROGRAMS is the folder of the built programs."""

import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from itertools import pairwise
from pathlib import Path
from typing import Any

Event = dict[str, Any]

DEVICE = os.environ["BROOK_DEVICE"]
SKIPPED = 77


def program(name: str) -> str:
    return f"{os.environ['PROGRAMS']}/test_trace_{name}"


def column(events: list[Event], key: str) -> list[Any]:
    return [event[key] if key in event else event["args"][key] for event in events]


class Traced(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.trace = self.folder / "trace.json"

    def start(self, name: str, *words: str, status: int = 0, **settings: str) -> str:
        """Runs a program, and gives what it printed."""
        done = subprocess.run(
            [program(name), *words],
            env={**os.environ, "BROOK_TRACE": str(self.trace), **settings},
            cwd=self.folder,
            capture_output=True,
            check=False,
        )
        printed = (done.stdout + done.stderr).decode(errors="replace")
        self.assertEqual(done.returncode, status, printed)
        return printed

    def events(self, category: str) -> list[Event]:
        everything = json.loads(self.trace.read_bytes().decode("utf-8"))["traceEvents"]
        return [event for event in everything if event.get("cat") == category]


class Launches(Traced):
    def test_each_kind(self) -> None:
        printed = self.start("launches", BROOK_STATS="1")
        launches = self.events("launch")
        self.assertIn("5998\n", printed)
        self.assertIn(f" launches={len(launches)} ", printed)
        self.assertEqual(
            column(launches, "name"),
            ["scale", "scramble + sum", "keep", "sum", "streamSort", "twice"],
        )
        self.assertEqual(
            column(launches, "schedule"),
            ["map", "reduction", "filter", "scan", "sort", "block kernel"],
        )
        calls = column(launches, "calls")
        lines = [[call["line"] for call in group] for group in calls]
        self.assertEqual(lines, [[21], [22, 23], [24], [25], [26], [27]])
        self.assertTrue(calls[0][0]["file"].endswith("/launches.br"))
        self.assertEqual(column(launches, "bytes"), [24000, 12004, 12400, 24000, 24000, 24000])
        self.assertEqual(column(launches, "flops"), [3000, 3000, 0, 3000, 0, 3000])
        words = ["gathers", "read", "vout", "sort needs", "never", "never"]
        for stop, word in zip(column(launches, "stop"), words, strict=True):
            self.assertIn(word, stop)
        self.assertEqual(launches[-1]["args"]["size"], "30 blocks of 100 threads")

        transfers = [(t["name"], t["args"]["bytes"]) for t in self.events("transfer")]
        self.assertEqual(transfers[:2], [("to the device", 12000), ("to the host", 4)])
        self.assertEqual(transfers[-1], ("to the host", 12000))

    def test_launches_follow_each_other(self) -> None:
        self.start("launches")
        launches = self.events("launch")
        for one, later in pairwise(launches):
            self.assertTrue(0 < one["args"]["busy"] <= one["dur"], one)
            self.assertLessEqual(one["ts"] + one["dur"], later["ts"] + 0.01)

    def test_compiles_miss_and_then_hit(self) -> None:
        for cache in ["miss", "hit"]:
            printed = self.start(
                "endings", BROOK_CACHE_DIR=str(self.folder / "cache"), BROOK_STATS="1"
            )
            compiles = self.events("compile")
            self.assertEqual(column(compiles, "name"), ["twice"])
            self.assertEqual(column(compiles, "cache") == ["miss"], " compiles=1 " in printed)
            if DEVICE != "gl":  # whose driver may offer no binaries
                self.assertEqual(column(compiles, "cache"), [cache])


class Endings(Traced):
    def launches_after(self, *words: str, status: int = 0) -> int:
        self.start("endings", *words, status=status)
        return len(self.events("launch"))

    def test_exits(self) -> None:
        self.assertEqual(self.launches_after(), 1)
        self.assertEqual(self.launches_after("error", status=1), 1)
        self.assertEqual(self.launches_after("abort", status=-signal.SIGABRT), 1)
        if DEVICE == "cpu":  # a GPU's driver has shut down by then
            self.assertEqual(self.launches_after("handler"), 2)

    def test_children_add_to_the_trace(self) -> None:
        self.assertEqual(self.launches_after("fork"), 101 if DEVICE == "cpu" else 51)
        self.assertEqual(self.launches_after("spawn", f"'{program('endings')}'"), 2)
        self.assertEqual(len(set(column(self.events("launch"), "pid"))), 2)

    def test_contexts_on_threads_share_a_file(self) -> None:
        self.start("endings", "threads", BROOK_TRACE="ignored.json", OWN_TRACE=str(self.trace))
        self.assertEqual(column(self.events("transfer"), "bytes"), [400] * 250)
        self.assertEqual(list(self.folder.iterdir()), [self.trace])


class Queues(Traced):
    def test_copies_and_kernels(self) -> None:
        self.start("queues")
        self.assertEqual(
            [(t["name"], t["args"]["bytes"]) for t in self.events("transfer")],
            [("to the device", 4096), ("within the device", 4096), ("to the host", 400)],
        )
        launches = self.events("launch")
        self.assertEqual([calls[0]["line"] for calls in column(launches, "calls")], [18, 20])
        self.assertEqual(column(launches, "bytes"), [8192, 4096])
        self.assertEqual(len(set(column(launches, "tid"))), 2 if DEVICE == "cuda" else 1)


class Stops(Traced):
    def test_reasons(self) -> None:
        cases = [
            ("chain", {}, "the host read"),
            ("chain", {"BROOK_FUSE": "0"}, "BROOK_FUSE=0"),
            ("chain", {"BROOK_LIMITS": "outputs=1"}, "limit on outputs"),
            ("chain", {"BROOK_DEBUG": ""}, "each call at once"),
            ("shape", {}, "another shape"),
            ("scan", {}, "complete only after"),
            ("update", {}, "updates in place"),
            ("block", {}, "a block kernel needs"),
            ("loop", {}, "window"),
        ]
        for case, settings, reason in cases:
            with self.subTest(reason):
                self.start("stops", case, status=0, **settings)
                self.assertIn(reason, self.events("launch")[0]["args"]["stop"])

    def test_repeated_calls_are_listed_once(self) -> None:
        self.start("stops", "loop")
        calls = column(self.events("launch"), "calls")
        self.assertLessEqual(max(len(group) for group in calls), 2)
        self.assertEqual(sum(call["times"] for group in calls for call in group), 301)


class Counts(Traced):
    def test_flops_of_an_element(self) -> None:
        self.start("counts")
        launches = {event["name"]: event["args"] for event in self.events("launch")}
        self.assertEqual(
            {name: (work["flops"] / 10, work["guess"]) for name, work in launches.items()},
            {
                "straight": (3, False),
                "by_constant": (1001, False),
                "never": (0, False),
                "nested": (5 * 4 * 2, False),
                "unsigned_down": (1000, False),
                "tested_last": (6, False),
                "doubling": (10, False),
                "until_equal": (11, False),
                "constant_branch": (1, False),
                "leaves_early": (11, True),
                "triangular": (11 * 10 / 2, True),
                "by_position": (5, True),
                "by_data": (32, True),
                "two_taps": (1, False),
            },
        )
        # Each pass adds twice and tests once, and one more test ends the loop.
        self.assertEqual(launches["by_constant"]["operations"], 10 * (3 * 1001 + 1))
        self.assertEqual(launches["two_taps"]["bytes"], 10 * (2 * 8 + 4))


class Files(Traced):
    def test_any_name_is_valid_json(self) -> None:
        self.start("endings", "name")
        name = self.events("launch")[-1]["args"]["calls"][0]["file"]
        self.assertEqual(name, 'a "quoted" \\ \x01\n\xff name é.br')

    def test_files_that_cannot_be_written(self) -> None:
        os.mkfifo(self.folder / "pipe")
        (self.folder / "notes.txt").write_text("precious")
        for path, reason in [
            ("missing/trace.json", "No such file"),
            (".", "Is a directory"),
            ("pipe", "it is not a regular file"),
            ("notes.txt", "it exists, and is not a trace"),
        ]:
            printed = self.start("endings", status=1, BROOK_TRACE=path)
            self.assertIn(f"cannot write the trace (BROOK_TRACE) to '{path}': {reason}", printed)
        self.assertEqual((self.folder / "notes.txt").read_text(), "precious")

    def test_a_full_disk_ends_only_the_trace(self) -> None:
        def limit_files() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        environment = {**os.environ, "BROOK_TRACE": str(self.trace)}
        printed = subprocess.check_output(
            [program("counts")], env=environment, stderr=subprocess.STDOUT, preexec_fn=limit_files
        )
        self.assertEqual(printed.count(b"ends here: File too large"), 1)
        self.assertIn(len(self.events("launch")), range(1, 14))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    probe = subprocess.run([os.environ["PROBE"]], capture_output=True, text=True, check=False)
    if probe.returncode == SKIPPED and DEVICE in ("cuda", "gl"):
        print("skipped:", probe.stdout)
        sys.exit(SKIPPED)
    unittest.main()
