"""Turns measurements into the records of the JSON file, and prints those as a table."""

from dataclasses import asdict

from limits import Figure
from measure import Entry
from results import Record
from rows import Goal, Row

LINE = "{:<34} {:>9}  {:<22} {:>9} {:>7} {:>5} {:>5}  {}"
HEADING = LINE.format("workload", "Brook ms", "peer", "peer ms", "ratio", "must", "aim", "")


def judge(goal: Goal, ratios: dict[str, float]) -> Record:
    """A goal that lacks one of its peers can be missed, but not met."""
    present = [peer for peer in goal.peers if peer in ratios]
    peer = min(present, key=ratios.__getitem__, default=goal.peers[0])
    if present and ratios[peer] < goal.must:
        verdict = "MISSED"
    elif len(present) < len(goal.peers):
        verdict = "not judged"
    else:
        verdict = "aim met" if goal.aim and ratios[peer] >= goal.aim else "met"
    return {"peer": peer, "must": goal.must, "aim": goal.aim, "verdict": verdict}


def label(row: Row) -> str:
    def size(count: int) -> str:
        is_large_power = count > 4096 and count.bit_count() == 1
        return f"2^{count.bit_length() - 1}" if is_large_power else str(count)

    if row.shape:
        return f"{row.name} {'x'.join(map(str, row.shape))} {row.detail}".rstrip()
    if row.is_matrix:
        return f"{row.name} {size(row.count // row.steps)} x {size(row.steps)}"
    return f"{row.name} {size(row.count)} {row.detail or row.place}".rstrip()


def rounded(value: float | None) -> float | None:
    return value and float(f"{value:.5g}")


def row_record(row: Row, entries: list[Entry]) -> Record:
    times = {entry.side: 1e3 * entry.seconds for entry in entries if entry.status == "ok"}
    ratios = {side: ms / times["brook"] for side, ms in times.items() if "brook" in times}
    sides = {
        entry.side: {
            "status": entry.status,
            "note": entry.note,
            "median_ms": rounded(times.get(entry.side)),
            "min_ms": rounded(1e3 * min(entry.samples)) if entry.side in times else None,
            "samples": len(entry.samples),
            "ratio": rounded(ratios.get(entry.side)),
        }
        for entry in entries
    }
    size = {"count": row.count, "steps": row.steps, "place": row.place, "label": label(row)}
    goals = [judge(goal, ratios) for goal in row.goals]
    kind = {"workload": row.name, "group": row.group, "detail": row.detail}
    return {**kind, **size, "sides": sides, "goals": goals}


def figure_record(figure: Figure) -> Record:
    return {**asdict(figure), "verdict": "met" if figure.met else "MISSED"}


def time_cell(side: Record) -> str:
    return f"{side['median_ms']:.4g}" if side["status"] == "ok" else str(side["status"])


def print_row(record: Record) -> None:
    peers = {name: side for name, side in record["sides"].items() if side["status"] != "untimed"}
    left = [record["label"], time_cell(peers.pop("brook"))]
    if not peers:
        print(LINE.format(*left, *[""] * 6).rstrip())
    for name, peer in peers.items():
        goal: Record = next((goal for goal in record["goals"] if goal["peer"] == name), {})
        title = f"{name} {peer['note']}" if peer["status"] == "ok" else name
        ratio = f"{peer['ratio']:.3f}" if peer["ratio"] else ""
        limits = [goal.get(key) or "" for key in ("must", "aim", "verdict")]
        print(LINE.format(*left, title, time_cell(peer), ratio, *limits).rstrip())
        left = ["", ""]
    for name, side in record["sides"].items():
        if side["status"] == "failed":
            print(f"  {name} failed: {side['note']}")


def print_figure(record: Record) -> None:
    bound = f"must be at {'least' if record['at_least'] else 'most'} {record['must']:.4g}"
    aim = f", aim {record['aim']}" if record["aim"] else ""
    print(f"{record['name']:<34} {record['value']:>9.4g}  {bound + aim:<52}  {record['verdict']}")
