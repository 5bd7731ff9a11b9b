"""Tests the merging of results, and the chart."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import chart
import results
from measure import Entry
from report import row_record
from results import Record
from rows import Row


def row(name: str, count: int = 8, group: str = "streams", **ratios: float) -> Record:
    entries = [Entry(side, samples=[ratio]) for side, ratio in {"brook": 1, **ratios}.items()]
    return row_record(Row(name, count, tuple(ratios), group=group), entries)


def run(*rows: Record, device: str = "cpu", hardware: str = "a chip", shrink: int = 1) -> Record:
    record = {"hardware": hardware, "drivers": [], "sides": {}, "rows": [*rows], "figures": []}
    return {"runs": [{}], "shrink": shrink, "devices": {device: record}}


def drawn(measured: Record, tag: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(chart.draw(measured)).findall(f".//{{*}}{tag}")


class Merging(unittest.TestCase):
    def test_a_later_row_replaces_an_earlier_one_and_the_rest_stay(self) -> None:
        first, again = run(row("sum", c=2), row("scan", c=3)), run(row("sum", c=5), row("sum", 16))
        merged = results.merge(results.merge(first, again), run(row("sort"), device="cuda"))
        expected = [row("sum", c=5), row("scan", c=3), row("sum", 16)]
        self.assertEqual(merged["devices"]["cpu"]["rows"], expected)
        self.assertEqual(merged["devices"]["cuda"]["rows"], [row("sort")])

    def test_unlike_runs_are_refused(self) -> None:
        with self.assertRaisesRegex(ValueError, "'a chip' and one on 'another'"):
            results.merge(run(), run(hardware="another"))
        with self.assertRaisesRegex(ValueError, "--shrink 1 and one 4"):
            results.merge(run(), run(shrink=4))

    def test_bad_input_is_named_and_the_output_is_kept(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            bad, output = Path(folder, "bad.json"), Path(folder, "output")
            output.write_text("kept")
            for tool, content in ((results, "{"), (chart, "[]")):
                bad.write_text(content)
                command = [sys.executable, "-B", str(tool.__file__), str(bad), "-o", str(output)]
                done = subprocess.run(command, capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, 1)
                self.assertTrue(done.stderr.startswith(f"error: {bad} "), done.stderr)
                self.assertEqual(output.read_text(), "kept")


class Chart(unittest.TestCase):
    def test_the_committed_chart_is_what_the_committed_results_give(self) -> None:
        is_shown = chart.CHART.name in (chart.ROOT / "README.md").read_text(encoding="utf-8")
        self.assertEqual([chart.RESULTS.exists(), chart.CHART.exists()], [is_shown] * 2)
        if is_shown:
            expected = chart.draw(results.read(chart.RESULTS))
            is_current = chart.CHART.read_text(encoding="utf-8") == expected
            self.assertTrue(is_current, "run python3 bench/chart.py")

    def test_a_bar_is_the_largest_size_beside_its_fastest_peer(self) -> None:
        rows = [row("sum", 8, c=0.25), row("sum", 16, c=3, ispc=2, baseline=0.1), row("alone")]
        rows += [row(f"kernel-{ratio}", group="blocks", pocl=ratio) for ratio in (9, 3, 4)]
        expected = [
            chart.Bar("CUDA C, median of 3", 4, "PoCL", [9, 3]),
            chart.Bar("sum", 2, "ISPC", [0.25]),
        ]
        self.assertEqual(chart.find_bars(rows), expected)

    def test_wins_and_losses_leave_one_in_opposite_directions_on_a_log_axis(self) -> None:
        _, win, loss = drawn(run(row("slow", c=0.5), row("quick", c=8)), "rect")
        self.assertEqual([win.get("class"), loss.get("class")], ["win", "loss"])
        win_x, win_width, loss_x, loss_width = (
            float(bar.attrib[key]) for bar in (win, loss) for key in ("x", "width")
        )
        self.assertAlmostEqual(loss_x + loss_width, win_x)
        self.assertAlmostEqual(win_width, 3 * loss_width)

    def test_text_stays_text(self) -> None:
        odd = "</text><script>&amp; \"' ]]> \u00e9"
        measured = run(row(odd, 8, "streams", **{f"peer {odd}": 2}), hardware=f"{odd}\0\ud800")
        texts = {element.text for element in drawn(measured, "text")}
        self.assertLessEqual({odd, f"peer {odd}", f"CPU: {odd}\ufffd\ufffd"}, texts)
        self.assertEqual(drawn(measured, "script"), [])

    def test_a_failed_row_is_not_left_out_quietly(self) -> None:
        failed = row("sum", c=2, ispc=1)
        failed["sides"]["ispc"] |= {"status": "failed", "ratio": None}
        with self.assertRaisesRegex(ValueError, "ispc failed in 'sum 8'"):
            chart.draw(run(failed))


if __name__ == "__main__":
    unittest.main()
