#!/usr/bin/env python3
"""Holds the public headers and the shared library to record.txt, which only grows.

Each fact of the record becomes a static assertion, so the C compiler judges whether types are the
same. Clang's syntax tree shows what the headers have beyond the record."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

# The headers of a group can be included together.
GROUPS = {
    "brook": ["brook/array.h", "brook/dlpack.h", "brook/mpi.h", "brook/brook2003.h"],
    "cuda": ["brook/cuda/cuda_runtime.h"],
}

# A fact is "GROUP | KIND | NAME | VALUE". For each kind, C that gives the value or tests it.
NUMBERS = {"size": "sizeof({0})", "alignment": "_Alignof({0})", "value": "{0}"}
NUMBERS["offset"] = "__builtin_offsetof({0}, {1})"
TYPES = {"function": "__typeof__({0})", "typedef": "{0}", "member": "__typeof__((({0} *)0)->{1})"}

Key = tuple[str, str, str]
Facts = dict[Key, str]


class Headers:
    def __init__(self, include: Path, folder: Path) -> None:
        # So that brook/mpi.h can be read without MPI.
        (folder / "mpi.h").write_text("typedef struct communicator *MPI_Comm;\n")
        self.include, self.folder = include, folder

    def compile(self, group: str, code: str, *flags: str) -> subprocess.CompletedProcess[str]:
        source = "".join(f"#include <{header}>\n" for header in GROUPS[group]) + code
        command = ["clang", "-std=gnu11", "-w", f"-I{self.include}", f"-I{self.folder}", *flags]
        return subprocess.run([*command, "-xc", "-"], input=source, text=True, capture_output=True)

    def own_text(self, group: str) -> str:
        """What the preprocessor makes of Brook's own files, with their macros."""
        parts = re.split(r'(?m)^# \d+ "(.*)".*\n', self.compile(group, "", "-E", "-dD").stdout)
        pairs = zip(parts[1::2], parts[2::2], strict=True)
        return "".join(text for path, text in pairs if path.startswith(str(self.include)))


def spell(table: dict[str, str], key: Key) -> str:
    return table[key[1]].format(*key[2].split("."))


def record_facts(name: str, node: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Members named `reserved` are there to shrink."""
    yield from (("size", name, ""), ("alignment", name, ""))
    for field in node.get("inner", []):
        if field["kind"] == "FieldDecl" and field.get("name", "reserved") != "reserved":
            yield "offset", f"{name}.{field['name']}", ""
            if "(unnamed" not in field["type"]["qualType"]:
                yield "member", f"{name}.{field['name']}", field["type"]["qualType"]


def declared(nodes: list[dict[str, Any]]) -> Iterator[tuple[str, str, str]]:
    """Kinds, names and types of the declarations in Brook's files. Numbers are left empty."""
    unnamed = None
    for node in nodes:
        kind, name = node["kind"], node.get("name", "")
        if kind == "FunctionDecl":
            yield "function", name, node["type"]["qualType"]
        elif kind == "EnumDecl":
            yield from (("value", each["name"], "") for each in node.get("inner", []))
        elif kind == "RecordDecl" and node.get("completeDefinition") and name:
            yield from record_facts(f"{node['tagUsed']} {name}", node)
        elif kind == "TypedefDecl" and not unnamed:
            yield "typedef", name, node["type"]["qualType"]
        elif kind == "TypedefDecl" and unnamed:
            yield from record_facts(name, unnamed)
        unnamed = node if kind in ("RecordDecl", "EnumDecl") and not name else None


def own_nodes(tree: dict[str, Any], include: Path) -> list[dict[str, Any]]:
    """Clang names a node's file only where it differs from the last that it named."""
    nodes, file = [], ""
    for node in tree["inner"]:
        text = re.sub(r'"includedFrom": \{.*?\}', "", json.dumps(node))
        start = re.findall(r'"file": "(.*?)"', text.split('"range"')[0])
        if [file, *start][-1].startswith(str(include)) and not node.get("isImplicit"):
            nodes.append(node)
        file = [file, *re.findall(r'"file": "(.*?)"', text)][-1]
    return nodes


def present_facts(headers: Headers, group: str) -> Facts:
    dump = headers.compile(group, "", "-fsyntax-only", "-Xclang", "-ast-dump=json")
    nodes = own_nodes(json.loads(dump.stdout), headers.include)
    facts = {(group, kind, name): value for kind, name, value in declared(nodes)}
    text = headers.own_text(group)
    for name, body in re.findall(r"(?m)^#define (\w+)(.*)", text):
        if re.fullmatch(r" \(?-?(0x[\da-fA-F]+|\d+|INT64_MAX)\)?", body):
            facts[group, "value", name] = ""
        elif body.strip():
            facts[group, "macro", name] = "defined"
    # Names that end in an underscore are private, as are macros that only serve others.
    undone = re.findall(r"(?m)^#undef (\w+)", text)
    return {
        key: value
        for key, value in facts.items()
        if not re.search(r"_($|\.)", key[2]) and key[2] not in undone
    }


def with_numbers(headers: Headers, group: str, facts: Facts) -> Facts:
    keys = [key for key in facts if key[0] == group and key[1] in NUMBERS]
    prints = "".join(f'__builtin_printf("%lld\\n", (long long){spell(NUMBERS, k)});' for k in keys)
    program = str(headers.folder / "numbers")
    headers.compile(group, f"int main(void) {{ {prints} }}", "-o", program).check_returncode()
    return dict(zip(keys, subprocess.check_output([program], text=True).split(), strict=True))


def assertion(key: Key, value: str) -> str:
    if key[1] == "macro":
        return f"#ifndef {key[2]}\n#error it is gone\n#endif"
    if key[1] in NUMBERS:
        holds = f"{spell(NUMBERS, key)} == {value}"
    else:  # Through pointers, or qualifiers would not count.
        holds = f"__builtin_types_compatible_p({spell(TYPES, key)} *, __typeof__({value}) *)"
    return f'_Static_assert({holds}, "");'


def broken_facts(headers: Headers, group: str, record: Facts) -> list[Key]:
    keys = [key for key in record if key[0] == group and key[1] != "symbol"]
    code = "".join(f'#line 1 "fact{n}"\n{assertion(k, record[k])}\n' for n, k in enumerate(keys))
    result = headers.compile(group, code, "-fsyntax-only", "-ferror-limit=0")
    numbers = {int(n) for n in re.findall(r"(?m)^fact(\d+):.* error: ", result.stderr)}
    if result.returncode != 0 and not numbers:
        sys.exit(result.stderr)
    return [keys[n] for n in sorted(numbers)]


def exported(library: Path) -> Facts:
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {("brook", "symbol", name): "exported" for name in re.findall(r" (br_\w+)", listing)}


def as_lines(facts: Facts) -> str:
    return "".join(" | ".join([*key, value]) + "\n" for key, value in facts.items())


def judge(options: argparse.Namespace, headers: Headers) -> int:
    rows = (line.split(" | ") for line in options.record.read_text().splitlines())
    record = {(group, kind, name): value for group, kind, name, value in rows}
    present = exported(options.library)
    broken = [key for key in record if key[1] == "symbol" and key not in present]
    for group in GROUPS:
        broken += broken_facts(headers, group, record)
    if broken:
        print("These no longer hold, which would break existing programs:")
        print(as_lines({key: record[key] for key in broken}), end="")
        return 1

    for group in GROUPS:
        present |= present_facts(headers, group)
    added = {key: value for key, value in present.items() if key not in record}
    for group in {key[0] for key in added}:
        added |= with_numbers(headers, group, added)
    if added and not options.add:
        print("These are new. If they are to stay for good, build the target record_interface:")
        print(as_lines(added), end="")
        return 1
    if added:
        options.record.write_text(as_lines(record | added))
    print(f"All {len(record)} recorded facts hold, and {len(added)} were added.")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libbrook.so")
    parser.add_argument("--include", type=Path, default=HERE.parents[1] / "include")
    parser.add_argument("--record", type=Path, default=HERE / "record.txt")
    parser.add_argument("--add", action="store_true", help="append what is new to the record")
    options = parser.parse_args()
    if not shutil.which("clang"):
        print("SKIPPED: there is no clang")
        return 77
    with tempfile.TemporaryDirectory() as folder:
        return judge(options, Headers(options.include.resolve(), Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
